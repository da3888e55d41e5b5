"""The methods that the ISVT paper compares itself with. Each fills a time × series matrix."""

import warnings

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from aqdr_tasks.solvers.problem import Floats


def nearest(matrix: Floats) -> Floats:
    """NIN: the value at the nearer end of the gap."""
    return pd.DataFrame(matrix).interpolate("nearest").ffill().bfill().to_numpy()


def historical(matrix: Floats) -> Floats:
    """HDI: the same hour of the last day that has it, else of the next, else the series' mean."""
    frame = pd.DataFrame(matrix)
    hour = frame.index % 24
    return frame.groupby(hour).ffill().groupby(hour).bfill().fillna(frame.mean()).to_numpy()


def knn(matrix: Floats) -> Floats:
    return KNNImputer(weights="distance").fit_transform(matrix)


def miss_forest(matrix: Floats) -> Floats:
    """With 20 trees and 3 rounds, where the R package has 100 and up to 10."""
    forest = RandomForestRegressor(20, max_features="sqrt", random_state=0)
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):
        return IterativeImputer(forest, max_iter=3, skip_complete=True).fit_transform(matrix)


def mice(matrix: Floats) -> Floats:
    """The mean of 3 chains of 4 rounds, each drawing from Bayesian ridge regressions."""
    chains = [
        IterativeImputer(sample_posterior=True, max_iter=4, skip_complete=True, random_state=seed)
        for seed in range(3)
    ]
    return np.mean([chain.fit_transform(matrix) for chain in chains], axis=0)


def expectation_maximisation(matrix: Floats, rounds: int = 20, ridge: float = 0.05) -> Floats:
    """EM for independent Gaussian hours. A week is too short for a covariance without a ridge."""
    missing = np.isnan(matrix)
    filled = np.where(missing, np.nanmean(matrix, axis=0), matrix)
    doubt = np.zeros((matrix.shape[1],) * 2)
    for _ in range(rounds):
        mean = filled.mean(axis=0)
        covariance = np.cov(filled.T, bias=True) + doubt / len(matrix)
        precision = np.linalg.inv(covariance + ridge * np.eye(len(mean)))
        doubt = np.zeros_like(doubt)
        for row, gaps in zip(filled, missing, strict=True):
            conditional = np.linalg.inv(precision[np.ix_(gaps, gaps)])
            row[gaps] = mean[gaps] - conditional @ precision[gaps] @ np.where(gaps, 0, row - mean)
            doubt[np.ix_(gaps, gaps)] += conditional
    return filled
