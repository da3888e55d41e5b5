"""Hong Kong's Air Quality Objectives, as pollutant:period:µg/m³:exceedances allowed.

A year is judged by the set in force at its end. The 10-minute SO2 and lead objectives cannot be
computed from hourly data. The sets of 2014 and 2022 are from EPD's own page; that of 11 April 2025
rests on one third-party copy, though each changed limit equals a WHO level.
"""

from aqdr_tasks.statistics.standards import parse_limits

_UNCHANGED = "NO2:1h:200:18 NO2:year:40 O3:8h:160:9 CO:1h:30000 CO:8h:10000"
_SETS = {
    range(2014, 2022): "SO2:24h:125:3 PM10:24h:100:9 PM10:year:50 PM2.5:24h:75:9 PM2.5:year:35",
    range(2022, 2025): "SO2:24h:50:3 PM10:24h:100:9 PM10:year:50 PM2.5:24h:50:35 PM2.5:year:25",
    range(2025, 10_000): (
        "SO2:24h:40:3 PM10:24h:75:9 PM10:year:30 PM2.5:24h:37.5:18 PM2.5:year:15 "
        "NO2:24h:120:9 O3:peak:100 CO:24h:4000"
    ),
}
OBJECTIVES = tuple(
    limit
    for years, own in _SETS.items()
    for limit in parse_limits("hk", f"{_UNCHANGED} {own}", years)
)
