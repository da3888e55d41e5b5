"""Made-up cells and stores for the tests of what analysts read."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.filled import Estimates, Filled
from aqdr_tasks.core.panel import Panel
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.products.cells import Cells
from aqdr_tasks.products.monthly import pollutant_tables
from tests.support import hkt

NOW = hkt("2026-09-08T00:30")
HOUR_ENDS = pd.date_range("2026-08-25T01:00+08:00", "2026-09-08T00:00+08:00", freq="h")
LEVELS = {"PM2.5": 20, "PM10": 35, "NO2": 60, "O3": 50, "SO2": 8, "CO": 700}
STATIONS = {"Central": 2.0, "Sha Tin": 1.0, "Tap Mun": 0.5}
OUTAGE = pd.date_range("2026-09-05T07:00+08:00", periods=10, freq="h")  # of Central's NO2
SILENCE = pd.date_range("2026-08-28T01:00+08:00", periods=12, freq="h")  # of the whole network
HOSTILE = '=1+1</script><img src=x onerror="document.title=1">'


def tables_of(measured, estimated=None, month="2024-03", threshold=0.75, **fields):
    """Frames from Central's hourly values by pollutant, starting on the day before `month`.

    `fields` are other arrays of `Cells`, as one value an hour.
    """
    shape = (len(next(iter(measured.values()))), len(POLLUTANT_SERIES))

    def grid(by_pollutant, elsewhere=np.nan):
        values = np.full(shape, elsewhere)
        for pollutant, hourly in by_pollutant.items():
            values[:, POLLUTANT_SERIES.index(("Central", pollutant))] = hourly
        return values

    values, estimates = grid(measured), grid(estimated or {})
    method = np.where(np.isnan(estimates), -1, 1).astype(np.int8)
    arrays = {
        "reported": values,
        "validated": np.zeros(shape, bool),
        "causes": np.zeros(shape, np.int8),
        "flags": np.zeros(shape, np.uint16),
        "gap_hours": np.isnan(values).astype(np.int32),
        "unfilled": np.zeros(shape, np.int8),
        "settled": np.ones(shape, bool),
    }
    for name, hourly in fields.items():
        arrays[name] = np.broadcast_to(np.array(hourly, arrays[name].dtype), shape[::-1]).T
    filled = Filled(
        Panel.of(np.datetime64(month, "h") - np.timedelta64(24, "h"), POLLUTANT_SERIES, values),
        arrays["reported"],
        arrays["flags"],
        Estimates(estimates, estimates - 1, estimates + 2, method, ("svt", "linear")),
        arrays["gap_hours"],
        arrays["unfilled"],
    )
    in_operation = grid(dict.fromkeys(measured, True), False)
    cells = Cells(filled, in_operation, arrays["validated"], arrays["causes"], arrays["settled"])
    tables = pollutant_tables(cells, np.datetime64(month), threshold)
    return {name: table.to_pandas() for name, table in tables.items()}


def tidy(values, ends, station="Central", variable="NO2"):
    return pd.DataFrame({"time": ends, "station": station, "variable": variable, "value": values})


def fortnight():
    """Three stations and some weather, across the end of a month."""
    rng = np.random.default_rng(0)
    cycle = 1 + 0.4 * np.sin(np.arange(len(HOUR_ENDS)) * np.pi / 12)
    parts = []
    for station, scale in STATIONS.items():
        for pollutant, level in LEVELS.items():
            values = (scale * level * cycle + rng.uniform(0, 3, len(cycle))).round(1)
            values[HOUR_ENDS.isin(SILENCE)] = np.nan
            if (station, pollutant) == ("Central", "NO2"):
                values[HOUR_ENDS.isin(OUTAGE)] = np.nan
            if (station, pollutant) != ("Sha Tin", "CO"):
                parts.append(tidy(values, HOUR_ENDS, station, pollutant))
    weather = {"temperature": 28.0, "wind_u": -3.0, "wind_v": 0.0, "wind_speed": 3.5}
    parts += [tidy(value, HOUR_ENDS, "HKO KP", name) for name, value in weather.items()]
    return pd.concat(parts, ignore_index=True)


def make_store(folder, readings=None, *, simulated=False, method="linear"):
    """Import a tidy table into `folder`/data, and give the settings."""
    path = folder / "readings.csv"
    title = "aqdr simulated data\n" if simulated else ""
    path.write_text(title + (fortnight() if readings is None else readings).to_csv(index=False))
    settings = Settings(data_dir=str(folder / "data"), method=method)
    import_files(settings, [path], NOW)
    return settings


def rename_station(folder, old, new):
    """Only known stations are published, so an odd name has to be written into the files."""
    for path in folder.glob("data/published/*/*/data.parquet"):
        rows = pq.ParquetFile(path).read()
        names = pc.if_else(pc.equal(rows["station"], old), pa.scalar(new), rows["station"])
        pq.write_table(rows.set_column(0, rows.schema.field("station"), names), path)
