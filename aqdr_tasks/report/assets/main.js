// Connect the controls, and draw the view that the address asks for.

const counts = await loadCounts();
const gaps = await unpack(plots.gaps, 4);
const opening = plots.series[plots.opening.series];

wireState();
wireSeries();
if (!document.body.classList.contains("plot-alone")) {
  wireGaps();
  wireCapture();
  sections.push(drawLateSections);
}
await drawAll();
