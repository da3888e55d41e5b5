"""Draw docs/images/real-gap.png: of the standard test's 48-hour gaps in NO2, the median one."""

from pathlib import Path

import numpy as np
from matplotlib.dates import DateFormatter, DayLocator
from matplotlib.figure import Figure
from scipy.ndimage import find_objects, label

from aqdr_tasks.impute.estimation import estimate
from benchmarks.accuracy.common import SEED, standard_trial, years

PATH = Path(__file__).parents[2] / "docs" / "images" / "real-gap.png"
SHOWN_HOURS = 36  # on either side of the gap
INK, BLUE, ORANGE = "#222222", "#0072b2", "#d55e00"


def main() -> None:
    panel = years(tuning=False)["Hong Kong 2017"]
    trial = standard_trial(panel, SEED)
    auto, svt = (estimate(trial.shown, method) for method in ("auto", "svt"))
    is_no2 = np.array([series.variable == "NO2" for series in panel.series])
    runs, _ = label(trial.hidden["48 h"] & is_no2, structure=[[0, 1, 0]] * 3)
    gaps = [(rows, at.start) for rows, at in find_objects(runs) if rows.stop - rows.start == 48]
    gaps.sort(key=lambda gap: np.mean((auto.value - panel.values)[gap] ** 2))
    gap, column = gaps[len(gaps) // 2]

    around = slice(max(gap.start - SHOWN_HOURS, 0), gap.stop + SHOWN_HOURS)
    measured = panel.values[:, column].copy()
    measured[np.isnan(trial.shown.values[:, column])] = np.nan
    hours, cells = panel.times[gap], (gap, column)
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.plot(panel.times[around], measured[around], color=INK, label="Measured")
    axes.plot(
        hours, panel.values[cells], "o", color=INK, markersize=3, label="Hidden truth", zorder=4
    )
    axes.plot(hours, auto.value[cells], color=BLUE, linewidth=2, label="aqdr", zorder=3)
    axes.fill_between(
        hours,
        auto.lower[cells],
        auto.upper[cells],
        color=BLUE,
        alpha=0.18,
        lw=0,
        label="90% interval",
    )
    axes.plot(hours, svt.value[cells], "--", color=ORANGE, linewidth=1.2, label="SVT")
    title = f"NO₂ at {panel.series[column].station}, Hong Kong, with 48 hours hidden"
    axes.set_title(title, loc="left")
    axes.set(ylabel="µg/m³", ylim=(0, None), xmargin=0.01)
    axes.xaxis.set(major_locator=DayLocator(), major_formatter=DateFormatter("%d %b %Y"))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=5, frameon=False)
    figure.savefig(PATH, dpi=130)


if __name__ == "__main__":
    main()
