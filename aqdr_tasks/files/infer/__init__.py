"""A table to its `Description`. All guessing is here, by content first and by names second."""

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.core.vocabulary import parse_label
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.moments import check_span, read_moments
from aqdr_tasks.files.cells.numbers import read_numbers
from aqdr_tasks.files.cells.stamps import DAY, read_stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Description, Keys, ValueColumn, inferred, stated
from aqdr_tasks.files.formats import Format, find_all
from aqdr_tasks.files.formats.catalogue import find_format
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import flags, roles, titles, words
from aqdr_tasks.files.infer.file_names import label_parts
from aqdr_tasks.files.infer.keys import complete_keys, find_named_keys, is_constant
from aqdr_tasks.files.infer.periods import check_periods, infer_period
from aqdr_tasks.files.infer.series import find_derived, name_series
from aqdr_tasks.files.infer.step import infer_step, read_step
from aqdr_tasks.files.infer.times import infer_clock
from aqdr_tasks.files.infer.units import with_units


def describe(table: Table, hints: Hints) -> Description:
    """Each step takes the columns that it can explain, and leaves the rest to the next."""
    known, marks = find_format(table), flags.find_marks(table)
    clock = infer_clock(table, hints, known)
    check_periods(table, clock)
    stamps = read_stamps(table, clock.columns.value)
    check_span(table, clock)
    given = [*map(table.require, hints.columns or filter(None, [hints.value_column]))]
    taken = {name for way in (clock.columns.value, *clock.others) for name in way.all}
    taken |= {name for found in marks.values() for name in found.values()}

    free = [name for name in table.columns if name not in taken and name not in given]
    keys = find_named_keys(table, free, hints, known)
    free = [name for name in free if name not in keys.columns]
    of_units = [name for name in free if roles.is_of_units(table, name)]
    of_flags = [name for name in free if flags.is_of_flags(table, name)]
    of_flags = [table.require(hints.flag_column)] if hints.flag_column else of_flags
    if clash := {*taken, *keys.columns, *of_flags}.intersection(given):
        raise InputError(f"{table.name}: {clash.pop()!r} labels the rows, and holds no series.")
    free = [name for name in free if name not in of_units + of_flags]
    # Distinct stamps can spell one time, as 24:00 and 00:00 do.
    instants = stamps.wall if stamps.offset is None else stamps.wall - stamps.offset
    time = np.unique(instants, return_inverse=True)[1].astype(np.int32)[stamps.codes]
    keys = complete_keys(table, keys, time, free)

    names = list(dict.fromkeys(given)) or _find_values(table, free, keys, known)
    is_daily = not np.ptp(stamps.wall % DAY)
    derived = set() if given else find_derived(names, is_daily)
    names = [name for name in names if name not in derived]
    names = names if given else _without_asides(names, keys)
    numerals = roles.infer_numerals(table, names, hints, known)
    values = {name: read_numbers(table, name, numerals.value) for name in names}
    key = read_keys(table, keys)[0]
    if not given and len(names) > 1:
        kept = {n: v for n, v in values.items() if not roles.is_identifying(n, v, key, names)}
        values = kept or values
    if not values:
        raise InputError(f"{table.name} has no column of numbers. {table.list_columns()}")
    keys = label_parts(table, keys, list(values), stamps, hints)
    key, labels = read_keys(table, keys)

    if hints.valid and not of_flags:
        raise InputError(f"{table.name}: --valid needs a column of flags. Give --flag-column.")
    columns = _value_columns(table, values, of_flags, of_units, marks, hints, known)
    first = next(iter(values))
    is_named = bare(first) in words.VALUE or bool(hints.value_column)
    is_tidy = len(values) == 1 and is_named
    adds_nothing = len(values) == 1 and _is_only_values(first, keys, is_named)
    series = name_series(table, keys, values, adds_nothing, hints, known)
    series = with_units(table, keys, columns, values, series, hints, known)
    derived |= find_derived([variable for _, variable, _ in labels], is_daily)
    is_derived = np.repeat([variable in derived for _, variable, _ in labels], len(values))

    average = read_step(hints.average) if hints.average else None
    if average or hints.step_seconds:
        step = stated(average or hints.step_seconds or 0)
    else:
        step = infer_step(table, read_moments(table, clock, keys), key)
    taken |= {*values, *of_flags}
    others = [name for name in table.columns if name not in taken]
    labelling = {*keys.columns, *of_units}
    lasting = [name for name in others if name in labelling or _is_lasting(table, name, key, known)]
    return Description(
        known.name,
        clock,
        step,
        bool(average),
        infer_period(table, clock, hints, known),
        keys,
        stated(columns) if given else inferred(columns, "from the cells"),
        is_tidy or (adds_nothing and bool(keys.variable.value)),
        numerals,
        titles.codes_in(table),
        tuple(None if dropped else one for one, dropped in zip(series, is_derived, strict=True)),
        tuple(sorted(derived)),
        tuple(name for name in others if name not in labelling),
        tuple(lasting),
    )


