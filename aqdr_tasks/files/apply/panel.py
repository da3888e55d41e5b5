"""Records as a panel: its values, its variables, and where and in what zone its stations stand."""

import numpy as np

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.geography import cp_weights
from aqdr_tasks.core.panel import Floats, Mask, Panel, spell_step
from aqdr_tasks.core.runs import run_lengths
from aqdr_tasks.core.variables import Role, Variable, describe_series
from aqdr_tasks.files.apply.records import Records
from aqdr_tasks.files.cells.stamps import DAY, HOUR
from aqdr_tasks.files.description import SeriesFacts

# So many readings in a row, each whole days or whole hours apart, are means over those.
COARSE_RUNS = {DAY: 10, HOUR: 24}


def build_panel(records: Records, positions: Floats) -> tuple[Panel, Mask]:
    """Every series of a table, and the cells marked as invalid."""
    values, is_invalid = records.lay_out(records.values), records.lay_out_mask(records.is_invalid)
    variables = []
    for first in range(0, values.shape[1], 8):  # a block of columns shares its cache lines
        block, is_aside = (one[:, first : first + 8].T.copy() for one in (values, is_invalid))
        block[is_aside] = np.nan
        for facts, column in zip(records.facts[first:], block, strict=False):
            variables.append(describe_variable(facts, column))
            if variables[-1].role not in (Role.WEATHER, Role.DIRECTION):
                _check_one_step(records, facts, column)
    is_target = np.array([v.role not in (Role.WEATHER, Role.DIRECTION) for v in variables])
    sites = {one.station: one.site for one in records.facts if one.site != one.station}
    times, weights = records.times, _weights(positions, is_target)
    parts = records.series, values, tuple(variables), is_target, weights, positions
    return Panel(times.start, *parts, times.step_seconds, sites), is_invalid


def describe_variable(facts: SeriesFacts, values: Floats) -> Variable:
    is_code = has_code_shape(values)
    ordinary = np.where(is_code, np.nan, values) if is_code.any() else values
    return describe_series(facts.variable.value, ordinary, facts.unit.value if facts.unit else "")


def _check_one_step(records: Records, facts: SeriesFacts, values: Floats) -> None:
    """A day's mean must not count as one hour, nor an hour's as one minute."""
    step, rows = records.times.step_seconds, np.flatnonzero(~np.isnan(values))
    for period, count in COARSE_RUNS.items():
        if 3 * step > period or len(rows) == len(values):
            continue
        if (is_coarse := np.diff(rows) * step % period == 0).sum() < count:
            continue
        is_throughout = is_coarse.mean() > 0.9
        # A failing monitor can leave one reading a day for a while, but hardly at midnight.
        is_at_start = (records.times.start.astype(np.int64) + rows[1:] * step) % period == 0
        longest = max(run_lengths(is_coarse & is_at_start).max(), run_lengths(is_coarse).max() / 3)
        if is_throughout or longest >= count:
            average = f"--average {'1d' if period == DAY else '1h'}"
            remedy = f"Give {average}, or read" if is_throughout else "Read"
            raise InputError(
                f"{records.table.name}: {facts.name} has readings {spell_step(period)} apart, in a "
                f"table with a step of {spell_step(step)}. {remedy} the two periods apart."
            )


def _weights(positions: Floats, is_target: Mask) -> Floats:
    """Cp for the weather sites whose positions are known, and otherwise 1."""
    is_placed = ~np.isnan(positions).any(axis=1)
    is_site, monitors = is_placed & ~is_target, np.unique(positions[is_placed & is_target], axis=0)
    weights = np.ones(len(positions))
    if is_site.any() and len(monitors) > 1:  # Cp is infinite at the only monitor's own site
        weights[is_site] = cp_weights(positions[is_site], monitors)
    return weights
