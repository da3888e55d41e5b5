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
