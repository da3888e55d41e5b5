// The codes of the published rows, in plain words.

const WORDS = {
  not_reported: "EPD gave no number",
  not_fetched: "EPD’s data for this hour was never fetched",
  validated_blank: "EPD’s validated archive has no number",
  withdrawn: "EPD withdrew its number",
  rejected: "the number was set aside",
  no_recent_measurement: "no measurement is near enough in time",
  network_silent: "the whole network was silent",
  no_support: "there is nothing to base an estimate on",
  gap_too_long: "the gap is longer than the limit that was set",
  auto: "from the other series and the times around the gap (method “auto”)",
  statespace: "from the factors that the series share (method “statespace”)",
  linear: "by a straight line across the gap",
};

const inWords = (code) => WORDS[code] ?? code.replaceAll("_", " ").replaceAll(",", ", ");
const methodInWords = (name) => WORDS[name] ?? (name ? `by the method “${name}”` : "");
