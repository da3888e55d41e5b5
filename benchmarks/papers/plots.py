"""The plots of docs/papers.md."""

from pathlib import Path

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter

OURS = {"SVT": "#0072b2", "ISVT": "#d55e00"}
BASELINES = {"LIN": "#555555", "KNN": "#cc79a7", "MissForest": "#009e73", "EM": "#e69f00"}


def alpha_against_rate(tables: dict[str, pd.DataFrame], path: Path) -> None:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, (city, table) in zip(figure.subplots(1, len(tables)), tables.items(), strict=True):
        curves = table.droplevel(["hours", "series"]).rename(columns={"SVT": "0%", "LIN": "100%"})
        curves = curves.rename(columns=lambda label: int(label.rstrip("%"))).sort_index(axis=1)
        for rate, curve in curves.loc[[0.05, 0.1, 0.2, 0.3, 0.4, 0.5]].iterrows():
            colour = colormaps["viridis"](1.7 * rate)
            axes.plot(curve, color=colour, label=f"p = {rate:.0%}")
            axes.plot(curve.idxmin(), curve.min(), "o", color=colour)
        axes.set(title=city, xlabel="α, from SVT (0%) to LIN (100%)", ylabel="Relative error")
        axes.xaxis.set_major_formatter(PercentFormatter())
    _save(figure, path)


def error_against_gap(tables: dict[str, pd.DataFrame], path: Path) -> None:
    figure = Figure(figsize=(9, 6), layout="constrained")
    rows = figure.subplots(len(tables), 2, sharex=True, sharey="row", squeeze=False)
    for row, (city, table) in zip(rows, tables.items(), strict=True):
        for axes, rate in zip(row, (0.1, 0.3), strict=True):
            curves = table.xs((rate, 1), level=("p", "series")).sort_index()
            for name, colour in (BASELINES | OURS).items():
                style = "o-" if name in OURS else "--"
                axes.plot(curves[name], style, color=colour, label=name, markersize=4)
            axes.set(title=f"{city}, p = {rate:.0%}", xlabel="Length of gap, hours")
            axes.set(xscale="log", ylabel="Relative error")
            axes.set_xticks(curves.index, curves.index)
            axes.xaxis.set_minor_locator(NullLocator())
            axes.label_outer()
    _save(figure, path)


def error_against_time(errors: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, curve in errors.items():
        axes.plot(curve, label=name, linewidth=2.5 if name == errors.columns[0] else 1.3)
    axes.set(title="Simulated 500 × 300 matrices", xlabel="Step", ylabel="MSE", yscale="log")
    ticks = [0.02, 0.05, 0.1, 0.2, 0.5, 1]
    axes.set_yticks(ticks, map(str, ticks))
    axes.yaxis.set_minor_locator(NullLocator())
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside right center", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=100)
