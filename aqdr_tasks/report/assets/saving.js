// The plot as a picture, and its numbers as CSV.

function download(blob, suffix) {
  const { station, variable } = view.series;
  const name = `${station} ${variable} ${stamp(view.first).slice(0, 10)}`;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(blob);
  link.download = `${name.replace(/[^\p{L}\p{N}.-]+/gu, "_").replace(/^\W+/, "")}.${suffix}`;
  link.click();
}

/** Quoted, and never a formula. */
const csvText = (text) => `"${text.replace(/^(?=\s*[=+\-@])/, "'").replaceAll('"', '""')}"`;

function saveNumbers() {
  const { station, variable, unit, value, lower, upper, remark } = view.series;
  const number = (layer, step) => (Number.isNaN(layer[step]) ? "" : +layer[step].toPrecision(7));
  const labels = [ZONE, station, variable, unit].map(csvText);
  const isSimulated = document.querySelector(".simulated") !== null;
  const rows = range(view.first, view.stop).filter(remark).map((step) => [
    stamp(step),
    ...labels,
    number(value, step),
    remark(step).status,
    number(lower, step),
    number(upper, step),
    ...(isSimulated ? [csvText(document.querySelector(".simulated").dataset.mark)] : []),
  ]);
  const time = plots.arePeriods && STEP_MS === HOUR_MS ? "hour_start" : "time";
  const header = `${time},zone,station,variable,unit,value,status,lower,upper`;
  const lines = [header + (isSimulated ? ",simulated" : ""), ...rows.map((row) => row.join(","))];
  download(new Blob([`\ufeff${lines.join("\n")}\n`], { type: "text/csv" }), "csv");
}

async function savePicture() {
  const plot = byId("plot");
  const copy = plot.cloneNode(true);
  const originals = plot.querySelectorAll("*");
  const drawn = /^(fill|stroke|opacity|font-(family|size|weight))/;
  copy.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(originals[index]);
    for (const name of style) {
      if (drawn.test(name)) element.style.setProperty(name, style.getPropertyValue(name));
    }
  });
  const { width, height } = plot.getBoundingClientRect();
  const picture = new Image();
  const text = new XMLSerializer().serializeToString(fillIn(copy, { width, height }, []));
  picture.src = `data:image/svg+xml,${encodeURIComponent(text)}`;
  await picture.decode();

  const canvas = html("canvas", { width: 2 * (width + 24), height: 2 * (height + 44) });
  const [pen, style] = [canvas.getContext("2d"), getComputedStyle(document.body)];
  pen.scale(2, 2);
  pen.fillStyle = style.backgroundColor;
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, 12, 12, width, height);
  pen.fillStyle = style.color;
  pen.font = `11px ${style.fontFamily}`;
  const key = "Solid: measured. Orange: estimated, in its 90% interval. Grey: empty.";
  const warning = document.querySelector(".simulated") ? "SIMULATED. " : "";
  pen.fillText(`${warning}${key} From ${longDate(view.first)}, ${ZONE}.`, 12, height + 32, width);
  canvas.toBlob((blob) => download(blob, "png"));
}
