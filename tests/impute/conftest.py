import numpy as np
import pytest
from scipy.signal import lfilter

from aqdr_tasks.core.panel import Panel, Series

START = np.datetime64("2024-03-01T00")


def _wander(rng, hours, count, memory):
    noise = rng.standard_normal((hours + 100, count)) * np.sqrt(1 - memory**2)
    return lfilter([1], [1, -memory], noise, axis=0)[100:]


def make_network(days=14, stations=4, variables=("NO2", "O3", "PM2.5"), seed=0):
    """Simulated and complete: a regional level per variable, a local one per station, and noise."""
    rng = np.random.default_rng(seed)
    hours, kinds = round(24 * days), len(variables)
    level = np.tile(_wander(rng, hours, kinds, 0.95), stations)
    level += 0.4 * np.repeat(_wander(rng, hours, stations, 0.8), kinds, axis=1)
    level += 0.25 * _wander(rng, hours, stations * kinds, 0.5)
    level += 0.5 * np.sin(np.arange(hours) * 2 * np.pi / 24)[:, None]
    series = tuple(Series(f"S{n}", variable) for n in range(stations) for variable in variables)
    return Panel.of(START, series, 40 * np.exp(0.35 * level))


@pytest.fixture(scope="session")
def network():
    return make_network
