"""Score the methods on a person's table, or on the stored data."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.methods import Method
from aqdr_tasks.model.panel import Panel
from aqdr_tasks.model.variables import Role
from aqdr_tasks.pipeline.fill import read_panel
from aqdr_tasks.recovery import scoring
from aqdr_tasks.recovery.screening import screen
from aqdr_tasks.tables.records import Hints

_SHOWN = {  # heading and format
    "cells": ("cells", "{:,.0f}"),
    "unfilled": ("unfilled", "{:,.0f}"),
    "relative_error": ("rel. error", "{:.3f}"),
    "rmse": ("RMSE", "{:.2f}"),
    "mae": ("MAE", "{:.2f}"),
    "top_bias": ("top 5% bias", "{:+.1%}"),
    "coverage": ("in 90% interval", "{:.0%}"),
    "fallback": ("fell back", "{:.0%}"),
}


def file_panel(source: Path, hints: Hints, stations: Path | None, use_weather: bool) -> Panel:
    """A table's measured series. Weather is scored only where there is nothing else."""
    _, panel, is_invalid = read_panel(source, hints, stations)
    panel = replace(panel, values=screen(panel, is_invalid).trusted)
    panel = panel.columns(~np.isnan(panel.values).all(axis=0) & ~panel.has_role(Role.DIRECTION))
    if not panel.series:
        raise InputError(f"{source} has no measurements to hide.")
    if not panel.is_target.any():
        return replace(panel, is_target=~panel.is_target)
    return panel if use_weather else panel.columns(panel.is_target)


def evaluate(panel: Panel, methods: Sequence[Method], seed: int) -> pd.DataFrame:
    scores = scoring.evaluate(panel, dict.fromkeys(methods), seed)
    if scores.empty:
        raise InputError("There are too few measurements to hide any. Give a longer record.")
    return scores


def as_json(scores: pd.DataFrame) -> str:
    """A list with one object for each method, kind of gap and variable."""
    return json.dumps(json.loads(scores.to_json(orient="records")), indent=2)


def as_text(scores: pd.DataFrame) -> str:
    """Each variable's scores, then the methods side by side."""
    overall = scores[scores["variable"] == "all"]
    by_variable = scores[scores["variable"] != "all"]
    blocks = [
        f"{variable}\n{_details(part)}"
        for variable, part in (overall if by_variable.empty else by_variable).groupby("variable")
    ]
    summary = overall.pivot(index="method", columns="kind", values="scaled_rmse").astype(float)
    summary = summary[overall["kind"].unique()]
    summary = summary.loc[summary.mean(axis="columns").sort_values().index]
    cells = summary.map(lambda score: _format("{:.3f}", score)).reset_index()
    cells["fell back"] = [
        _format("{:.0%}", np.average(rows["fallback"].fillna(0), weights=rows["cells"] + 1e-9))
        for rows in (overall[overall["method"] == method] for method in cells["method"])
    ]
    title = "RMSE in standard deviations of each series, by kind of gap; best method first"
    return "\n\n".join([*blocks, f"{title}\n{_align(cells, labels=1)}"])


def _details(scores: pd.DataFrame) -> str:
    scores = scores.sort_values("kind", key=lambda k: k.map(scoring.KINDS.index), kind="stable")
    cells = {
        "gap": scores["kind"].mask(scores["kind"].duplicated(), ""),
        "method": scores["method"],
    }
    for score, (heading, form) in _SHOWN.items():
        cells[heading] = [_format(form, value) for value in scores[score]]
    return _align(pd.DataFrame(cells), labels=2)


def _format(form: str, value: float) -> str:
    return "-" if pd.isna(value) else form.format(value)


def _align(cells: pd.DataFrame, labels: int) -> str:
    """Columns of text: the first `labels` to the left, and the figures to the right."""
    rows = [list(cells.columns), *cells.to_numpy().tolist()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "".join(
            f"  {cell:{'<' if place < labels else '>'}{widths[place]}}"
            for place, cell in enumerate(row)
        )
        for row in rows
    )
