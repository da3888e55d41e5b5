// One series: the plot, the strip under it that moves it, and the line that reads it out.

const MARGIN = { left: 44, top: 26, bottom: 24 };
const PIXELS_FOR_DOTS = 3; // an hour needs this many for its estimate to be drawn as a ring

const view = { series: null, first: 0, stop: 0, pointed: null };
let newestRequest = 0;

async function loadSeries({ station, pollutant, layers }) {
  const [value, lower, upper, gapHours, remarks] = await unpack(layers, plots.hours);
  const remark = (hour) => plots.remarks[remarks[hour]];
  const is = (status) => (hour) => remark(hour)?.status === status;
  return { station, pollutant, value, lower, upper, gapHours, remark, is };
}

/** Show a monitor, or the station's first if it lacks that one. `span` is [middle, hours]. */
async function showSeries(station, pollutant, span) {
  const monitors = plots.series.filter((series) => series.station === station);
  const chosen = monitors.find((series) => series.pollutant === pollutant) ?? monitors[0];
  byId("station").value = station;
  byId("pollutant").value = chosen.pollutant;
  for (const option of byId("pollutant").options) {
    option.disabled = !monitors.some((series) => series.pollutant === option.value);
  }
  const request = ++newestRequest;
  const series = await loadSeries(chosen);
  if (request !== newestRequest) return;
  view.series = series;
  moveTo(...(span ?? spanWithRows()));
}

/** The span in view, moved to the monitor's last days if it has no rows there. */
function spanWithRows() {
  const hours = view.stop - view.first || plots.opening.hours;
  if (runs(view.first, view.stop, view.series.remark).length) return [middleHour(), hours];
  return [runs(0, plots.stop, view.series.remark).at(-1)[1] - hours / 2, hours];
}

const middleHour = () => (view.first + view.stop) / 2;

function moveTo(middle, hours = view.stop - view.first) {
  const length = Math.min(hours, plots.stop);
  view.first = clamp(Math.round(middle - length / 2), 0, plots.stop - length);
  view.stop = view.first + length;
  for (const button of byId("spans").children) {
    const offered = Number(button.dataset.hours);
    button.hidden = Number.isFinite(offered) && offered >= plots.stop;
    button.setAttribute("aria-pressed", Math.min(offered, plots.stop) === length);
  }
  byId("earlier-gap").disabled = !nextGap(-1);
  byId("later-gap").disabled = !nextGap(1);
  drawPlot();
  drawOverview();
  pointAt(null);
}

/** The span around the nearest gap that is out of view, in this direction. */
function nextGap(direction) {
  const { remark, is } = view.series;
  const gaps = runs(0, plots.stop, (hour) => remark(hour) && !is("measured")(hour));
  const gap =
    direction < 0
      ? gaps.findLast(([, stop]) => stop <= view.first)
      : gaps.find(([first]) => first >= view.stop);
  return gap && [(gap[0] + gap[1]) / 2, view.stop - view.first];
}

/** Scales from hours and µg/m³ to the pixels of an element. */
function frame(element, first, stop, margin) {
  const { value, lower, upper } = view.series;
  const known = [value, lower, upper].flatMap((layer) =>
    [...layer.subarray(first, stop)].filter(Number.isFinite),
  );
  const [low, high] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b), 0));
  const ticks = valueTicks(low, high);
  const { width, height } = element.getBoundingClientRect();
  const [top, bottom] = [margin.top, height - margin.bottom];
  const x = (hour) => margin.left + ((hour - first) / (stop - first)) * (width - margin.left);
  const y = (level) => bottom - ((level - low) / (ticks.at(-1) - low)) * (bottom - top);
  return { first, stop, x, y, ticks: ticks.filter((tick) => tick >= low), width, top, bottom };
}

/** Measurements, estimates, intervals and empty hours. No line joins two of different kinds. */
function marks({ first, stop, x, y, top, bottom }) {
  const { value, lower, upper, is } = view.series;
  const at = (hour, level) => `${x(hour).toFixed(1)},${y(level).toFixed(1)}`;
  const trace = (layer, [from, to]) => range(from, to).map((hour) => at(hour + 0.5, layer[hour]));
  const edge = (layer, [from, to]) => [
    at(from, layer[from]),
    ...trace(layer, [from, to]),
    at(to, layer[to - 1]),
  ];
  const line = (run) => `M${trace(value, run).join("L")}h0`; // h0 makes a lone hour a dot
  const band = (run) => `M${[...edge(upper, run), ...edge(lower, run).reverse()].join("L")}Z`;
  const column = ([from, to]) => `M${x(from)},${top}H${x(to)}V${bottom}H${x(from)}Z`;
  const dots = (run) => `M${trace(value, run).join("h0M")}h0`;
  const path = (name, status, draw) =>
    svg("path", { class: name, d: runs(first, stop, is(status)).map(draw).join("") });
  const rings = [path("ring", "imputed", dots), path("hole", "imputed", dots)];
  return [
    path("void", "missing", column),
    path("band", "imputed", band),
    path("line", "measured", line),
    path("dashes", "imputed", line),
    ...(x(first + 1) - x(first) >= PIXELS_FOR_DOTS ? rings : []),
  ];
}

