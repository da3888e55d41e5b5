// One series: the plot, the strip under it that moves it, and the line that reads it out.

const MARGIN = { left: 44, top: 26, bottom: 24 };
const PIXELS_FOR_DOTS = 3; // a step needs this many for its estimate to be drawn as a ring

const view = { series: null, first: 0, stop: 0, pointed: null };
const loaded = new Map();

async function loadSeries(described) {
  const [value, lower, upper, gapSteps, remarks] = await unpack(described.layers, plots.steps);
  const remark = (step) => plots.remarks[remarks[step]];
  const is = (status) => (step) => remark(step)?.status === status;
  return { ...described, value, lower, upper, gapSteps, remark, is };
}

/** The chosen monitor, or the station's first while it lacks the chosen variable. */
function chosenSeries() {
  const station = chosen("station", opening.station);
  const monitors = plots.series.filter((series) => series.station === station);
  const wanted = chosen("pollutant", opening.variable);
  const series = monitors.find((one) => one.variable === wanted) ?? monitors[0];
  byId("pollutant").value = series.variable;
  for (const option of byId("pollutant").options) {
    option.disabled = !monitors.some((one) => one.variable === option.value);
  }
  return series;
}

/** The state keeps the place that was asked for, even while the whole period is in view. */
function chosenSpan() {
  const length = clamp(Math.round(stepsIn(state.get("hours"))) || plots.opening.steps, 1, plots.steps);
  const around = (middle) => clamp(Math.round(middle - length / 2), 0, plots.steps - length);
  const first = around(stepAt(Date.parse(`${state.get("at")}Z`)));
  if (!Number.isNaN(first)) return [first, first + length];
  const last = around(runs(0, plots.steps, view.series.remark).at(-1)[1] - length / 2);
  return [last, last + length];
}

const middleStep = () => (view.first + view.stop) / 2;
const moveTo = (step, isPassing) => update({ at: stamp(clamp(step, 0, plots.steps)) }, isPassing);

async function drawSeries() {
  const described = chosenSeries();
  if (!loaded.has(described)) loaded.set(described, loadSeries(described));
  const series = await loaded.get(described);
  if (described !== chosenSeries()) return; // a later choice overtook this one
  view.series = series;
  [view.first, view.stop] = chosenSpan();
  for (const button of byId("spans").children) {
    const offered = Math.round(stepsIn(button.dataset.hours));
    button.hidden = offered < 10 || (Number.isFinite(offered) && offered >= plots.steps);
    button.setAttribute("aria-pressed", Math.min(offered, plots.steps) === view.stop - view.first);
  }
  byId("earlier-gap").disabled = !nextGap(-1);
  byId("later-gap").disabled = !nextGap(1);
  drawPlot();
  drawOverview();
  pointAt(null);
}

/** The middle of the nearest gap that reaches the edge of the view or beyond, in this direction. */
function nextGap(direction) {
  const { remark, is } = view.series;
  const found = runs(0, plots.steps, (step) => remark(step) && !is("measured")(step));
  const offset = (gap) => sum(gap) / 2 - middleStep();
  const gap =
    direction < 0
      ? view.first > 0 && found.findLast((one) => one[0] <= view.first && offset(one) < -1)
      : view.stop < plots.steps && found.find((one) => one[1] >= view.stop && offset(one) > 1);
  return gap && sum(gap) / 2;
}

/** Scales from steps and values to the pixels of an element. */
function frame(element, first, stop, margin) {
  const { value, lower, upper } = view.series;
  const known = [value, lower, upper].flatMap((layer) =>
    [...layer.subarray(first, stop)].filter(Number.isFinite),
  );
  const [least, high] = [Math.min, Math.max].map((pick) => known.reduce((a, b) => pick(a, b), known[0] ?? 0));
  const low = least > 0.8 * high ? least : Math.min(least, 0); // from zero, unless it is far off
  const ticks = valueTicks(low, high);
  const { width, height } = element.getBoundingClientRect();
  const [top, bottom] = [margin.top, height - margin.bottom];
  const x = (step) => margin.left + ((step - first) / (stop - first)) * (width - margin.left);
  const y = (level) => bottom - ((level - low) / (ticks.at(-1) - low)) * (bottom - top);
  return { first, stop, x, y, ticks: ticks.filter((tick) => tick >= low), width, top, bottom };
}

/** Measurements, estimates, intervals and empty steps. No line joins two of different kinds. */
function marks({ first, stop, x, y, top, bottom }) {
  const { value, lower, upper, is } = view.series;
  const at = (step, level) => `${x(step).toFixed(1)},${y(level).toFixed(1)}`;
  const trace = (layer, [from, to]) => range(from, to).map((step) => at(step + 0.5, layer[step]));
  const edge = (layer, [from, to]) => [
    at(from, layer[from]),
    ...trace(layer, [from, to]),
    at(to, layer[to - 1]),
  ];
  const line = (run) => `M${trace(value, run).join("L")}h0`; // h0 makes a lone value a dot
  const band = (run) => `M${[...edge(upper, run), ...edge(lower, run).reverse()].join("L")}Z`;
  const column = ([from, to]) => `M${x(from)},${top}H${x(to)}V${bottom}H${x(from)}Z`;
  const dots = (run) => `M${trace(value, run).join("h0M")}h0`;
  const lone = (run) => (x(run[1]) - x(run[0]) < PIXELS_FOR_DOTS ? dots([run[0], run[0] + 1]) : "");
  const path = (name, status, draw) =>
    svg("path", { class: name, d: runs(first, stop, is(status)).map(draw).join("") });
  const rings = [path("ring", "imputed", dots), path("hole", "imputed", dots)];
  return [
    path("void", "missing", column),
    path("band", "imputed", band),
    path("line", "measured", line),
    path("dashes", "imputed", line),
    ...(x(first + 1) - x(first) >= PIXELS_FOR_DOTS ? rings : [path("dot", "imputed", lone)]),
  ];
}

