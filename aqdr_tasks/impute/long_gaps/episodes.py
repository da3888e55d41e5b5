"""A network that falls silent in an episode. Nothing says when the episode ended."""

from dataclasses import dataclass

import numpy as np

from aqdr_tasks.core.panel import Floats, Indices, Mask
from aqdr_tasks.core.runs import run_bounds

EDGE_HOURS = 6  # beside the silence: those that show whether an episode was under way
EPISODE_QUANTILE, EPISODE_RATIO = 0.99, 4  # their mean passes this, and so many times the median
LASTING_HOURS = 72  # on average
LEVEL_SPREAD = 0.4  # of the log of its level from then on


@dataclass(frozen=True)
class Episode:
    cells: Indices  # those of the silence, from the episode's side
    level: float
    lasting_steps: float

    def prolong(self, values: Floats, rng: np.random.Generator) -> None:
        """Raise the first cells of a draw, in place."""
        cells = self.cells[: round(rng.exponential(self.lasting_steps))]
        values[cells] = np.maximum(values[cells], self.level * rng.lognormal(0, LEVEL_SPREAD))


def find_episodes(values: Floats, is_silent: Mask, step_hours: float) -> list[Episode]:
    """At either end of each silence in one series."""
    if not is_silent.any():
        return []
    median, high = np.nanquantile(values, [0.5, EPISODE_QUANTILE])
    edge, episodes = max(round(EDGE_HOURS / step_hours), 1), []
    for first, stop in run_bounds(is_silent):
        cells = np.arange(first, stop)
        sides = (values[max(first - edge, 0) : first], cells), (values[stop:][:edge], cells[::-1])
        for beside, inward in sides:
            level = np.nansum(beside) / edge
            if level > max(high, EPISODE_RATIO * median):
                episodes.append(Episode(inward, level, LASTING_HOURS / step_hours))
    return episodes
