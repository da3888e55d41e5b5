"""Tables that were laid out for the eye, made into one row for each time."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files import headings, size_limits
from aqdr_tasks.files.formats.description import Format
from aqdr_tasks.files.table import Table

_HOUR_HEADING = re.compile(r"(h|hr|hour)?[ _]?(\d\d?)(:00(:00)?|\.0)?", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<![\d:+-])(?!0?0:00)\d\d?:\d\d")


def reshape(table: Table, known: Format) -> Table:
    clock = table.find(*headings.CLOCK)
    if clock is None:
        return _unstack_hours(table, known)
    if known.summary_hour:
        is_summary = table.matches(clock, known.summary_hour)
        table = table.take(np.flatnonzero(~is_summary))
    return _carry_dates_down(table)


def _carry_dates_down(table: Table) -> Table:
    """Only where each date is given once. Elsewhere an empty one is a mistake."""
    column = table.find("date", "日期")
    if (
        column is None
        or len(table.frame) < 2
        or not pd.isna(_blanked(table.frame[column][:3])).any()
    ):
        return table
    dates = _blanked(table.frame[column])
    if (dates == dates.shift()).any():
        return table
    return replace(table, frame=table.frame.assign(**{column: dates.ffill()}))


def _blanked(cells: pd.Series) -> pd.Series:
    return cells.mask(cells.astype("str").str.strip() == "")


def _unstack_hours(table: Table, known: Format) -> Table:
    """A day to a row becomes the columns `hour` and `value`, and `flag` if each hour has one."""
    hours = {c: int(m[2]) for c in table.frame if (m := _HOUR_HEADING.fullmatch(c))}
    if sorted(hours.values()) not in (list(range(24)), list(range(1, 25))):
        if known.name and len(hours) > 12:
            raise InputError(
                f"{table.name} has {len(hours)} of the day's 24 columns. Mend its header."
            )
        return table
    flags = [flag for hour in hours.values() if (flag := table.find(f"V{hour:02}"))]
    if 0 < len(flags) < 24:
        raise InputError(
            f"{table.name} has flags for {len(flags)} of its 24 hours. Mend its header."
        )
    others = table.frame.drop(columns=[*hours, *flags])
    # The headings 1 to 24 may as well be stations, and are so wherever a row has a time of day.
    is_doubtful = not known.name and {*hours} == {*map(str, range(1, 25))}
    if is_doubtful or any(_TIME_OF_DAY.search(str(c)) for c in others[:50].to_numpy().flat):
        return table
    size_limits.check_shape(table.name, 24 * len(others), others.shape[1] + 3)
    rows = np.repeat(np.arange(len(others)), 24)

    def down(columns: list[str]) -> pd.Series:
        cells = pd.concat([table.frame[column] for column in columns], ignore_index=True)
        return cells.take(rows + np.tile(np.arange(24) * len(others), len(others)))

    added = {"hour": np.tile(list(hours.values()), len(others)), "value": down(list(hours)).array}
    added |= {"flag": down(flags).array} if flags else {}
    stacked = replace(table, frame=others).take(rows)
    return replace(stacked, frame=pd.concat([stacked.frame, pd.DataFrame(added)], axis="columns"))
