"""Hourly exports of EPIC, EPD's archive of validated data, as downloaded or saved again."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from aqdr_tasks.core.codes import has_code_shape
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.panel import SECONDS_PER_HOUR
from aqdr_tasks.files.apply.records import Records, read_records
from aqdr_tasks.files.cells.column import first_row
from aqdr_tasks.files.cells.table import Table
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import describe, words
from aqdr_tasks.files.infer.dates import AmbiguousDatesError
from aqdr_tasks.hongkong.documents import Document
from aqdr_tasks.hongkong.readings import Parsed
from aqdr_tasks.hongkong.sources.own_tables import to_readings
from aqdr_tasks.hongkong.stations import find_pollutant

CO_UNIT = 10  # µg/m³; note 1 of every export
CO_MOST = 250  # in those tens; the median of any Hong Kong station is well below it
_DOWNLOAD_HOURLY = "Download the hourly data instead."
_WRITE_ISO = "Import the file as it was downloaded, or write its dates as 2024-01-31."


def is_epic(table: Table) -> bool:
    """Whether a table is laid out as any of EPIC's exports, hourly or not."""
    if table.find("Month 01"):
        return True
    if not table.find("date", "日期") or table.find(*words.VARIABLE):
        return False
    if _has_remarks(table) or table.find("FSP", "RSP", "監測站", "监测站"):
        return True
    # Anyone's table may have a date, an hour and a station, but EPIC writes them all in capitals.
    if not {"DATE", "HOUR", "STATION"} <= {*table.columns} or table.find("PM2.5", "PM10"):
        return False
    return all(name.isupper() for name in table["STATION"].texts)


def parse_epic(table: Table, document: Document) -> Parsed:
    if table.find("Month 01"):
        raise InputError(f"{table.name} is an EPIC monthly export. {_DOWNLOAD_HOURLY}")
    hour = table.find("hour", "小時", "小时")
    if hour is None:
        raise InputError(
            f"{table.name} has no HOUR column, like an EPIC daily export. {_DOWNLOAD_HOURLY}"
        )
    if table.find("station", "監測站", "监测站") is None:
        raise InputError(f"{table.name} has no STATION column. {table.list_columns()}")
    if table.find("PM2.5", "PM10") and not _has_remarks(table):
        raise InputError(
            f"{table.name} has EPIC's DATE and HOUR but not its FSP and RSP, so its units and "
            "hours are in doubt. Give it a single column 'time' instead, and CO in µg/m³."
        )
    columns = [column for column in table.columns if find_pollutant(column)]
    if not columns:
        raise InputError(f"{table.name} has none of the six pollutants. {table.list_columns()}")

    codes, hours = table[hour].codes, table[hour].texts
    for place, text in enumerate(hours):
        if re.fullmatch(r"0+([:.]0+)*", text):
            raise table.fault(first_row(codes == place), "EPIC's hours run from 1 to 24, not 0.")
    # A spreadsheet drops the zero of hour 01, and may also have turned the dates round.
    records = _read_dated(table, columns, is_as_downloaded=not any(len(h) == 1 for h in hours))
    is_co = np.array([find_pollutant(column) == "CO" for column in columns])
    carbon_monoxide = records.values[:, is_co][~np.isnan(records.values[:, is_co])]
    carbon_monoxide = carbon_monoxide[~has_code_shape(carbon_monoxide)]
    if not _has_remarks(table) and len(carbon_monoxide) and np.median(carbon_monoxide) > CO_MOST:
        raise InputError(
            f"{table.name} is laid out as an EPIC export, but its CO seems to be in µg/m³ and not "
            "in EPIC's tens. Give it a single column 'time' instead of DATE and HOUR."
        )
    return to_readings(records, document, np.where(is_co, CO_UNIT, 1))


def _has_remarks(table: Table) -> bool:
    return re.search("All Pollutant unit|一氧化碳.*微克", table.title) is not None


def _read_dated(table: Table, columns: list[str], is_as_downloaded: bool) -> Records:
    """EPIC writes the day first. An export is a run of days, which shows if that was changed."""
    date = table.find("date", "日期") or ""
    hints = Hints(time_column=date, columns=columns, step_seconds=SECONDS_PER_HOUR)
    try:
        records, is_ambiguous = read_records(table, describe(table, hints)), False
    except AmbiguousDatesError:
        records, is_ambiguous = (
            read_records(table, describe(table, replace(hints, day_first=True))),
            True,
        )
    if not is_ambiguous and table.separator:
        return records

    starts = records.times.start + (np.unique(records.times.index) - 1).astype("m8[h]")
    days = pd.DatetimeIndex(np.unique(starts.astype("M8[D]")))
    turned = pd.to_datetime(days.strftime("%Y-%d-%m"), format="%Y-%m-%d", errors="coerce")
    if not turned.hasnans and turned.max() - turned.min() < days[-1] - days[0]:
        raise InputError(
            f"{table.name} jumps from {days[0]:%d %B} to {days[1]:%d %B}: its days and months "
            f"seem to have been swapped. {_WRITE_ISO}"
        )
    if is_ambiguous and len(days) == 1 and not is_as_downloaded:
        raise table.fault(
            0, f"the date could be {days[0]:%d %B} or {turned[0]:%d %B}. {_WRITE_ISO}"
        )
    return records
