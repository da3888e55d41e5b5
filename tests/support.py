"""What the pipeline's tests share: made-up documents, a file server, and reading results."""

import io
import threading
import zipfile
from contextlib import contextmanager, suppress
from datetime import datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.hongkong.clock import HKT
from aqdr_tasks.hongkong.stations import SERIES
from aqdr_tasks.simulator import Network, serve
from aqdr_tasks.store import open_store
from aqdr_tasks.store.published import TABLES

HOUR = timedelta(hours=1)
HKO_HEADERS = {
    "temperature": "Air Temperature(degree Celsius)",
    "pressure": "Mean Sea Level Pressure(hPa)",
    "humidity": "Relative Humidity(percent)",
    "wind": "10-Minute Mean Wind Direction(Compass points),10-Minute Mean Speed(km/hour),"
    "10-Minute Maximum Gust(km/hour)",
}


def hkt(text):
    return datetime.fromisoformat(text).replace(tzinfo=HKT)


def epd_xml(records, built=None):
    """From (station, end of hour, {pollutant: text})."""
    body = "".join(
        f"<PollutantConcentration><StationName>{station}</StationName>"
        f"<DateTime>{format_datetime(end)}</DateTime>"
        + "".join(f"<{name}>{text}</{name}>" for name, text in cells.items())
        + "</PollutantConcentration>"
        for station, end, cells in records
    )
    header = f"<lastBuildDate>{format_datetime(built)}</lastBuildDate>" if built else ""
    root = "AQHI24HrPollutantConcentration"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<{root}>{header}{body}</{root}>'.encode()


def made_up_no2(station, end):
    return round(40 + len(station) + 15 * np.sin(end.timestamp() / 3600 / 3.8), 1)


def epd_day(newest, changes=None, stations=("Central", "Mong Kok", "Tap Mun")):
    """24 hours of made-up NO2. `changes` maps (station, end) to other text."""
    return epd_xml(
        (station, end, {"NO2": (changes or {}).get((station, end), made_up_no2(station, end))})
        for station in stations
        for end in (newest - back * HOUR for back in range(23, -1, -1))
    )


def hko_csv(feed, *rows):
    header = f"Date time,Automatic Weather Station,{HKO_HEADERS[feed]}"
    return "".join(f"{line}\n" for line in (header, *rows)).encode()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, body in members.items():
            archive.writestr(name, body)
    return buffer.getvalue()


def by_name(parsed):
    """Readings as {(station, variable, end): value}, with None for a blank."""
    return {
        (*SERIES[series], end.isoformat(timespec="minutes")): None if np.isnan(value) else value
        for series, end, value, *_ in parsed.readings.tolist()
    }


def published(settings, table="hourly"):
    store = open_store(settings)
    months = store.published.months(table)
    parts = [store.published.read(table, month).to_pandas() for month in months]
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame()


def assert_same_tables(left, right):
    for table in TABLES:
        pd.testing.assert_frame_equal(
            published(left, table), published(right, table), check_exact=True, obj=table
        )


def row_at(rows, station, end, pollutant="NO2"):
    chosen = (rows.station == station) & (rows.pollutant == pollutant) & (rows.hour_end == end)
    (index,) = rows.index[chosen]
    return rows.loc[index]


def files_under(folder):
    """Each file's time and bytes, to show that nothing was touched."""
    paths = filter(Path.is_file, Path(folder).rglob("*"))
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in paths}


@contextmanager
def simulated(first, last, now, folder, method="linear"):
    with serve(Network(first, last), now) as server:
        yield server, load_settings(data_dir=str(folder), method=method, **server.settings)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        answer = self.server.files.get(self.path.partition("?")[0].lstrip("/"), 404)
        with suppress(ConnectionError):
            answer(self) if callable(answer) else self.reply(answer)

    def reply(self, answer, headers=()):
        """Send a status code, or a body."""
        status, body = (answer, b"") if isinstance(answer, int) else (200, answer)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def file_server(tls=None):
    """Serves `.files`: name to bytes, a status code, or a function of the handler."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.files, server.requests, server.closing = {}, [], threading.Event()
        server.origin = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
