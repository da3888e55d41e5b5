"""A table's columns of values, each with the columns that say more of it."""

from collections.abc import Mapping, Sequence

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.names import bare, words_of
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.files.cells.labels import read_keys
from aqdr_tasks.files.cells.numbers import Numerals, read_numbers
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Fact, Keys, ValueColumn
from aqdr_tasks.files.formats import Format, find_all
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import flags, roles, words
from aqdr_tasks.files.infer.series import find_derived, names_nothing


def find_values(
    table: Table,
    given: list[str],
    free: list[str],
    keys: Keys,
    is_daily: bool,
    hints: Hints,
    known: Format,
) -> tuple[dict[str, Floats], Fact[Numerals]]:
    """The numbers of each: of the `given` columns, or else of those `free` ones that are series."""
    names = list(dict.fromkeys(given)) or _candidates(table, free, keys, is_daily, known)
    if not names:
        raise InputError(f"{table.name} has no column of numbers. {table.list_columns()}")
    numerals = roles.infer_numerals(table, names, hints, known)
    values = {name: read_numbers(table, name, numerals.value) for name in names}
    if given or len(names) == 1:
        return values, numerals
    key = read_keys(table, keys)[0]
    kept = {n: own for n, own in values.items() if not roles.is_identifying(n, own, key, names)}
    return kept or values, numerals


def is_tidy(names: Sequence[str], keys: Keys, hints: Hints) -> bool:
    is_named = bare(names[0]) in words.VALUE or bool(hints.value_column)
    return (len(names) == 1 and is_named) or names_nothing(names, keys, hints)


def annotate_values(
    table: Table,
    values: Mapping[str, Floats],
    of_flags: list[str],
    of_units: list[str],
    marks: Mapping[str, Mapping[str, str]],
    hints: Hints,
    known: Format,
) -> tuple[ValueColumn, ...]:
    owned: dict[str, list[str]] = {name: [] for name in values}
    for about in dict.fromkeys(of_units + of_flags):
        for name in flags.owners(table, about, list(values)):
            owned[name].append(about)

    def annotated(name: str) -> ValueColumn:
        own_flags = [about for about in owned[name] if about in of_flags]
        own_marks = marks.get(name) or marks.get("", {})
        status = own_marks.get("status")
        ours = status if "lower" in own_marks else None
        rules = hints.valid, known.invalid_flag
        invalid = flags.find_invalid(table, own_flags, values[name], *rules, ours)
        estimated = flags.find_estimated(table, name, [*own_flags, status] if status else own_flags)
        # Its own column of units goes before a shared one, a full one before an empty one, and
        # the last, which a fill may have added, before the first.
        units = (about for about in owned[name][::-1] if about in of_units)
        unit = max(units, key=lambda one: (name in one, bool(table[one].sample)), default=None)
        return ValueColumn(name, invalid, estimated, own_marks, unit)

    return tuple(map(annotated, values))


def _candidates(
    table: Table, free: list[str], keys: Keys, is_daily: bool, known: Format
) -> list[str]:
    free = [name for name in free if name not in keys.columns]
    names = [name for name in find_all(table, known.series) if name in free]
    names = names or [name for name in free if roles.may_be_series(table, name)]
    derived = find_derived(names, is_daily)
    names = [name for name in names if name not in derived]
    exact = [name for name in names if bare(name) in words.VALUE]
    if keys.variable.value:  # then a column that is named for values is the only one
        loose = [name for name in names if words.mentions(name, words.VALUE)]
        loose = [name for name in loose if "raw" in words_of(name)] or loose
        if len(loose) > 1 and not exact:
            cause = f"has values in {' and '.join(loose[:5])}. Choose with --value-column."
            raise InputError(f"{table.name} {cause}")
        return (exact or loose)[:1] or names
    return [name for name in names if not (exact and flags.is_stage_of_validation(name))]
