// What the plots and tables share.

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

const quantity = (number) => number.toLocaleString("en", { maximumSignificantDigits: 7 });
const estimate = (number) =>
  number.toLocaleString("en", Math.abs(number) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
const percent = (share) => `${(Math.floor(1000 * share) / 10).toFixed(1)}%`; // 100% means all
const count = (number, noun) => `${quantity(number)} ${noun}${number === 1 ? "" : "s"}`;

const numberCell = (text) => html("td", { class: "number" }, text);
const tableRow = (...cells) =>
  html("tr", {}, ...cells.map((cell) => (cell.tagName === "TD" ? cell : html("td", {}, cell))));
/** A heading in brackets stands over numbers. */
const headingRow = (...names) =>
  html("tr", {}, ...names.map((name) => html("th", Array.isArray(name) ? { class: "number" } : {}, name)));

/** Calls `move` with the number of strides that a key asks for: one, or ten with Shift. */
function onArrowKeys(element, move) {
  const strides = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -1e9, End: 1e9 };
  element.addEventListener("keydown", (event) => {
    if (!strides[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(strides[event.key] * (event.shiftKey ? 10 : 1));
  });
}

/** Round values that span `low` and `high`. */
function valueTicks(low, high) {
  const top = high > low ? high : low + 1;
  const power = 10 ** Math.floor(Math.log10((top - low) / 7));
  const step = power * [1, 2, 5, 10].find((multiple) => power * multiple >= (top - low) / 7);
  return range(Math.floor(low / step), Math.ceil(top / step) + 1).map((index) => index * step);
}
