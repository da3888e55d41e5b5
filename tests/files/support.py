"""Read a table from its bytes, or from a file."""

from pathlib import Path

import numpy as np
import pandas as pd

from aqdr_tasks.files.apply.records import read_records
from aqdr_tasks.files.cells.sources import read_body
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.infer import describe
from aqdr_tasks.files.infer.joining import join_files
from aqdr_tasks.files.network import read_network
from tests.files.agency_samples import lines


def records_of(body, **hints):
    table = join_files([read_body("in.csv", body.encode() if isinstance(body, str) else body)])
    return read_records(table, describe(table, Hints(**hints)))


def save(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding)
    return name


def read(source, **hints):
    return read_network(source, Hints(**hints))


def accepted(network):
    values = np.where(network.is_invalid, np.nan, network.panel.values)
    return pd.DataFrame(values, network.panel.times, pd.Index(network.panel.series))


def series_of(source, **hints):
    """Each one's station, variable and unit."""
    facts = read(source, **hints).records.facts
    return [(one.station, one.label, one.unit and one.unit.value) for one in facts]


def table(header, row, name="in.csv"):
    return save(name, lines(header, lambda time, value, _: row(time, value)))


def first_start(source, **hints):
    return pd.Timestamp(read(source, **hints).local_times[0, 0])