function axes({ first, stop, x, y, ticks, width, top, bottom }) {
  const { station, pollutant } = view.series;
  const levels = ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${MARGIN.left},${y(tick)}H${width}` }),
    svg("text", { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }, quantity(tick)),
  ]);
  const dates = dateTicks(first, stop, width - MARGIN.left)
    .filter(([hour]) => x(hour) < width - 44)
    .flatMap(([hour, text]) => [
      svg("path", { class: "grid", d: `M${x(hour)},${top}V${bottom + 18}` }),
      svg("text", { x: x(hour) + 4, y: bottom + 16 }, text),
    ]);
  const title = svg("text", { class: "title", y: 12 }, `${pollutant} at ${station}, µg/m³`);
  return [...levels, ...dates, title];
}

function drawPlot() {
  const plot = byId("plot");
  view.frame = frame(plot, view.first, view.stop, MARGIN);
  plot.replaceChildren(...axes(view.frame), ...marks(view.frame), svg("path", { id: "cursor" }));
  plot.setAttribute("aria-label", `${view.series.pollutant} at ${view.series.station}`);
  plot.classList.toggle("dense", view.stop - view.first > view.frame.width);
}

function drawOverview() {
  const strip = byId("overview");
  const whole = frame(strip, 0, plots.stop, { left: MARGIN.left, top: 1, bottom: 1 });
  const width = Math.max(whole.x(view.stop) - whole.x(view.first), 4);
  const x = Math.min(whole.x(view.first), whole.width - width - 1);
  const lens = svg("rect", { class: "lens", x, y: 1, width, height: whole.bottom - 1, rx: 2 });
  strip.replaceChildren(...marks(whole).slice(0, 4), lens);
}

function pointAt(hour) {
  const { x, top, bottom } = view.frame;
  view.pointed = hour;
  byId("cursor").setAttribute("d", hour === null ? "" : `M${x(hour + 0.5)},${top}V${bottom}`);
  byId("readout").replaceChildren(...(hour === null ? describeSpan() : describeHour(hour)));
}

function describeSpan() {
  const count = (status) => range(view.first, view.stop).filter(view.series.is(status)).length;
  const [measured, imputed, missing] = ["measured", "imputed", "missing"].map(count).map(quantity);
  const days = `${longDate(view.first)} to ${longDate(view.stop - 1)}`;
  return [`${days}: ${measured} hours measured, ${imputed} estimated, ${missing} empty.`];
}

function describeHour(hour) {
  const { value, lower, upper, gapHours, remark } = view.series;
  const when = `${longDate(hour)}, ${clock(hour % 24)} to ${clock((hour % 24) + 1)}: `;
  if (!remark(hour)) return [when, "not in operation."];
  const { status, reason, flags, method, validated } = remark(hour);
  const words = (code) => code.replaceAll("_", " ").replaceAll(",", ", ");
  const tenths = (layer) => quantity(Math.round(10 * layer[hour]) / 10);
  const said = (text) => html("b", { class: status }, text);
  const flagged = flags ? ` Flagged: ${words(flags)}.` : "";
  if (status === "measured") {
    const source = validated ? "validated" : "provisional";
    return [when, said(`measured ${quantity(value[hour])}`), ` (${source}).${flagged}`];
  }
  const why = `${quantity(gapHours[hour])}-hour gap, ${words(reason)}.${flagged}`;
  if (status === "missing") return [when, said("empty"), `. ${why}`];
  const interval = ` (${tenths(lower)} to ${tenths(upper)}) by ${method}. `;
  return [when, said(`estimated ${tenths(value)}`), interval, why];
}

function wireSeries() {
  const [plot, strip] = [byId("plot"), byId("overview")];
  for (const id of ["station", "pollutant"]) {
    byId(id).onchange = () => showSeries(byId("station").value, byId("pollutant").value);
  }
  for (const button of byId("spans").children) {
    button.onclick = () => moveTo(middleHour(), Number(button.dataset.hours));
  }
  byId("earlier-gap").onclick = () => moveTo(...nextGap(-1));
  byId("later-gap").onclick = () => moveTo(...nextGap(1));
  plot.onpointerdown = plot.onpointermove = (event) =>
    pointAt(view.first + Math.floor(across(event, plot, MARGIN.left) * (view.stop - view.first)));
  plot.onpointerleave = (event) => void (event.pointerType === "mouse" && pointAt(null));
  plot.onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const hour = clamp((view.pointed ?? Math.floor(middleHour())) + step, 0, plots.stop - 1);
    if (hour < view.first || hour >= view.stop) moveTo(hour);
    pointAt(hour);
  };
  strip.onpointerdown = strip.onpointermove = (event) => {
    if (event.buttons) moveTo(across(event, strip, MARGIN.left) * plots.stop);
  };
  new ResizeObserver(() => moveTo(middleHour())).observe(plot);
}
