import numpy as np
import pytest

from aqdr_tasks.impute import masks
from aqdr_tasks.impute.estimation import estimate
from aqdr_tasks.impute.evaluation import Trial, score
from aqdr_tasks.impute.intervals import Calibration, Prediction


def test_coverage_holds_in_each_kind_and_at_each_size_of_error():
    rng, count = np.random.default_rng(0), 40_000
    kind, clue = rng.integers(2, size=count), rng.uniform(-1, 1, count)
    truth = np.exp(clue) * np.where(kind, 3 * rng.exponential(size=count), rng.normal(size=count))
    zeros, covariates = np.zeros(count), clue[:, None]
    draft = Prediction(kind, kind, zeros, zeros + 1, kind, covariates)
    taught = np.arange(count) % 2 == 0
    lower, _, upper = Calibration.fit(draft[taught], truth[taught]).band(draft)
    for cells in (kind == 0, kind == 1, clue < -0.5, clue > 0.5):
        assert ((lower < truth) & (truth < upper))[cells & ~taught].mean() == pytest.approx(
            0.9, abs=0.03
        )


def test_long_gaps_in_a_single_day_are_covered(network):
    coverages = []
    for seed in range(25):
        day = network(days=1, stations=10, seed=seed)
        trial = Trial.of(day, masks.standard_gaps(day, np.random.default_rng(seed)))
        scores = score(day, [(trial, estimate(trial.shown, "auto"))])
        coverages.append(scores.query("variable == 'all' and kind != '1 h'")["coverage"].mean())
    assert np.mean(coverages) == pytest.approx(0.9, abs=0.06)
