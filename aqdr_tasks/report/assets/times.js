// A step is an index among the page's times. Local time is held as if it were UTC, so the
// reader's own zone plays no part.

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const [HOUR_MS, DAY_MS, STEP_MS] = [3600e3, 86400e3, 1000 * plots.stepSeconds];
const FIRST_MS = Date.parse(plots.start);
const ZONE = byId("plots").dataset.zone;

const moment = (step) => new Date(Math.round(FIRST_MS + step * STEP_MS));
const stepAt = (milliseconds) => (milliseconds - FIRST_MS) / STEP_MS;
const stepsIn = (hours) => (hours * HOUR_MS) / STEP_MS;
/** The midnight that starts one of the page's days. It need not be a whole step. */
const midnight = (day) => stepAt((Math.floor(FIRST_MS / DAY_MS) + day) * DAY_MS);

const stamp = (step) => moment(step).toISOString().slice(0, 16);
const clock = (step) => stamp(step).slice(11);
const monthName = (step) => MONTHS[moment(step).getUTCMonth()];
const shortDate = (step) => `${moment(step).getUTCDate()} ${monthName(step)}`;
const longDate = (step) => `${shortDate(step)} ${moment(step).getUTCFullYear()}`;

function describeTime(step) {
  if (STEP_MS >= DAY_MS) return longDate(step);
  const end = plots.arePeriods ? ` to ${clock(step + 1).replace("00:00", "24:00")}` : "";
  return `${longDate(step)}, ${clock(step)}${end}`;
}

function duration(steps) {
  const hours = steps / stepsIn(1);
  if (hours < 1) return count(Math.round(60 * hours), "minute");
  if (hours < 72 && STEP_MS < DAY_MS) return count(Math.round(10 * hours) / 10, "hour");
  return count(Math.round(hours / 24), "day");
}

/** Midnights to label, as [step, text], far enough apart for a plot this wide. */
function dateTicks(first, stop, width) {
  const daysApart = (((stop - first) / stepsIn(24)) * 52) / width;
  const days = range(0, plots.days).filter((day) => midnight(day) >= first && midnight(day) < stop);
  const every = [1, 2, 4, 7, 14].find((apart) => apart >= daysApart);
  if (every) {
    return days.filter((day) => day % every === 0).map(midnight).map((at) => [at, shortDate(at)]);
  }
  const months = [1, 2, 3, 6, 12, 24, 60].find((apart) => 30 * apart >= daysApart) ?? 120;
  const number = (at) => 12 * moment(at).getUTCFullYear() + moment(at).getUTCMonth();
  return days
    .map(midnight)
    .filter((at) => moment(at).getUTCDate() === 1 && number(at) % months === 0)
    .map((at) => [at, number(at) % 12 ? monthName(at) : String(number(at) / 12)]);
}
