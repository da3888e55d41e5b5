// What the plots share. An hour is a place among the page's hours, counted from its first midnight.

const byId = (id) => document.getElementById(id);
const plots = JSON.parse(byId("plots").textContent);
const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const range = (first, stop) => Array.from({ length: stop - first }, (_, step) => first + step);

/** Base64 of deflated float32, as rows of `length` numbers. */
async function unpack(text, length) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const numbers = new Float32Array(await new Response(stream).arrayBuffer());
  const rows = range(0, numbers.length / length);
  return rows.map((row) => numbers.subarray(row * length, (row + 1) * length));
}

// Text goes in through `append`, so it is never read as markup.
function fillIn(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

function html(tag, attributes, ...children) {
  return fillIn(document.createElement(tag), attributes, children);
}

function svg(tag, attributes, ...children) {
  return fillIn(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The unbroken stretches, as [first, stop], of the places that pass a test. */
function runs(first, stop, passes) {
  const found = [];
  for (let place = first; place < stop; place++) {
    if (!passes(place)) continue;
    if (found.at(-1)?.[1] === place) found.at(-1)[1]++;
    else found.push([place, place + 1]);
  }
  return found;
}

/** How far across an element the pointer is, from 0 to 1. */
function across(event, element, leftMargin = 0) {
  const { left, width } = element.getBoundingClientRect();
  return clamp((event.clientX - left - leftMargin) / (width - leftMargin), 0, 0.99999);
}

// Hong Kong time is held as if it were UTC, so the reader's own zone plays no part.
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const FIRST_MOMENT = Date.parse(plots.start);
const moment = (hour) => new Date(FIRST_MOMENT + hour * 3600e3);
const monthName = (hour) => MONTHS[moment(hour).getUTCMonth()];
const shortDate = (hour) => `${moment(hour).getUTCDate()} ${monthName(hour)}`;
const longDate = (hour) => `${shortDate(hour)} ${moment(hour).getUTCFullYear()}`;
const clock = (hour) => `${String(hour).padStart(2, "0")}:00`;
const quantity = (number) => number.toLocaleString("en", { maximumFractionDigits: 2 });
const percent = (share) => `${(Math.floor(1000 * share) / 10).toFixed(1)}%`; // 100% means all

/** Midnights to label, as [hour, text], far enough apart for a plot this wide. */
function dateTicks(first, stop, width) {
  const daysApart = (((stop - first) / 24) * 52) / width;
  const midnights = range(Math.ceil(first / 24), Math.ceil(stop / 24)).map((day) => 24 * day);
  const days = [1, 2, 4, 7, 14].find((step) => step >= daysApart);
  if (days) {
    return midnights.filter((hour) => hour % (24 * days) === 0).map((h) => [h, shortDate(h)]);
  }
  const months = [1, 2, 3, 6].find((step) => 30 * step >= daysApart) ?? 12;
  return midnights
    .filter((hour) => moment(hour).getUTCDate() === 1 && moment(hour).getUTCMonth() % months === 0)
    .map((h) => [h, moment(h).getUTCMonth() ? monthName(h) : String(moment(h).getUTCFullYear())]);
}

/** Round values that span zero, `low` and `high`. */
function valueTicks(low, high) {
  const rough = (Math.max(high, 1) - Math.min(low, 0)) / 7;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= rough);
  const first = Math.floor(Math.min(low, 0) / step);
  return range(first, Math.ceil(Math.max(high, 1) / step) + 1).map((place) => place * step);
}
