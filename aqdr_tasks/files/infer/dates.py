"""The one format of a column's dates. Where the order of day and month is open, ask."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import datetime

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.cells.spellings import day_formats, read_moment
from aqdr_tasks.files.cells.stamps import COUNTS, TYPED, TimeColumns, refuse_time, split_stamps
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.description import Fact, inferred, stated
from aqdr_tasks.files.formats import Format
from aqdr_tasks.files.hints import Hints

_ORDERS = {True: "dmy", False: "mdy", None: ""}  # by whether the day comes first


class AmbiguousDatesError(InputError):
    """Every date fits both day first and month first."""


def infer_date_format(table: Table, way: TimeColumns, hints: Hints, known: Format) -> Fact[str]:
    column, is_split = table[way.date[0]], len(way.date) > 1
    if column.is_dated:
        return stated(TYPED, "by the column's type")
    if hints.date_format:
        return stated(_as_strptime(hints.date_format))
    if not is_split and (count := kind_of_count(next(iter(column.sample), ""))):
        return inferred(count, "from the size of the numbers")

    stamps, pieces = split_stamps(table, way.date)
    texts = pieces["day"].texts

    def refuse(place: int, cause: str) -> InputError:
        return refuse_time(table, way.date, pieces["day"].codes[stamps.codes] == place, cause)

    spelled = Counter(tuple(day_formats(text).items()) for text in pieces["day"].sample)
    formats = dict(max(spelled, key=lambda one: (bool(one), spelled[one]), default=()))
    if not formats:
        raise refuse(0, "is not a date in a known spelling. Give --date-format, like %d/%m/%Y.")
    year_first = formats.get("ymd", "")
    if year_first.startswith("%Y") and read_moment(texts[0], year_first):
        return stated(year_first, "by the dates")
    if (order := _ORDERS[hints.day_first]) in formats:
        return stated(formats[order])
    if (order := "ymd" if is_split else _order_in(way.date[0])) in formats:
        return stated(formats[order], "in the heading")
    # Dates with points, and those of some agencies, have a usual order.
    usual = _ORDERS[known.day_first] or ("dmy" if "." in texts[0] else "")
    return _best_fit(texts, formats, usual, refuse)


def kind_of_count(text: str) -> str:
    """The name among `COUNTS` of a number that may be a time, or ""."""
    number = float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else 0
    return next((name for name, (low, high, *_) in COUNTS.items() if low <= number < high), "")


def _best_fit(
    texts: list[str], formats: dict[str, str], usual: str, refuse: Callable[[int, str], InputError]
) -> Fact[str]:
    """The format that the most dates fit, unless another would do as well."""
    days = {order: [read_moment(text, form) for text in texts] for order, form in formats.items()}
    misfits = {order: read.count(None) for order, read in days.items()}
    spans = {order: _span(read) for order, read in days.items()}
    best, *rivals = sorted(days, key=lambda order: (misfits[order], order == "ymd", order))
    # A year of two digits comes last, unless that scatters days that otherwise lie together.
    if "ymd" in rivals:
        rivals.remove("ymd")
        nearest = min([best, *rivals], key=lambda order: (misfits[order], spans[order]))
        if not misfits["ymd"] and spans[nearest] > max(20 * len(texts), 300) > spans["ymd"]:
            both = f"{formats['ymd']} or {formats[nearest]}"
            raise refuse(0, f"may start or end with its year. Give --date-format {both}.")
    for rival in rivals if best != "ymd" else ():
        is_tighter = spans[best] > max(spans[rival], 31) and len(texts) > 2
        if (misfits[best], misfits[rival]) == (0, 1) and is_tighter:
            cause = "has day and month in another order than the other dates seem to. Correct it."
            raise refuse(days[rival].index(None), cause)
        if misfits[rival] or days[rival] == days[best]:
            continue
        if usual and spans[usual] == min(spans[best], spans[rival]):
            return inferred(formats[usual], "from the usual order in such files")
        place = next(n for n, day in enumerate(days[best]) if day != days[rival][n])
        cause = f"could be {days[best][place]:%d %B} or {days[rival][place]:%d %B}."
        raise AmbiguousDatesError(str(refuse(place, f"{cause} Give --day-first or --month-first.")))
    return inferred(formats[best], "from the dates")


def _order_in(heading: str) -> str:
    """As in `Date (dd/mm/yyyy)`, or in its German or Spanish letters."""
    match = re.search(r"([yaj]{2,4}|dd|tt|mm)\W?(mm|dd)\W?([yaj]{2,4}|dd)", heading.lower())
    letters = "".join(part[0] for part in match.groups()) if match else ""
    return letters.translate(str.maketrans("ajt", "yyd"))


def _as_strptime(form: str) -> str:
    """`DD/MM/YYYY` will do for `%d/%m/%Y`."""
    codes = {"YYYY": "%Y", "YY": "%y", "MM": "%m", "DD": "%d"}
    if "%" not in form and form not in COUNTS:
        form = re.sub("|".join(codes), lambda match: codes[match[0]], form.upper().split()[0])
    if "%y" not in form.lower() and form not in COUNTS:
        raise InputError(f"The date format {form!r} has no year. Give one like %d/%m/%Y.")
    return form


def _span(days: list[datetime | None]) -> int:
    read = [day for day in days if day]
    return (max(read) - min(read)).days if read else 0
