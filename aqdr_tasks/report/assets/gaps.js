// The gaps: a map with a strip for each station and a stripe for each day, and two tables.

const DAYS = plots.days;
const GAPS_LISTED = 5;
const LENGTHS = { "Up to an hour": 1, "To 8 hours": 8, "To 2 days": 48, "To a week": 168, Longer: Infinity };
const LEVELS = ["0", "1", "2", "3", "empty"]; // drawn in this order, so the worst shows on top

/** Per series: steps measured, imputed and missing, by day. */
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
  const counts = `${measured} measured, ${imputed} estimated, ${missing} empty`;
  const state = measured + imputed + missing ? counts : "not in operation";
  return `${station}, ${longDate(midnight(day))}: ${state}.`;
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
  const cursor = strip.appendChild(svg("path", { class: "day" }));
  fillIn(strip, { role: "slider", tabindex: 0, "aria-label": `Gaps at ${station}`, "aria-valuemax": DAYS - 1 }, []);
  let pointed;
  const point = (day) => {
    pointed = clamp(day, 0, DAYS - 1);
    const text = describeDay(station, pointed, days[pointed]);
    fillIn(strip, { "aria-valuenow": pointed, "aria-valuetext": text }, []);
    cursor.setAttribute("d", `M${pointed + 0.5},0V1`);
    return text;
  };
  const readOut = (day) => (byId("gap-readout").textContent = point(day));
  const open = () => {
    const lost = (monitor) => sum(monitor.on(pointed).slice(1));
    const worst = monitors.reduce((one, other) => (lost(other) > lost(one) ? other : one));
    openInPlot(worst, midnight(pointed + 0.5), plots.opening.steps);
  };
  point(DAYS - 1);
  strip.onpointerdown = strip.onpointermove = (event) => readOut(Math.floor(across(event, strip) * DAYS));
  strip.onfocus = () => readOut(pointed);
  strip.onclick = open;
  strip.onkeydown = (event) => void (event.key === "Enter" && open());
  onArrowKeys(strip, (strides) => readOut(pointed + strides));
  const total = addUp(days);
  const share = html("span", { class: "number" }, percent(total[0] / sum(total)));
  return [html("span", {}, station), strip, share];
}

function openInPlot({ station, variable }, middle, steps) {
  update({ station, pollutant: variable, at: stamp(middle), hours: steps / stepsIn(1) });
  byId("plot").focus({ preventScroll: true });
  byId("series").scrollIntoView();
}

function drawMap(shown) {
  const rows = [...new Set(shown.map((series) => series.station))].flatMap((station) => {
    const monitors = shown.filter((series) => series.station === station);
    return stationRow(station, monitors);
  });
  const axis = svg("svg", { class: "axis" });
  const heading = html("small", { class: "number" }, "Measured");
  byId("gap-map").replaceChildren(html("span", {}), axis, heading, ...rows);

  const { width } = axis.getBoundingClientRect();
  for (const [step, text] of dateTicks(0, plots.steps, width)) {
    const x = ((step - midnight(0)) / stepsIn(24 * DAYS)) * width;
    if (x > width - 40) continue;
    axis.append(svg("path", { class: "grid", d: `M${x + 0.5},3V20` }));
    axis.append(svg("text", { x: x + 4, y: 13 }, text));
  }
}

function drawLengths(shown) {
  const lost = (some) => sum(some.map(([, , steps]) => steps));
  const limits = Object.values(LENGTHS).map(stepsIn);
  const rows = Object.keys(LENGTHS).flatMap((name, index) => {
    if (limits[index] < 1) return [];
    const own = shown.filter(([, , steps]) => steps <= limits[index] && steps > (limits[index - 1] ?? 0));
    const share = lost(own) / (lost(shown) || 1);
    const bar = html("span", { class: "bar", style: `--share: ${share}` }, percent(share));
    return [tableRow(name, numberCell(quantity(own.length)), html("td", { class: "bars" }, bar))];
  });
  byId("gap-lengths").replaceChildren(headingRow("Length", ["Gaps"], "Share of the lost time"), ...rows);
}

/** Monitors of one station that stopped and resumed together make one row. */
function drawLongest(shown, listed) {
  const together = ([series, first, steps]) => `${first} ${steps} ${plots.series[series].station}`;
  const outages = [...Map.groupBy(shown, together).values()];
  outages.sort(([a], [b]) => b[2] - a[2] || b[1] - a[1]);
  const rows = outages.slice(0, listed).map((outage) => {
    const monitors = outage.map(([series]) => plots.series[series]);
    const [, first, steps] = outage[0];
    const names = monitors.length < 3 ? monitors.map((one) => one.variable).join(", ") : count(monitors.length, "monitor");
    const link = html("a", { href: "#series" }, `${monitors[0].station}, ${names}`);
    link.onclick = (event) => {
      event.preventDefault();
      openInPlot(monitors[0], first + steps / 2, Math.max(2 * steps, plots.opening.steps));
    };
    const filled = sum(outage.map((gap) => gap[3])) / (steps * outage.length);
    return tableRow(link, longDate(first), ...[duration(steps), percent(filled)].map(numberCell));
  });
  byId("longest-gaps").replaceChildren(headingRow("Monitor", "From", ["Length"], ["Filled"]), ...rows);
  byId("more-gaps").hidden = outages.length <= listed;
}

const drawGaps = whenChanged((variable, station, listed) => {
  const isShown = (one) => (!variable || one.variable === variable) && (!station || one.station === station);
  const shown = gaps.filter(([series]) => isShown(plots.series[series]));
  drawMap(counts.filter(isShown));
  drawLengths(shown);
  drawLongest(shown, listed);
});

function wireGaps() {
  const listed = () => Math.max(Number(state.get("listed")) || 0, GAPS_LISTED);
  byId("more-gaps").onclick = () => update({ listed: 4 * listed() });
  sections.push(() => drawGaps(chosen("gaps-of"), chosen("gaps-at"), listed(), innerWidth));
}
