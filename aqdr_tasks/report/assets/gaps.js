// The map of gaps: a strip for each station, and a stripe for each day.

const DAYS = plots.hours / 24;
const LEVELS = ["0", "1", "2", "3", "empty"]; // drawn in this order, so the worst shows on top

/** Per series: hours measured, imputed and missing, by day. */
async function loadCounts() {
  const rows = await unpack(plots.counts, DAYS);
  return plots.series.map((series, place) => ({
    ...series,
    on: (day) => [0, 1, 2].map((status) => rows[3 * place + status][day]),
  }));
}

const addUp = (counts) => [0, 1, 2].map((status) => sum(counts.map((count) => count[status])));

function level([measured, imputed, missing]) {
  const lost = (imputed + missing) / (measured + imputed + missing);
  if (Number.isNaN(lost)) return null;
  if (lost > 0.1 && missing > imputed) return "empty";
  return String([0.1, 0.25, 0.75, 1].findIndex((limit) => lost <= limit));
}

function describeDay(station, day, [measured, imputed, missing]) {
  const counts = `${measured} monitor-hours measured, ${imputed} estimated, ${missing} empty`;
  const state = measured + imputed + missing ? counts : "not in operation";
  return `${station}, ${longDate(24 * day)}: ${state}.`;
}

function stationRow(station, monitors) {
  const days = range(0, DAYS).map((day) => addUp(monitors.map((monitor) => monitor.on(day))));
  const levels = days.map(level);
  const stripes = LEVELS.map((name) => {
    const found = runs(0, DAYS, (day) => levels[day] === name);
    const d = found.map(([first, stop]) => `M${first},0H${stop}V1H${first}Z`).join("");
    return svg("path", { class: `level-${name}`, d });
  });
  const strip = svg("svg", { viewBox: `0 0 ${DAYS} 1`, preserveAspectRatio: "none" }, ...stripes);
  const dayAt = (event) => Math.floor(across(event, strip) * DAYS);
  strip.onpointermove = (event) => {
    byId("gap-readout").textContent = describeDay(station, dayAt(event), days[dayAt(event)]);
  };
  strip.onclick = (event) => {
    const lost = (monitor) => sum(monitor.on(dayAt(event)).slice(1));
    const worst = monitors.reduce((one, other) => (lost(other) > lost(one) ? other : one));
    showSeries(station, worst.pollutant, [24 * dayAt(event) + 12, plots.opening.hours]);
    byId("series").scrollIntoView();
  };
  const total = addUp(days);
  const share = html("span", { class: "number" }, percent(total[0] / sum(total)));
  return [html("span", {}, station), strip, share];
}

function drawGaps(counts) {
  const wanted = byId("gaps-of").value;
  const shown = counts.filter((series) => !wanted || series.pollutant === wanted);
  const rows = [...new Set(shown.map((series) => series.station))].flatMap((station) => {
    const monitors = shown.filter((series) => series.station === station);
    return stationRow(station, monitors);
  });
  const axis = svg("svg", { class: "axis" });
  const heading = html("small", { class: "number" }, "Measured");
  byId("gap-map").replaceChildren(html("span", {}), axis, heading, ...rows);

  const { width } = axis.getBoundingClientRect();
  for (const [hour, text] of dateTicks(0, plots.hours, width)) {
    const x = (hour / plots.hours) * width;
    if (x > width - 40) continue;
    axis.append(svg("path", { class: "grid", d: `M${x + 0.5},3V20` }));
    axis.append(svg("text", { x: x + 4, y: 13 }, text));
  }
}
