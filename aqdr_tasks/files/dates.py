"""A column's dates, all read in one format. Where the order of day and month is open, ask."""

from collections.abc import Callable, Sequence

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.spellings import DAY_FIRST, MONTH_FIRST, UNAMBIGUOUS, DayReading

Fault = Callable[[int, str], InputError]  # the error for a text's place and a cause
_WRITE_ISO = "Write dates as 2024-01-31"


class AmbiguousDatesError(InputError):
    """Every date fits both day first and month first."""


def read_days(texts: Sequence[str], day_first: bool | None, fault: Fault) -> DayReading:
    """Read distinct texts. No day of the result is None."""
    reading = DayReading.best(texts, UNAMBIGUOUS)
    if not reading.misfits:
        return reading
    orders = {True: [DAY_FIRST], False: [MONTH_FIRST], None: [DAY_FIRST, MONTH_FIRST]}[day_first]
    readings = [reading, *(DayReading.best(texts, formats) for formats in orders)]
    best, rival = sorted(readings, key=lambda reading: reading.misfits)[:2]

    if best.misfits:
        like = next((text for text, day in zip(texts, best.days, strict=True) if day), None)
        cause = f"is not a date like {like!r}" if like else "is not a date in a known spelling"
        raise fault(best.days.index(None), f"{cause}. Correct it or remove the row.")
    if not rival.misfits and rival.days != best.days:
        place = next(p for p, day in enumerate(best.days) if day != rival.days[p])
        cause = (
            f"could be {best.days[place]:%d %B} or {rival.days[place]:%d %B}. "
            f"{_WRITE_ISO} or, to fill them, give --day-first or --month-first."
        )
        raise AmbiguousDatesError(str(fault(place, cause)))
    if rival.misfits == 1 and len(texts) > 2 and _span(best) > max(_span(rival), 31):
        cause = "has day and month in another order than the other dates seem to. Correct it."
        raise fault(rival.days.index(None), cause)
    if "%y" in best.format and _span(best) > max(20 * len(texts), 300):
        raise fault(0, f"may start or end with its year. {_WRITE_ISO}.")
    return best


def _span(reading: DayReading) -> int:
    days = [day for day in reading.days if day]
    return (max(days) - min(days)).days
