"""A simulated network whose errors last for hours and are shared among stations."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

POSITIONS = pd.DataFrame(
    {"station": list("ABCD"), "lat": [22.3, 22.3, 22.4, 22.4], "lon": [114.1, 114.2, 114.1, 114.2]}
)


def network(days=60, start="2025-12-01", seed=0):
    """Wide, with no gaps. Each station has its own level."""
    rng, hours = np.random.default_rng(seed), 24 * days
    wander = lfilter([0.4], [1, -0.9], rng.normal(size=(hours, 9)), axis=0)
    columns = {}
    for index, station in enumerate("ABCD"):
        level = (1 + index / 2) * np.exp(0.4 * wander[:, 0])
        columns[f"{station} NO2 (µg/m³)"] = 40 * level * np.exp(0.2 * wander[:, 1 + index])
        columns[f"{station} O3 (µg/m³)"] = 90 / level * np.exp(0.2 * wander[:, 5 + index])
    return pd.DataFrame(columns, pd.date_range(start, periods=hours, freq="h", name="time")).round(
        1
    )


def with_gaps(frame, share=0.15, hours=30, seed=0):
    rng = np.random.default_rng(seed)
    is_hidden = rng.random((len(frame) // hours + 1, frame.shape[1])) < share
    return frame.mask(is_hidden.repeat(hours, axis=0)[: len(frame)])
