"""`aqdr evaluate`."""

import json
from typing import TYPE_CHECKING, Annotated

from typer import Option

from aqdr_tasks.cli.options import (
    METHODS,
    AsJson,
    DataDir,
    FirstDay,
    LastDay,
    UseWeather,
    read_method,
)
from aqdr_tasks.cli.tables import Stations, TableOptions, TablesOrStore, reads_table
from aqdr_tasks.cli.terminal import print_table, spell
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.impute.methods import METHOD_NAMES

if TYPE_CHECKING:
    import pandas as pd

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


@reads_table
def evaluate(
    table_options: TableOptions,
    tables: TablesOrStore = None,
    methods: Annotated[
        list[str] | None,
        Option("--method", parser=read_method, metavar=METHODS, help="Repeatable.  [default: all]"),
    ] = None,
    seed: Annotated[int, Option(min=0, help="Chooses which values are hidden.")] = 0,
    as_json: AsJson = False,
    use_weather: UseWeather = None,
    data_dir: DataDir = None,
    start: FirstDay = None,
    end: LastDay = None,
    stations: Stations = None,
) -> None:
    """Hide known values, fill them, and score each method."""
    from aqdr_tasks.api import filling
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.pipeline.publish.history import stored_panel

    names = methods or METHOD_NAMES
    if not tables:
        if stations or table_options:
            raise InputError("Options that describe a table need one: aqdr evaluate FILE.")
        settings = load_settings(data_dir=data_dir, use_weather=use_weather)
        scores = filling.score_methods(stored_panel(settings, start, end), names, seed)
    else:
        scores = filling.evaluate(
            tables,
            names,
            seed=seed,
            stations=stations,
            start=start,
            end=end,
            use_weather=use_weather,
            **table_options,
        )
    if as_json:
        print(json.dumps(json.loads(scores.to_json(orient="records")), indent=2))
    else:
        _print_scores(scores)


def _print_scores(scores: "pd.DataFrame") -> None:
    """Each variable's scores, then the methods side by side."""
    overall, by_variable = scores.query("variable == 'all'"), scores.query("variable != 'all'")
    for variable, part in (overall if by_variable.empty else by_variable).groupby("variable"):
        rows = [
            [row["kind"], row["method"], *(spell(_SHOWN[name][1], row[name]) for name in _SHOWN)]
            for _, of_kind in part.groupby("kind", sort=False)
            for row in of_kind.to_dict("records")
        ]
        print_table(variable, ["gap", "method", *(name for name, _ in _SHOWN.values())], rows, 2)

    errors = overall.pivot(index="method", columns="kind", values="scaled_rmse").astype(float)
    errors = errors.loc[errors.mean(axis="columns").sort_values().index, overall["kind"].unique()]
    counts = overall.assign(others=overall["cells"] * overall["fallback"]).groupby("method")
    fell_back = counts["others"].sum() / counts["cells"].sum()
    rows = [
        [method, *(spell("{:.3f}", error) for error in row), spell("{:.0%}", fell_back[method])]
        for method, row in errors.iterrows()
    ]
    title = "RMSE in standard deviations of each series, by kind of gap; best method first"
    print_table(title, ["method", *errors.columns, "fell back"], rows, 1)
