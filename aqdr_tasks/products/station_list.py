"""The `stations` table."""

import pyarrow as pa

from aqdr_tasks.hongkong.stations import EPD_STATIONS
from aqdr_tasks.products.schemas import STATIONS


def stations_table() -> pa.Table:
    rows = [
        {
            "station": station.name,
            "name_zh": station.aliases[0],
            "type": "roadside" if station.is_roadside else "general",
            "lat": station.lat,
            "lon": station.lon,
            "pollutants": ",".join(station.pollutants),
            "opened": station.opened,
        }
        for station in EPD_STATIONS
    ]
    return pa.Table.from_pylist(rows, STATIONS)