function axes({ first, stop, x, y, ticks, width, top, bottom }) {
  const { station, variable, unit } = view.series;
  const levels = ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${MARGIN.left},${y(tick)}H${width}` }),
    svg("text", { x: MARGIN.left - 6, y: y(tick) + 4, "text-anchor": "end" }, quantity(tick)),
  ]);
  const dates = dateTicks(first, stop, width - MARGIN.left)
    .filter(([step]) => x(step) < width - 44)
    .flatMap(([step, text]) => [
      svg("path", { class: "grid", d: `M${x(step)},${top}V${bottom + 18}` }),
      svg("text", { x: x(step) + 4, y: bottom + 16 }, text),
    ]);
  const title = svg("text", { class: "title", y: 12 }, `${variable} at ${station}${unit && `, ${unit}`}`);
  return [...levels, ...dates, title];
}

function drawPlot() {
  const plot = byId("plot");
  view.frame = frame(plot, view.first, view.stop, MARGIN);
  plot.replaceChildren(...axes(view.frame), ...marks(view.frame), svg("path", { id: "cursor" }));
  plot.setAttribute("aria-label", `${view.series.variable} at ${view.series.station}`);
  plot.classList.toggle("dense", view.stop - view.first > view.frame.width);
}

function drawOverview() {
  const strip = byId("overview");
  const whole = frame(strip, 0, plots.steps, { left: MARGIN.left, top: 1, bottom: 1 });
  const width = Math.max(whole.x(view.stop) - whole.x(view.first), 4);
  const x = Math.min(whole.x(view.first), whole.width - width - 1);
  const lens = svg("rect", { class: "lens", x, y: 1, width, height: whole.bottom - 1, rx: 2 });
  strip.replaceChildren(...marks(whole).slice(0, 4), lens);
  const now = { "aria-valuenow": middleStep(), "aria-valuetext": longDate(middleStep()) };
  fillIn(strip, { ...now, "aria-valuemax": plots.steps }, []);
}

function pointAt(step) {
  const { x, top, bottom } = view.frame;
  view.pointed = step;
  byId("cursor").setAttribute("d", step === null ? "" : `M${x(step + 0.5)},${top}V${bottom}`);
  byId("readout").replaceChildren(...(step === null ? describeSpan() : describeStep(step)));
}

function describeSpan() {
  const steps = (status) => range(view.first, view.stop).filter(view.series.is(status)).length;
  const [measured, imputed, missing] = ["measured", "imputed", "missing"].map(steps).map(quantity);
  const days = `${longDate(view.first)} to ${longDate(view.stop - 1)}`;
  const noun = STEP_MS === HOUR_MS ? "hours" : "values";
  return [`${days}: ${measured} ${noun} measured, ${imputed} estimated, ${missing} empty.`];
}

function describeStep(step) {
  const { value, lower, upper, gapSteps, remark } = view.series;
  const when = `${describeTime(step)}: `;
  if (!remark(step)) return [when, "not in operation."];
  const { status, source, unfilled, flags, method } = remark(step);
  const unit = view.series.unit && ` ${view.series.unit}`;
  const said = (text) => html("b", { class: status }, text);
  const flagged = flags && ` Flagged: ${inWords(flags)}.`;
  if (status === "measured") {
    return [when, said(`measured ${quantity(value[step])}${unit}`), `${source && ` (${source})`}.${flagged}`];
  }
  const why = `A gap of ${duration(gapSteps[step])}${source && `: ${inWords(source)}`}.${flagged}`;
  if (status === "missing") return [when, said("empty"), `${unfilled && `, as ${inWords(unfilled)}`}. ${why}`];
  const interval = `90% interval ${estimate(lower[step])} to ${estimate(upper[step])}`;
  const how = ` (${interval}) ${methodInWords(method)}`.trimEnd();
  return [when, said(`estimated ${estimate(value[step])}${unit}`), `${how}. ${why}`];
}

function wireSeries() {
  const [plot, strip] = [byId("plot"), byId("overview")];
  sections.push(drawSeries);
  for (const button of byId("spans").children) {
    button.onclick = () => update({ hours: button.dataset.hours });
  }
  byId("earlier-gap").onclick = () => moveTo(nextGap(-1));
  byId("later-gap").onclick = () => moveTo(nextGap(1));
  byId("save-picture").onclick = savePicture;
  byId("save-numbers").onclick = saveNumbers;
  plot.onpointerdown = plot.onpointermove = (event) =>
    pointAt(view.first + Math.floor(across(event, plot, MARGIN.left) * (view.stop - view.first)));
  plot.onpointerleave = (event) => void (event.pointerType === "mouse" && pointAt(null));
  onArrowKeys(plot, async (strides) => {
    const steps = Math.abs(strides) > 1 ? strides * Math.max(stepsIn(24) / 10, 1) : strides;
    const step = clamp(Math.round((view.pointed ?? middleStep()) + steps), 0, plots.steps - 1);
    if (step < view.first || step >= view.stop) await moveTo(step, true);
    pointAt(step);
  });
  onArrowKeys(strip, (strides) => moveTo(middleStep() + (strides * (view.stop - view.first)) / 2, true));
  strip.onpointerdown = strip.onpointermove = (event) => {
    if (event.buttons) moveTo(across(event, strip, MARGIN.left) * plots.steps, event.type === "pointermove");
  };
}
