// Data capture by series and month.

const LOW_CAPTURE = 0.75;
const monthOfDay = range(0, plots.days).map((day) => stamp(midnight(day)).slice(0, 7));
const PAGE_MONTHS = [...new Set(monthOfDay)];
const monthLabel = (month) => `${MONTHS[month.slice(5) - 1]} ${month.slice(0, 4)}`;

/** Of the calendar's steps on these days, as far as the page goes. NaN if never in operation. */
function capture(series, days) {
  const edge = (day) => clamp(Math.ceil(midnight(day)), 0, plots.steps);
  const [measured, ...others] = addUp(days.map(series.on));
  return measured + sum(others) ? measured / (edge(days.at(-1) + 1) - edge(days[0])) : NaN;
}

const drawCapture = whenChanged((variable, from, to, order) => {
  const [first, last] = [from, to].sort();
  const months = PAGE_MONTHS.filter((month) => month >= first && month <= last);
  const daysOf = (wanted) => range(0, plots.days).filter((d) => wanted.includes(monthOfDay[d]));
  const periods = [months, ...months.map((month) => [month])].map(daysOf);
  const headings = ["Station", "Variable", "Period", ...months];
  const rows = counts
    .filter((series) => !variable || series.variable === variable)
    .map((one) => [one.station, one.variable, ...periods.map((days) => capture(one, days))]);

  const isFalling = order.startsWith("-");
  const column = Math.max(headings.indexOf(order.replace(/^-/, "")), 0);
  const compare = (a, b) => (column < 2 ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  const isAbsent = (row) => Number.isNaN(row[column]);
  rows.sort((a, b) => isAbsent(a) - isAbsent(b) || compare(a[column], b[column]) * (isFalling ? -1 : 1));

  const heading = (name, index) => {
    const button = html("button", { "data-sorts": name }, index > 2 ? monthLabel(name) : name);
    button.onclick = async () => {
      await update({ sort: index === column && !isFalling ? `-${name}` : name });
      byId("capture-table").querySelectorAll("button")[index].focus();
    };
    const sorted = index === column ? { "aria-sort": isFalling ? "descending" : "ascending" } : {};
    return html("th", { ...sorted, class: index > 1 ? "number" : "" }, button);
  };
  const cell = (share) =>
    html("td", { class: `number ${share < LOW_CAPTURE ? "low" : ""}` }, share >= 0 ? Math.floor(100 * share) : "–");
  byId("capture-table").replaceChildren(
    html("tr", {}, ...headings.map(heading)),
    ...rows.map(([station, name, ...shares]) => tableRow(station, name, ...shares.map(cell))),
  );
});

function wireCapture() {
  for (const id of ["capture-from", "capture-to"]) {
    byId(id).append(...PAGE_MONTHS.map((value) => html("option", { value }, monthLabel(value))));
  }
  sections.push(() => {
    const period = [chosen("capture-from", PAGE_MONTHS.at(-12)), chosen("capture-to", PAGE_MONTHS.at(-1))];
    drawCapture(chosen("capture-of", opening.variable), ...period, state.get("sort") ?? "");
  });
}
