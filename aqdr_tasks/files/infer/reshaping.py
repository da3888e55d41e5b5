"""Tables that were laid out for the eye, made into one row for each time."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare
from aqdr_tasks.files import size_limits
from aqdr_tasks.files.cells.column import Column
from aqdr_tasks.files.cells.spellings import is_stamp, read_clock
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.infer import words
from aqdr_tasks.files.infer.flags import is_stage_of_validation

_HOUR_PREFIX = re.compile(rf"^(h|{'|'.join(words.HOUR)})[ _]?|\.0$", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<![\d:+-])(?!0?0:00)\d\d?:\d\d")


def reshape(table: Table) -> Table:
    return _merge_stages(_unstack_hours(_carry_dates_down(table)))


def _carry_dates_down(table: Table) -> Table:
    """Only where each date is given once. Elsewhere an empty one is a mistake."""
    for name, column in list(table.columns.items())[:4]:
        first, *below = column.at(np.arange(min(len(table.lines), 3)))
        if "" in below and is_stamp(first) and not _TIME_OF_DAY.search(first):
            is_given = column.where(bool)
            if np.diff(column.codes[is_given]).all():
                rows = np.flatnonzero(is_given)[np.cumsum(is_given) - 1]
                return replace(table, columns=table.columns | {name: column.take(rows)})
    return table


def _unstack_hours(table: Table) -> Table:
    """A day to a row becomes the columns `hour` and `value`, and `flag` if each hour has one."""
    clocks = {
        name: read_clock(_HOUR_PREFIX.sub("", name.partition("//")[0])) for name in table.columns
    }
    hours = {name: clock // 3600 for name, clock in clocks.items() if clock is not None}
    flags = [flag for hour in hours.values() if (flag := table.find(f"V{hour:02}"))]
    others = [name for name in table.columns if name not in hours and name not in flags]
    cells = (text for name in others for text in table[name].sample)
    if not 20 < len(hours) <= 24 or any(map(_TIME_OF_DAY.search, cells)):
        return table
    is_numbered = all(name.isdigit() and name[0] != "0" for name in hours)
    is_alone = len(others) == 1 and not flags  # beside only a date, 1 to 24 may be stations
    if any(words.mentions(name, words.HOUR) and len(table[name].sample) > 2 for name in others) or (
        is_numbered and is_alone and not _runs_smoothly(table, list(hours))
    ):
        return table
    if len(set(hours.values())) < 24 or 0 < len(flags) < 24:
        lack = f"flags for {len(flags)} of its 24 hours" if len(hours) == 24 else ""
        cause = lack or f"{len(hours)} of the day's 24 columns"
        raise InputError(f"{table.name} has {cause}. Mend its header.")
    if list(hours.values()) == [*range(1, 24), 0]:
        hours[list(hours)[-1]] = 24
    count = len(table.lines)
    size_limits.check_shape(table.name, 24 * count, len(others) + 3)
    days, places = np.divmod(np.arange(24 * count), 24)

    def down(names: list[str]) -> Column:
        return Column.join(table[name] for name in names).take(places * count + days)

    numbers = list(hours.values())
    hour = Column.of(list(map(str, numbers)), places) if table.separator else None
    added = {"hour": hour or Column(pd.Series(np.tile(numbers, count))), "value": down(list(hours))}
    added |= {"flag": down(flags)} if flags else {}
    stacked = replace(table, columns={name: table[name] for name in others}).take(days)
    kept = {f"input_{n}" if n in added else n: column for n, column in stacked.columns.items()}
    units = {"value": table.parts[0].units.get(next(iter(hours)), "")}
    return replace(stacked, columns=kept | added, parts=(replace(table.parts[0], units=units),))


def _runs_smoothly(table: Table, names: list[str]) -> bool:
    """Whether neighbouring columns are more alike than distant ones, as hours are."""
    cells = pd.DataFrame({name: table[name].to_series()[:100] for name in names})
    values = cells.apply(pd.to_numeric, errors="coerce").astype(float)
    near, far = (values.diff(lag, axis="columns").abs().mean(axis=None) for lag in (1, 6))
    return bool(near < 0.75 * far)


def _merge_stages(table: Table) -> Table:
    """A reading that stands in one of `validated` and `provisional` becomes one of `value`."""
    stages = [name for name in table.columns if is_stage_of_validation(name)]
    if len(stages) < 2 or any(bare(name) in words.VALUE for name in table.columns):
        return table
    is_given = np.array([table[name].where(bool) for name in stages])
    if is_given.sum(axis=0).max() > 1:
        return table
    rows = is_given.argmax(axis=0) * len(table.lines) + np.arange(len(table.lines))
    value = Column.join(table[name] for name in stages).take(rows)
    return replace(table, columns=table.columns | {"value": value})
