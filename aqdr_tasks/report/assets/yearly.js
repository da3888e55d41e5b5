// The sections that arrive last: yearly statistics, and the scores of the estimates.

const drawStatistic = whenChanged((title) => {
  const rows = JSON.parse(byId("statistics").textContent)[title];
  const bar = rows[0].statistic === "rank" ? rows[0].limit : (rows[0].allowed ?? rows[0].limit);
  const highest = Math.max(bar ?? 0, ...rows.map((row) => row.upper ?? 0)) || 1;
  const figure = (value) => (value === null ? "–" : estimate(value));
  const interval = ({ lower, upper }) => {
    if (lower === null) return "–";
    const [from, to, limit] = [lower, upper, bar ?? -1].map((at) => at / highest);
    const style = `--from: ${from}; --to: ${to}; --limit: ${limit}`;
    const text = `${figure(lower)} to ${figure(upper)}`;
    return html("td", { class: "bars" }, text, html("span", { class: "interval", style }));
  };
  const verdict = (chance) =>
    html("td", { class: `number ${chance >= 0.5 ? "low" : ""}` }, chance === null ? "–" : `${Math.round(100 * chance)}%`);
  byId("statistic-title").replaceChildren(html("b", {}, title));
  byId("yearly-table").replaceChildren(
    headingRow("Station", ["Capture"], ["Measured"], ["Filled"], "90% interval", ["Exceeded"]),
    ...rows.flatMap((row) => [
      tableRow(
        row.station || "Station",
        ...[percent(row.capture), figure(row.measured), figure(row.filled)].map(numberCell),
        interval(row),
        verdict(row.chance_exceeded),
      ),
      ...(row.note ? [tableRow(html("td", { colspan: 6, class: "note" }, row.note))] : []),
    ]),
  );
});

function drawLateSections() {
  // A section is whole once the script that announces it is there.
  const hasArrived = (id) => byId(id)?.closest("section").nextElementSibling;
  if (hasArrived("statistic")) drawStatistic(chosen("statistic"));
  if (hasArrived("scores-of")) {
    const wanted = chosen("scores-of");
    for (const table of byId("accuracy").querySelectorAll("table")) {
      table.hidden = table.dataset.variable !== wanted;
    }
  }
}
