"""Fill the gaps of a person's own hourly table, from any network."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from aqdr_tasks.model.cells import DOUBTFUL, REJECTED, Unfilled
from aqdr_tasks.model.errors import InputError
from aqdr_tasks.model.methods import Method
from aqdr_tasks.model.panel import Estimates, Mask, Panel
from aqdr_tasks.model.settings import Settings, load_settings
from aqdr_tasks.model.variables import Role
from aqdr_tasks.prepare.align import cp_weights
from aqdr_tasks.recovery import recover
from aqdr_tasks.recovery.limits import Gaps, survey_gaps
from aqdr_tasks.recovery.screening import screen
from aqdr_tasks.tables.filled import Filled, fill_in
from aqdr_tasks.tables.frames import from_frame, restore_labels
from aqdr_tasks.tables.marks import TIDY_MARKS, WIDE_MARKS
from aqdr_tasks.tables.network import build_panel
from aqdr_tasks.tables.reading import read_file
from aqdr_tasks.tables.records import Hints, Records, read_records
from aqdr_tasks.tables.table import Table
from aqdr_tasks.tables.writing import check_destination, is_text_file, write_table

log = logging.getLogger(__name__)


def fill(
    frame: pd.DataFrame,
    method: str = "auto",
    *,
    stations: pd.DataFrame | str | PathLike[str] | None = None,
    limits: bool = True,
    use_weather: bool | None = None,
    time_column: str | None = None,
    station_column: str | None = None,
    columns: Sequence[str] = (),
    day_first: bool | None = None,
    timezone: str | None = None,
    decimal: str | None = None,
    missing: Sequence[str | float] = (),
    flag_column: str | None = None,
    valid: Sequence[str | float] = (),
) -> pd.DataFrame:
    """Return a copy of an hourly table, tidy or wide, with its gaps filled and marked.

    Times come from a column or from the index, and absent hours are added. A tidy table gains
    `status`, `lower`, `upper`, `method`, `gap_hours` and `reason`. In a wide one, each series `X`
    gains `X_status`, `X_lower`, `X_upper` and `X_reason`.

    `stations` has the columns `station`, `lat` and `lon`. `limits=False` also fills long outages.
    The other arguments are the options of `aqdr fill`. Raises `InputError`, a `ValueError`, for a
    table that cannot be read or could be read in two ways.
    """
    if method not in tuple(Method):
        raise InputError(f"{method!r} is not a method. Choose from {', '.join(Method)}.")
    settings = load_settings(method=method, use_weather=use_weather)
    hints = Hints(
        time_column,
        station_column,
        _texts(columns),
        day_first,
        timezone,
        decimal,
        _texts(missing),
        flag_column,
        _texts(valid),
    )
    places = None
    if isinstance(stations, pd.DataFrame):
        places = from_frame("The stations table", stations)
    elif stations is not None:
        places = read_file(Path(stations))
    records = read_records(from_frame("The table", frame), hints)
    filled = _fill_gaps(*weighted_panel(records, places), settings, limits)
    return restore_labels(fill_in(records, filled, as_text=False), frame)


def fill_file(
    settings: Settings,
    source: Path,
    output: Path,
    hints: Hints,
    stations: Path | None,
    limits: bool,
) -> None:
    check_destination(output)
    for given in filter(None, (source, stations)):
        if output.exists() and given.exists() and output.samefile(given):
            raise InputError(f"{output} is an input, and would be overwritten. Choose another.")
    records, panel, is_invalid = read_panel(source, hints, stations)
    table = records.table
    marks = len(TIDY_MARKS) if records.is_tidy else len(WIDE_MARKS) * len(records.columns)
    check_destination(output, len(table.frame), table.frame.shape[1] - len(records.marks) + marks)

    filled = _fill_gaps(panel, is_invalid, settings, limits)
    as_text = table.separator is not None and is_text_file(output)
    # A file keeps its separator, unless it was tabs and is to become a .csv.
    separator = table.separator if source.suffix.lower() == output.suffix.lower() else None
    write_table(fill_in(records, filled, as_text), output, separator or ",")
    log.info("Wrote %s.", output)


def read_panel(source: Path, hints: Hints, stations: Path | None) -> tuple[Records, Panel, Mask]:
    places = None if stations is None else read_file(stations)
    records = read_records(read_file(source), hints)
    return records, *weighted_panel(records, places)


def weighted_panel(records: Records, stations: Table | None) -> tuple[Panel, Mask]:
    """A table's panel, with Cp on the weather sites whose positions are known."""
    panel, is_invalid = build_panel(records, stations)
    log.info("Read %s hours of %d series.", f"{len(panel.values):,}", len(panel.series))
    used = {*records.times.columns, *records.key_columns, *records.columns, *records.marks}
    if others := [column for column in records.table.frame if column not in used]:
        log.info("Not taken for series: %s.", ", ".join(others))

    is_placed = ~np.isnan(panel.positions).any(axis=1)
    is_site = is_placed & ~panel.is_target
    monitors = np.unique(panel.positions[is_placed & panel.is_target], axis=0)
    weights = panel.weights.copy()
    if is_site.any() and len(monitors) > 1:  # Cp is infinite at the only monitor's own site
        weights[is_site] = cp_weights(panel.positions[is_site], monitors)
    return replace(panel, weights=weights), is_invalid


