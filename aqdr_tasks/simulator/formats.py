"""Numbers written as EPD and HKO write them, odd spellings included."""

from collections.abc import Callable
from email.utils import format_datetime

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.panel import Floats
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.hongkong.clock import moment_of
from aqdr_tasks.hongkong.stations import EPD_STATIONS, HKO_STATIONS, POLLUTANTS

Texts = NDArray[np.object_]

MARK = SIMULATED_MARK.decode()
_HEADINGS = {
    "temperature": "Air Temperature(degree Celsius)",
    "pressure": "Mean Sea Level Pressure(hPa)",
    "humidity": "Relative Humidity(percent)",
    "wind": "10-Minute Mean Wind Direction(Compass points),10-Minute Mean Speed(km/hour),"
    "10-Minute Maximum Gust(km/hour)",
}
_COMPASS = ("North", "Northeast", "East", "Southeast", "South", "Southwest", "West", "Northwest")


def epd_records(hours: NDArray[np.datetime64], values: Floats) -> Texts:
    """One XML element for each hour and station; none for a station that has yet to open."""
    stamps = np.array([_rfc_2822(hour + 1) for hour in hours], object)[:, None]
    names = np.array([station.name for station in EPD_STATIONS], object)
    records = "<PollutantConcentration><StationName>" + names + "</StationName>"
    records = records + ("<DateTime>" + stamps + "</DateTime>")
    for tag in ("NO2", "O3", "SO2", "CO", "PM10", "PM2.5"):
        numbers = _spell(values[..., POLLUTANTS.index(tag)], _epd_number, "-")
        records += f"<{tag}>" + numbers + f"</{tag}>"
    opened = np.array([station.opened or "NaT" for station in EPD_STATIONS], "M8[h]")
    return np.where(hours[:, None] < opened, "", records + "</PollutantConcentration>")


def epd_document(stamp: np.datetime64, records: Texts) -> bytes:
    return (
        '<?xml version="1.0" encoding="UTF-8"?>\n<AQHI24HrPollutantConcentration>'
        "<title>Environmental Protection Department - AQHI</title>"
        f"<link>http://www.aqhi.gov.hk</link><description>{MARK}</description>"
        "<language>en-us</language><copyright>None</copyright><webMaster>None</webMaster>"
        f"<lastBuildDate>{_rfc_2822(stamp + np.timedelta64(30, 'm'))}</lastBuildDate>"
        f"{''.join(records.T.ravel())}</AQHI24HrPollutantConcentration>"
    ).encode()


def hko_rows(feed: str, weather: dict[str, Floats]) -> Texts:
    """For each step and each station in the feed, its line without the leading stamp."""
    listed = np.array([feed in station.feeds for station in HKO_STATIONS])
    names = np.array([f",{station.name}," for station in HKO_STATIONS], object)[listed]
    if feed != "wind":
        layout = "{:.0f}\n" if feed == "humidity" else "{:.1f}\n"
        return names + _spell(weather[feed][:, listed], layout.format, "N/A\n")
    speed, gust, point = (weather[name][:, listed] for name in ("speed", "gust", "point"))
    gusts = _spell(gust, "{:.0f}".format, "N/A")
    directions = np.where(speed == 1, "Variable", _spell(point, lambda p: _COMPASS[int(p)], "N/A"))
    blowing = directions + _spell(speed, ",{:.0f},".format, ",N/A,") + gusts + "\n"
    return names + np.where(speed == 0, "Calm,Calm," + gusts + ",\n", blowing)


def hko_document(feed: str, stamp: np.datetime64, rows: Texts) -> bytes:
    digits = f"{stamp.item():%Y%m%d%H%M}"
    heading = f"Date time,Automatic Weather Station,{_HEADINGS[feed]}\n"
    return digits.join([heading, *rows]).encode()


def _epd_number(value: float) -> str:
    return f"{value:,.1f}".removeprefix("0")  # 1,350.3 and .7


def _rfc_2822(time: np.datetime64) -> str:
    return format_datetime(moment_of(time))


def _spell(values: Floats, spelling: Callable[[float], str], blank: str) -> Texts:
    distinct, places = np.unique(values, return_inverse=True)
    texts = [blank if np.isnan(value) else spelling(value) for value in distinct]
    return np.array(texts, object)[places]
