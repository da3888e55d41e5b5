import numpy as np
import pytest

from aqdr_tasks.solvers.statespace import LAGS, Autoregression, lagged, smooth
from aqdr_tasks.solvers.statespace_prior import Prior, first_guess


def random_process(rng, series):
    return Autoregression(np.cov(lagged(rng.standard_normal((40, series)).cumsum(axis=0)).T))


def joint_covariance(processes, regimes, weights, series):
    """Of every cell, by running the textbook recursion on independent noise."""
    hours, past = len(regimes), LAGS * series
    mixing = np.zeros((hours * series, hours * series))
    mixing[:past, :past] = np.linalg.cholesky(processes[regimes[0]].moments[:past, :past])
    for hour in range(LAGS, hours):
        moments, first = processes[regimes[hour]].moments, hour * series
        transition = moments[past:, :past] @ np.linalg.inv(moments[:past, :past])
        noise = (moments[past:, past:] - transition @ moments[:past, past:]) / weights[hour]
        now = slice(first, first + series)
        mixing[now] = transition @ mixing[first - past : first]
        mixing[now, now] = np.linalg.cholesky(noise)
    return mixing @ mixing.T


@pytest.mark.parametrize("hours", [2, 7, 12])
@pytest.mark.parametrize("share", [0, 0.1, 0.5, 1])
def test_posterior_equals_dense_gaussian_conditioning(hours, share):
    rng, series = np.random.default_rng(hours), 3
    processes = [random_process(rng, series) for _ in range(2)]
    regimes = rng.integers(2, size=hours).repeat(LAGS)[:hours]
    weights = rng.uniform(0.5, 2, hours).repeat(LAGS)[:hours]
    values = rng.standard_normal((hours, series))
    values[rng.random(values.shape) < share] = np.nan
    scatter = np.zeros(((LAGS + 1) * series,) * 2)

    found = smooth(values, processes, regimes, weights, scatter)

    prior, gap = joint_covariance(processes, regimes, weights, series), np.isnan(values).ravel()
    gain = prior[:, ~gap] @ np.linalg.inv(prior[np.ix_(~gap, ~gap)])
    covariance = prior - gain @ prior[~gap]
    np.testing.assert_allclose(found.mean.ravel(), gain @ values.ravel()[~gap], atol=1e-8)
    np.testing.assert_allclose(found.variance.ravel(), covariance.diagonal(), atol=1e-8)
    if hours % LAGS == 0:
        expected = np.zeros_like(scatter)
        for hour in range(LAGS, hours):
            row = slice((hour - LAGS) * series, (hour + 1) * series)
            expected += weights[hour] * covariance[row, row]
        np.testing.assert_allclose(scatter, expected, atol=1e-7)


def test_moments_that_are_no_covariance_are_refused():
    process = Autoregression(-np.eye(LAGS + 1))
    with pytest.raises(np.linalg.LinAlgError):
        smooth(np.full((4, 1), np.nan), [process], np.zeros(4, int), np.ones(4))


def test_first_guess_keeps_the_variance_of_a_mostly_blank_series():
    rng = np.random.default_rng(0)
    values = rng.standard_normal((20_000, 1)) + 0.5 * rng.standard_normal((20_000, 2))
    values[5000:, 1] = np.nan
    filled, scatter = first_guess(values)
    moments = (lagged(filled).T @ lagged(filled) + scatter) / len(values)
    np.testing.assert_allclose(moments[:2, :2], [[1.25, 1], [1, 1.25]], atol=0.1)


def test_the_prior_is_weak_where_stations_are_not_alike():
    rng = np.random.default_rng(0)
    common, noise = rng.standard_normal((400, 1)), 0.3 * rng.standard_normal((400, 12))
    labels = np.arange(12), np.zeros(12, int)
    seen = np.ones((400, 12), bool)
    alike = Prior.choose(common + noise, seen, *labels)
    opposed = Prior.choose(common * np.resize([1, -1], 12) + noise, seen, *labels)
    assert alike.hours >= 10 * opposed.hours
