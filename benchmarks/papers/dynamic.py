"""Dynamic matrix recovery on its paper's simulation, on simulated sensing, and on real weeks."""

import argparse
import resource
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from aqdr_tasks import solvers
from aqdr_tasks.core.panel import Floats, Panel
from aqdr_tasks.solvers.measurements import kernel
from aqdr_tasks.solvers.shrinkage import shrink
from benchmarks.papers import plots
from benchmarks.papers.simulation import rotating_matrices, sample_cells, sense
from benchmarks.papers.timing import timed
from benchmarks.papers.weeks import NETWORKS, REPORTED_WEEKS, load_week

TENSOR_PENALTY = 30  # the best of 3, 10, 30 and 100 against the truth, on another seed
PLAIN = {"refit": False, "correct_ends": False}  # the estimator as the paper has it


def by_step(estimate: Floats, truth: Floats) -> Floats:
    return np.array([np.mean((e - m) ** 2) for e, m in zip(estimate, truth, strict=True)])


def two_step(static: Floats, truth: Floats) -> Floats:
    """Static estimates smoothed over time, at the bandwidth that the truth shows to be best."""

    def smoothed(bandwidth: float) -> Floats:
        windows = (kernel(step, len(static), bandwidth) for step in range(len(static)))
        return np.array([np.tensordot(w / w.sum(), static[near], axes=1) for near, w in windows])

    return min(map(smoothed, (2, 4, 6, 8, 11, 16)), key=lambda e: by_step(e, truth).mean())


def tensor(samples: Floats, penalty: float = TENSOR_PENALTY, iterations: int = 60) -> Floats:
    """Minimise ‖P(N) − Y‖² + λ Σ ‖N₍ᵢ₎‖* over the three unfoldings, by consensus ADMM."""
    weight = 2 * (~np.isnan(samples)).astype(np.float32)
    estimate = np.nan_to_num(samples).astype(np.float32)
    pull, rho = weight * estimate, penalty / 300
    duals = np.zeros((3, *samples.shape), np.float32)
    for _ in range(iterations):
        for axis, dual in enumerate(duals):
            turned = np.moveaxis(estimate - dual, axis, 0)
            low_rank, _ = shrink(turned.reshape(len(turned), -1), penalty / rho)
            dual += np.moveaxis(low_rank.reshape(turned.shape), 0, axis)
        estimate = (pull + rho * duals.sum(axis=0)) / (weight + 3 * rho)
        duals -= estimate
    return estimate


def summarise(errors: pd.DataFrame) -> str:
    quarter = len(errors) // 4
    parts = {
        "all steps": errors.mean(),
        "middle half": errors.iloc[quarter:-quarter].mean(),
        "last step": errors.iloc[-1],
    }
    return pd.DataFrame(parts).to_string(float_format="{:.4f}".format)


def completion(with_baselines: bool) -> pd.DataFrame:
    """MSE at each step, by method. Static and TwoStep get four times the data, as in the paper."""
    rng = np.random.default_rng(0)
    truth = rotating_matrices(rng)
    samples = sample_cells(rng, truth, rate=0.2)
    ours, seconds = timed(partial(solvers.dynamic, samples))
    errors = {"dynamic": by_step(ours.estimate, truth)}
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"Simulated, 500 × 300 × 100 at 20%: MSE {errors['dynamic'].mean():.4f} "
        f"in {seconds:.0f} s with tuning, {gigabytes:.2f} GB; "
        f"h = {ours.bandwidth:.1f}, λ = {ours.penalty:.2g}",
        flush=True,
    )
    if with_baselines:
        errors["as in the paper"] = by_step(solvers.dynamic(samples, **PLAIN).estimate, truth)
        static = solvers.dynamic(sample_cells(rng, truth, rate=0.8), bandwidth=1, **PLAIN).estimate
        errors["Static, 80% sampled"] = by_step(static, truth)
        errors["TwoStep, 80% sampled"] = by_step(two_step(static, truth), truth)
        errors["Tensor"] = by_step(tensor(samples), truth)
    return pd.DataFrame(errors, index=range(1, len(truth) + 1))


def sensing() -> pd.DataFrame:
    rng = np.random.default_rng(0)
    truth = rotating_matrices(rng, steps=60, shape=(20, 15), rank=3)
    recover = partial(solvers.dynamic_sensing, *sense(rng, truth, count=60))
    static = recover(bandwidth=1, **PLAIN).estimate
    estimates = {
        "dynamic_sensing": recover().estimate,
        "as in the paper": recover(**PLAIN).estimate,
        "Static": static,
        "TwoStep": two_step(static, truth),
    }
    return pd.DataFrame({name: by_step(e, truth) for name, e in estimates.items()})


def stations_by_pollutants(week: Panel) -> Floats:
    targets = week.columns(week.is_target)
    rows, columns = (
        np.unique(names, return_inverse=True)[1] for names in zip(*targets.series, strict=True)
    )
    matrices = np.full((len(week.values), rows.max() + 1, columns.max() + 1), np.nan)
    matrices[:, rows, columns] = targets.values
    return matrices


def real_weeks() -> pd.DataFrame:
    """RMSE on a random tenth of the cells, centred per series and scaled per pollutant."""
    rows = []
    for city, day in product(NETWORKS, REPORTED_WEEKS):
        truth = stations_by_pollutants(load_week(city, day))
        hidden = np.random.default_rng(0).random(truth.shape) < 0.1
        visible = np.ma.masked_invalid(np.where(hidden, np.nan, truth))
        centred = visible - visible.mean(axis=0)
        scale = centred.std(axis=(0, 1)).filled(np.nan)
        wanted = (truth - visible.mean(axis=0).filled(np.nan)) / scale
        fits = {"dynamic": solvers.dynamic(centred / scale)}
        fits["as in the paper"] = solvers.dynamic(centred / scale, **PLAIN)
        misses = pd.DataFrame({name: (f.estimate - wanted)[hidden] for name, f in fits.items()})
        rows.append({"city": city, **(misses.dropna() ** 2).mean() ** 0.5})
    return pd.DataFrame(rows).groupby("city").mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-baselines", action="store_true", help="run `dynamic` alone")
    parser.add_argument("--plots", type=Path, metavar="FOLDER", help="draw the plot there")
    options = parser.parse_args()

    errors = completion(with_baselines=not options.no_baselines)
    print(summarise(errors), flush=True)
    if options.plots:
        plots.error_against_time(errors, options.plots / "dynamic-simulation.png")
    if not options.no_baselines:
        print(f"\nSimulated sensing, 20 × 15 × 60 of rank 3, 60 a step\n{summarise(sensing())}")
        print(f"\nReal weeks, RMSE\n{real_weeks().to_string(float_format='{:.3f}'.format)}")


if __name__ == "__main__":
    main()
