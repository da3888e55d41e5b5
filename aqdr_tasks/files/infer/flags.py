"""The columns that mark readings as invalid or as estimates, known by their values and names."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import STATUSES
from aqdr_tasks.core.flags import FLAG_NAMES
from aqdr_tasks.core.names import bare, plain, word_set, words_of
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.core.vocabulary import parse_label, read_unit
from aqdr_tasks.files.cells.column import first_row
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import TIDY_MARKS
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import words

MOST_FLAGS = 30
ESTIMATED = word_set("imputed estimated estimate filled interpolated")
_STAGES = word_set(
    """validated verified ratified provisional preliminary unverified notverified unvalidated
    notvalidated provisionallyverified assupplied validados preliminares validée vorläufig
    geprüft"""
)
_VALID = {*_STAGES, *ESTIMATED} | word_set(
    """valid v va ok good pass passed normal measured observed raw sample active valide válido
    válida validado gültig 正常 有效 정상 na nan none null"""
)
# In a column of flags these set a reading aside, and in one of numbers they stand for none.
INVALID = word_set(
    """invalid notvalid invalidated invld bad fail failed failure error err rejected void suspect
    calibration calib cal zero span purge audit maintenance maint fault down offline off missing
    nodata samp pwrfail offscan rs232 invalide nonvalide inválido noválido nonvalido ungültig
    Ausfall Kalibrierung Wartung Störung calibración mantenimiento 无效 無效 欠測 점검중"""
)
_YES = {*word_set("true yes y t 1 ja oui sí sim tak ano evet да")}
_NO = {*word_set("false no n f 0 nein nee nej nei non não nie ne hayır нет")}
# What the codes mean under a heading: the valid ones, and the invalid ones.
_CODES = {
    "invalid|exclu": (_NO, _YES),
    # With the EEA's
    "vali|g[uiy]ltig|g[ye]ldig|wazn|platn|gecerli|достовер|有効": (
        _YES | {"2", "3", "4"},
        _NO | {"-1", "-99"},
    ),
    # AirNow's. From 3 to 8 are estimated, suspect, insufficient and missing; 9 is invalid.
    "qccode": ({"0", "1", "2"}, set("3456789")),
}


def is_stage_of_validation(heading: str) -> bool:
    return not _STAGES.isdisjoint(words_of(heading)) and not parse_label(heading).variable


def find_columns(table: Table, free: list[str], hints: Hints) -> list[str]:
    if hints.flag_column:
        return [table.require(hints.flag_column)]
    found = [name for name in free if _is_of_flags(table, name)]
    if hints.valid and not found:
        raise InputError(f"{table.name}: --valid needs a column of flags. Give --flag-column.")
    return found


def _is_of_flags(table: Table, name: str) -> bool:
    column = table[name]
    if words.mentions(name, words.FLAG) and not parse_label(name).is_index:
        return len(column.sample) <= MOST_FLAGS and not is_stage_of_validation(name)
    flags = {_fold(text) for text in column.sample}
    if column.is_numeric or not 0 < len(flags) <= MOST_FLAGS or any(map(_is_figure, flags)):
        return False
    # A dead monitor's column may hold nothing but `NoData` or `Down`.
    is_all_bad = column.where(lambda text: _fold(text) in INVALID).mean() > 0.9
    if is_all_bad or parse_label(name).is_bare:
        return False
    are_letters = len(flags) > 1 and all(re.fullmatch("[a-z]", flag) for flag in flags)
    is_lopsided = are_letters and np.bincount(column.codes).max() > 0.75 * len(column.codes)
    return (
        is_lopsided
        or {"v", "n"} <= flags
        or bool(flags & (INVALID | ESTIMATED) - {"missing", "nodata"})
    )


def owners(table: Table, name: str, values: Sequence[str]) -> Sequence[str]:
    """The columns of values that a column of flags or of units speaks for."""
    about = words.ANNOTATION | {"code", "name", "input", "data", "is", "of", "value"}

    def stem(heading: str) -> str:
        return plain(" ".join(word for word in words_of(heading) if word not in about))

    if not (own := stem(name)):
        return values
    if named := [one for one in values if own == stem(one) or own == stem(bare(one))]:
        return named
    others = (n for n in table.columns if n != name and not words.mentions(n, words.ANNOTATION))
    if own in map(stem, others):
        return []  # it speaks for a column that is not among them
    if within := [one for one in values if {*words_of(one)} < {*words_of(name)}]:  # NO2 in F_NO2
        return [max(within, key=len)]
    return [] if parse_label(name).variable else values


def find_invalid(
    table: Table,
    names: Sequence[str],
    values: Floats,
    valid: Sequence[str],
    pattern: str,
    status: str | None,
) -> dict[str, frozenset[str]]:
    """For each column of flags, those that set a reading aside.

    Given the `valid` flags, all others but a blank do. Otherwise a format's `pattern`, the title's
    legend and the common conventions decide. A flag outside them is an error, unless another
    column settles what it means, as the `status` of an earlier fill does.
    """
    if not names:
        return {}
    has_number = ~np.isnan(values) & ~has_code_shape(values)
    found, doubts, is_invalid = {}, [], np.zeros(len(has_number), bool)
    for name in names:
        column = table[name]
        flags = [_fold(text) for text in column.texts]
        if valid:
            good = {"", *map(_fold, valid)}
            bad = set(flags) - good
        elif pattern:
            bad = {flag for flag in flags if re.fullmatch(pattern, flag)}
            good = set(flags) - bad
        else:
            kept = np.unique(column.codes[table[status].matches("measured")]) if status else ()
            good, bad = _meanings(table, name, flags, {flags[code] for code in kept})
        found[name] = frozenset(text for text in column.texts if _fold(text) in bad)
        is_invalid |= column.where(found[name].__contains__)
        used = {flags[code] for code in np.unique(column.codes[has_number])}
        if len(used) > 1 and (unknown := used - good - bad):  # one flag on all singles none out
            doubts.append((name, used, np.isin(flags, list(unknown))[column.codes] & has_number))
    for name, used, is_unknown in doubts:
        if len(doubts) == len(found) or not is_invalid.any():
            (text,) = table[name].at([row := first_row(is_unknown)])
            listed = ", ".join(repr(flag[:20]) for flag in sorted(used - {""})[:10])
            raise table.fault(
                row,
                f"cannot tell whether {text[:40]!r} in {name} marks a valid reading. Give "
                f"--flag-column {name!r}, and --valid for each flag that does, of {listed}.",
            )
    return {name: flags for name, flags in found.items() if flags}


def find_estimated(
    table: Table, value: str, flag_columns: Iterable[str]
) -> dict[str, frozenset[str]]:
    """For each column that says so, the texts that mark a column of values as estimated."""
    tests = dict.fromkeys(flag_columns, ESTIMATED)
    if mark := table.find(f"{value}_imputed", "imputed", "is_imputed", "uses_estimates"):
        tests[mark] = frozenset(_YES)
    return {
        name: frozenset(t for t in table[name].texts if _fold(t) in said)
        for name, said in tests.items()
    }


def find_marks(table: Table) -> dict[str, dict[str, str]]:
    """The columns that `fill` or an export added. A person's own `status` or `method` is not.

    Returns, for each column of values ("" for a whole row), the column that holds each mark.
    """

    def said(name: str) -> set[str]:
        return {word for text in table[name].texts for word in text.casefold().split(",")} - {""}

    marks = {}
    for status in (name for name in table.columns if bare(name).endswith("status")):
        if not set() < said(status) <= {*STATUSES}:
            continue
        prefix = status[: status.casefold().rfind("status")]
        owner = table.find(prefix[:-1], prefix) if bare(prefix) else ""
        if owner is None and "imputed" in said(status):
            raise InputError(
                f"{table.name} marks estimates in {status}, but has no column of that name "
                "without '_status'. Rename it to match its values, or remove it."
            )
        found = {mark: name for mark in TIDY_MARKS if (name := table.find(prefix + mark))}
        if "flags" not in found or not said(found["flags"]) <= {*FLAG_NAMES}:
            found = {mark: found[mark] for mark in found.keys() - {"reported", "flags"}}
        is_ours = {"lower", "upper"} <= found.keys()
        marks[prefix if owner is None else owner] = (found if is_ours else {}) | {"status": status}
    return marks


def _meanings(
    table: Table, name: str, flags: list[str], kept: set[str]
) -> tuple[set[str], set[str]]:
    """The flags that are known to be valid, and those that are known not to be."""
    codes = (codes for heading, codes in _CODES.items() if re.search(heading, bare(name)))
    good_codes, bad_codes = next(codes, (set(), set()))
    good, bad = {"", *_VALID, *good_codes, *kept}, {*INVALID, *bad_codes}
    if "v" in flags:
        bad |= {"n", "i"} - kept
    if "va" in flags:  # valido, and non applicabile
        bad |= {"na"} - kept
    # A legend reads like "V = Verified  N = Not Verified".
    for code, meaning in re.findall(r"(\w\*?) ?= ?(.*?)(?=\W+\w\*? ?=|[\[;,.\n]|$)", table.title):
        if plain(meaning) in _VALID:
            good, bad = good | {_fold(code)}, bad - {_fold(code)}
        elif plain(meaning) in INVALID:
            bad.add(_fold(code))
    return good - bad, bad


def _is_figure(flag: str) -> bool:
    return flag.lstrip("-")[:1].isdigit()


def _fold(flag: str) -> str:
    """Without a unit, as UK-AIR writes one after it."""
    first, _, rest = flag.partition(" ")
    flag = first if len(first) < 3 and read_unit(rest) else flag
    return "-" * bool(re.match(r"-\d", flag)) + plain(flag)
