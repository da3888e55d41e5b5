"""Do the statistics made from draws cover the truth, under the standard test's gaps?"""

import time
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import norm

from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute import draws
from aqdr_tasks.impute.recovery import Options, fill_panel
from aqdr_tasks.statistics import means
from aqdr_tasks.statistics.daily_intervals import daily_intervals
from benchmarks.accuracy.common import SEED, networks, parser, show, standard_trial

MASKS = 3
DRAWS = 99
CAPTURE = 0.75


def trials(tuning: bool) -> Iterator[tuple[str, Panel, Filled]]:
    for name, panel in networks(tuning).items():
        for seed in range(first := 1 if tuning else SEED, first + MASKS):
            yield name, panel, fill_panel(standard_trial(panel, seed).shown, Options())


def covers(truth: np.ndarray, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    return (lower - 1e-9 <= truth) & (truth <= upper + 1e-9)


def measure(panel: Panel, filled: Filled) -> dict[str, np.ndarray]:
    """For each statistic, whether each of its intervals held the truth."""
    truth, day_rows = panel.values, means.periods(panel.times, "D")[1]
    is_hidden = ~np.isnan(truth) & (filled.status == 1) & panel.is_target
    sampler = draws.Sampler(filled)
    planes = [sampler.plane(0, draw).astype(np.float32) for draw in range(DRAWS)]

    def daily(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (
            means.daily_means(panel, values, CAPTURE),
            means.highest_8h_means(values, day_rows, CAPTURE),
        )

    # Only a day with all its hours has a true mean.
    is_whole = np.add.reduceat(np.isnan(truth), day_rows, dtype=int) == 0
    is_scored = is_whole & (np.add.reduceat(is_hidden, day_rows, dtype=int) > 12)
    is_ozone = np.array([variable.name == "O3" for variable in panel.variables])
    intervals = daily_intervals(filled, *daily(filled.value), CAPTURE)
    mean, highest = (covers(one, *ends) for one, ends in zip(daily(truth), intervals, strict=True))
    found = {"daily mean": mean[is_scored], "highest 8 h O3": highest[is_scored & is_ozone]}

    # A year's truth is over the hours that were measured, so the draws are taken over those too.
    sums = [np.where(is_hidden, values, 0).sum(axis=0, dtype=float) for values in (truth, *planes)]
    yearly = covers(sums[0], *means.central_interval(np.array(sums[1:])))
    found["yearly mean"] = yearly[is_hidden.any(axis=0)]

    high = np.nanquantile(np.where(panel.has_data, truth, 0), 0.99, axis=0)
    counts = [(is_hidden & (values > high)).sum() for values in (truth, filled.value, *planes)]
    found["top 1%: drawn / true"] = np.array([np.mean(counts[2:]) / counts[0]])
    found["estimated / true"] = np.array([counts[1] / counts[0]])

    found["territory's daily mean"] = territory(panel, is_hidden, planes)
    return found


def territory(panel: Panel, is_hidden: np.ndarray, planes: list[np.ndarray]) -> np.ndarray:
    """Over the stations' measured hours, on days when at least 12 of them were hidden."""
    day_rows, covered = means.periods(panel.times, "D")[1], []
    pollutants = np.array([series.variable for series in panel.series])
    for own in (pollutants == pollutant for pollutant in np.unique(pollutants[panel.is_target])):
        hidden = is_hidden[:, own]
        true, *drawn = (
            np.add.reduceat(np.where(hidden, values[:, own], 0).sum(axis=1, dtype=float), day_rows)
            for values in (panel.values, *planes)
        )
        is_scored = np.add.reduceat(hidden.sum(axis=1), day_rows) >= 12
        covered.append(covers(true, *means.central_interval(np.array(drawn)))[is_scored])
    return np.concatenate(covered)


def error_quantiles(cases: list[tuple[str, Panel, Filled]]) -> pd.Series:
    """What `draws.ERRORS` should be."""
    errors = []
    for _, panel, filled in cases:
        lower, value, upper = filled.estimates.band
        error = panel.values - value
        half = np.where(error < 0, value - lower, upper - value)
        errors.append(error[half > 0] / half[half > 0])
    return pd.Series(np.nanquantile(np.concatenate(errors), norm.cdf(draws.SCORES)), draws.SCORES)


def cost(panel: Panel) -> pd.Series:
    start = time.perf_counter()
    filled = fill_panel(panel, Options())
    middle = time.perf_counter()
    sampler = draws.Sampler(filled)
    for draw in range(20):
        sampler.plane(0, draw)
    return pd.Series({"fill": middle - start, "20 draws": time.perf_counter() - middle})


def report(cases: list[tuple[str, Panel, Filled]]) -> None:
    found: dict[str, dict[str, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for name, panel, filled in cases:
        for statistic, results in measure(panel, filled).items():
            found[statistic][name].append(results)
    table = pd.DataFrame(found).map(lambda parts: pd.Series(np.concatenate(parts)).mean())
    show(
        "Coverage of 90% intervals, and counts", pd.concat([table, table.mean().to_frame("mean").T])
    )


def main() -> None:
    tuning = parser(__doc__).parse_args().tuning
    cases = list(trials(tuning))
    report(cases)
    if tuning:
        show("Errors over half the interval, by normal score", error_quantiles(cases))
    show(f"Seconds, on {cases[0][0]}", cost(cases[0][1]))


if __name__ == "__main__":
    main()