def _texts(given: object) -> list[str]:
    return [str(one) for one in np.atleast_1d(np.array(given, object))]


def _fill_gaps(panel: Panel, is_invalid: Mask, settings: Settings, limits: bool) -> Filled:
    screened = screen(panel, is_invalid)
    _report_flags(screened.flags)
    measured, panel = screened.measured, replace(panel, values=screened.trusted)
    is_measured = ~np.isnan(measured)
    gaps = _survey(is_measured, panel, settings, limits)
    wanted = ~is_measured & (gaps.unfilled == 0)
    estimates = _recover_in_turn(panel, settings, wanted)
    for note in estimates.notes:
        log.warning("%s", note)
    is_unsupported = wanted & np.isnan(estimates.value)
    unfilled = np.where(is_unsupported, np.int8(Unfilled.NO_SUPPORT), gaps.unfilled)
    _report(~is_measured, unfilled)
    return Filled(screened.reported, measured, screened.flags, estimates, gaps.hours, unfilled)


def _survey(is_measured: Mask, panel: Panel, settings: Settings, limits: bool) -> Gaps:
    is_target = panel.is_target

    def survey(columns: Mask) -> Gaps:
        return survey_gaps(
            is_measured[:, columns],
            ~np.isnan(panel.values[:, columns]),
            max_days=settings.max_days_unmeasured if limits else None,
            max_silence_hours=settings.max_network_silence_hours if limits else None,
        )

    gaps = survey(np.ones_like(is_target))
    if limits and is_target.any() and not is_target.all():
        # Weather that carries on does not break the silence of the monitors.
        gaps.unfilled[:, is_target] = survey(is_target).unfilled
    return gaps


def _recover_in_turn(panel: Panel, settings: Settings, wanted: Mask) -> Estimates:
    """Recover the targets as the pipeline does, then the weather with the roles exchanged."""
    usable = ~np.isnan(panel.values).all(axis=0) & ~panel.has_role(Role.DIRECTION)
    exchanged = replace(panel, is_target=~panel.is_target, weights=np.ones_like(panel.weights))
    # Blending would double the time of a fill for the weather's sake, with no gain on Beijing's.
    is_aside = settings.method is Method.AUTO and panel.is_target.any()
    turns = (
        (panel, usable & (panel.is_target | settings.use_weather), settings.method),
        (exchanged, usable, Method.STATESPACE if is_aside else settings.method),
    )
    band = np.full((3, *wanted.shape), np.nan)
    used = np.full(wanted.shape, -1, np.int8)
    names: list[str] = []
    notes: tuple[str, ...] = ()
    for cast, is_shown, method in turns:
        is_filled = cast.is_target & is_shown
        if not wanted[:, is_filled].any():
            continue
        part = recover(cast.columns(is_shown), method, wanted=wanted[:, is_shown])
        names += [name for name in part.method_names if name not in names]
        places = np.array([*map(names.index, part.method_names), -1], np.int8)
        own = is_filled[is_shown]
        band[:, :, is_filled] = [part.value[:, own], part.lower[:, own], part.upper[:, own]]
        used[:, is_filled] = places[part.method[:, own]]
        notes += part.notes
    value, lower, upper = band
    return Estimates(value, lower, upper, used, tuple(names), notes)


def _report_flags(flags: np.ndarray) -> None:
    for verb, kinds in (("Set aside", REJECTED), ("Kept, but did not learn from,", DOUBTFUL)):
        counts = {flag.name: np.count_nonzero(flags & flag.value) for flag in kinds}
        if found := [f"{count:,} {str(name).lower()}" for name, count in counts.items() if count]:
            log.info("%s these readings: %s.", verb, ", ".join(found))


def _report(is_gap: Mask, unfilled: np.ndarray) -> None:
    left = {reason: np.count_nonzero(unfilled == reason.value) for reason in Unfilled}
    gaps = np.count_nonzero(is_gap)
    log.info("Filled %s of %s empty cells.", f"{gaps - sum(left.values()):,}", f"{gaps:,}")
    for reason, count in left.items():
        if count:
            remedy = "" if reason is Unfilled.NO_SUPPORT else " --no-limits lifts this limit."
            log.info("Left %s empty: %s.%s", f"{count:,}", reason.name.lower(), remedy)
