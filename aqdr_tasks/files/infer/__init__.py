"""A table to its `Description`. All guessing is here, by content first and by names second."""

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.moments import check_span, read_moments
from aqdr_tasks.files.cells.stamps import DAY, read_stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Description, inferred, stated
from aqdr_tasks.files.formats.catalogue import find_format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import flags, roles, titles
from aqdr_tasks.files.infer.file_names import label_parts
from aqdr_tasks.files.infer.keys import complete_keys, find_named_keys, is_lasting
from aqdr_tasks.files.infer.periods import check_periods, infer_period
from aqdr_tasks.files.infer.series import find_derived, name_series
from aqdr_tasks.files.infer.step import infer_step, read_step
from aqdr_tasks.files.infer.times import infer_clock
from aqdr_tasks.files.infer.units import with_units
from aqdr_tasks.files.infer.values import annotate_values, find_values, is_tidy


def describe(table: Table, hints: Hints) -> Description:
    """Each step takes the columns that it can explain, and leaves the rest to the next."""
    known, marks = find_format(table), flags.find_marks(table)
    clock = infer_clock(table, hints, known)
    check_periods(table, clock)
    check_span(table, clock)
    stamps = read_stamps(table, clock.columns.value)
    is_daily = not np.ptp(stamps.wall % DAY)

    given = [*map(table.require, hints.columns or filter(None, [hints.value_column]))]
    taken = {name for way in (clock.columns.value, *clock.others) for name in way.all}
    taken |= {name for found in marks.values() for name in found.values()}
    of_offsets = [clock.offset_column] if clock.offset_column else []
    taken |= {*of_offsets}
    free = [name for name in table.columns if name not in taken and name not in given]
    keys = find_named_keys(table, free, hints, known)
    free = [name for name in free if name not in keys.columns]
    of_units = [name for name in free if roles.is_of_units(table, name)]
    of_flags = flags.find_columns(table, free, hints)
    if clash := {*taken, *keys.columns, *of_flags}.intersection(given):
        raise InputError(f"{table.name}: {clash.pop()!r} labels the rows, and holds no series.")
    free = [name for name in free if name not in of_units + of_flags]
    keys = complete_keys(table, keys, stamps, free)

    values, numerals = find_values(table, given, free, keys, is_daily, hints, known)
    columns = annotate_values(table, values, of_flags, of_units, marks, hints, known)
    keys = label_parts(table, keys, list(values), stamps, hints)
    key, labels = read_keys(table, keys)
    series = name_series(table, keys, values, hints, known)
    series = with_units(table, keys, columns, values, series, hints, known)
    derived = find_derived([variable for _, variable, _ in labels], is_daily)
    is_derived = np.repeat([variable in derived for _, variable, _ in labels], len(values))

    if seconds := read_step(hints.average) if hints.average else hints.step_seconds:
        step = stated(seconds)
    else:
        step = infer_step(table, read_moments(table, clock, keys), key)
    labelling = [*keys.columns, *of_offsets, *(name for name in of_units if name not in of_flags)]
    taken |= {*values, *of_flags, *labelling}
    unused = tuple(name for name in table.columns if name not in taken)
    return Description(
        format=known.name,
        clock=clock,
        step=step,
        is_averaged=bool(hints.average),
        are_ends=infer_period(table, clock, hints, known),
        keys=keys,
        values=stated(columns) if given else inferred(columns, "from the cells"),
        is_tidy=is_tidy(list(values), keys, hints),
        numerals=numerals,
        codes=titles.codes_in(table),
        series=tuple(None if drop else one for one, drop in zip(series, is_derived, strict=True)),
        derived=tuple(sorted(derived)),
        unused=unused,
        lasting=(*labelling, *(name for name in unused if is_lasting(table, name, key, known))),
    )