def _find_values(table: Table, free: list[str], keys: Keys, known: Format) -> list[str]:
    free = [name for name in free if name not in keys.columns]
    own = [name for name in find_all(table, known.series) if name in free]
    return own or [name for name in free if roles.may_be_series(table, name)]


def _without_asides(names: list[str], keys: Keys) -> list[str]:
    """Where a column gives the variable, one that is named for values is the only one."""
    exact = [name for name in names if bare(name) in words.VALUE]
    loose = [name for name in names if words.mentions(name, words.VALUE)]
    if keys.variable.value:
        return (exact or loose)[:1] or names
    return [name for name in names if not (exact and flags.is_stage_of_validation(name))]


def _is_only_values(name: str, keys: Keys, is_named: bool) -> bool:
    """Whether the heading of the only column of values names neither a station nor a variable."""
    if keys.variable.value:
        return is_named or bool(keys.station.value) or words.mentions(name, words.VALUE)
    return is_named and not parse_label(name).variable


def _value_columns(
    table: Table,
    values: dict[str, Floats],
    of_flags: list[str],
    of_units: list[str],
    marks: dict[str, dict[str, str]],
    hints: Hints,
    known: Format,
) -> tuple[ValueColumn, ...]:
    owned: dict[str, list[str]] = {name: [] for name in values}
    for about in dict.fromkeys(of_units + of_flags):
        for name in flags.owners(table, about, list(values)):
            owned[name].append(about)
    columns = []
    for name, numbers in values.items():
        own_flags = [about for about in owned[name] if about in of_flags]
        own_marks = marks.get(name) or marks.get("", {})
        status = own_marks.get("status")
        ours = status if "lower" in own_marks else None
        invalid = flags.find_invalid(
            table, own_flags, numbers, hints.valid, known.invalid_flag, ours
        )
        estimated = flags.find_estimated(table, name, [*own_flags, status] if status else own_flags)
        # Its own column of units goes before a shared one, a full one before an empty one, and
        # the last, which a fill may have added, before the first.
        units = (about for about in owned[name][::-1] if about in of_units)
        unit = max(
            units, key=lambda about: (name in about, bool(table[about].sample)), default=None
        )
        columns.append(ValueColumn(name, invalid, estimated, own_marks, unit))
    return tuple(columns)


def _is_lasting(table: Table, name: str, key: np.ndarray, known: Format) -> bool:
    """Whether a column describes a row's series, so that an added row may repeat it."""
    if bare(name) in words.PLACE or words.station_rank(name):
        return True
    is_label = known.name or words.is_identifier(name) or not roles.holds_numbers(table, name)
    is_remark = words.mentions(name, words.ANNOTATION | {"note", "comment", "remarks"})
    return bool(is_label) and not is_remark and is_constant(table, name, key)
