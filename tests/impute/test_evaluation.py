from dataclasses import replace

import numpy as np
import pytest

from aqdr_tasks import solvers
from aqdr_tasks.core.filled import Estimates
from aqdr_tasks.core.panel import Panel, Series
from aqdr_tasks.impute import masks
from aqdr_tasks.impute.evaluation import Trial, evaluate, score
from aqdr_tasks.impute.methods import METHOD_NAMES


def test_scores_match_a_worked_example():
    values = np.array([[0.0], [0], [3], [4], [3]])  # standard deviation √2.8
    panel = Panel.of(np.datetime64("2024-01-01T00"), (Series("A", "NO2"),), values)
    hidden = np.array([[False], [True], [True], [True], [False]])
    value = np.array([[np.nan], [np.nan], [3], [2], [np.nan]])
    estimates = Estimates(value, value - 1, value + 1, np.zeros((5, 1), np.int8), ("linear",))
    row = score(panel, [(Trial.of(panel, {"1 h": hidden}), estimates)]).iloc[0]
    assert row.drop(["kind", "variable"]).to_dict() == pytest.approx(
        {
            "cells": 2,
            "unfilled": 1,
            "relative_error": 2 / 5,
            "rmse": 2**0.5,
            "scaled_rmse": (2 / 2.8) ** 0.5,
            "mae": 1,
            "top_bias": -0.5,
            "coverage": 0.5,
            "top_coverage": 0,
            "fallback": 0,
        }
    )


def test_the_standard_test_hides_its_shares_in_five_ways(network):
    kinds = masks.standard_gaps(network(days=900), np.random.default_rng(0))
    assert sum(kinds.values()).max() == 1
    assert [hidden.mean() for hidden in kinds.values()] == pytest.approx(
        [0.03] * 4 + [0.08], abs=0.008
    )
    assert np.isin(kinds["station"].reshape(-1, 4, 3).sum(axis=2), (0, 3)).mean() > 0.99


def test_own_outages_keep_their_shape(network):
    panel = network(days=30)
    panel.values[100:105, 2] = np.nan
    rows, columns = masks.own_outages(panel, 0.1, np.random.default_rng(0)).nonzero()
    assert (np.ptp(rows), len(rows), set(columns)) == (4, 5, {2})


def test_statespace_beats_the_papers_with_honest_intervals(network):
    panel = network(days=90, stations=6)
    lost = masks.validation_gaps(panel, 0.04, np.random.default_rng(5))
    panel = replace(panel, values=np.where(lost, np.nan, panel.values))
    table = evaluate(panel, ["linear", "svt", "statespace"]).query("variable == 'all'")
    errors = table.pivot(index="kind", columns="method", values="scaled_rmse")
    assert set(errors.index) == {*(k.name for k in masks.STANDARD_GAPS), "newest", "own outages"}
    assert (errors.idxmin(axis=1) == "statespace").all()
    assert table.groupby("method")["coverage"].mean().between(0.85, 0.95).all()


@pytest.mark.parametrize("stations", [1, 3])
def test_a_single_day_can_be_scored(network, stations):
    table = evaluate(network(days=1, stations=stations, variables=("NO2",)), METHOD_NAMES)
    assert set(table["method"]) == set(METHOD_NAMES)
    assert "48 h" not in set(table["kind"])
    assert table.query("kind == 'newest'")["rmse"].gt(0).all()


def test_a_method_that_fails_is_not_scored_as_if_it_had_worked(network, monkeypatch, caplog):
    monkeypatch.setattr(solvers, "svt", lambda _: 1 / 0)
    table = evaluate(network(days=3), ["svt", "linear"])
    assert table.groupby("method")["fallback"].mean().to_dict() == {"linear": 0, "svt": 1}
    assert "svt failed" in caplog.text

    monkeypatch.setattr(solvers, "svt", lambda matrix: matrix.mistyped)
    with pytest.raises(AttributeError):
        evaluate(network(days=3), ["svt"])
