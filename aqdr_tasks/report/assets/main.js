// Draw the plots and connect the controls.

const counts = await loadCounts();
byId("gaps-of").onchange = () => drawGaps(counts);
addEventListener("resize", () => drawGaps(counts));
drawGaps(counts);

const opening = plots.series[plots.opening.series];
await showSeries(opening.station, opening.pollutant);
wireSeries();

for (const link of document.querySelectorAll("a[data-station]")) {
  const { station, pollutant, first, hours } = link.dataset;
  const span = [Number(first) + hours / 2, Math.max(2 * hours, plots.opening.hours)];
  link.onclick = () => showSeries(station, pollutant, span);
}

byId("scores-of")?.addEventListener("change", ({ target }) => {
  for (const table of byId("accuracy").querySelectorAll("table")) {
    table.hidden = table.dataset.pollutant !== target.value;
  }
});
