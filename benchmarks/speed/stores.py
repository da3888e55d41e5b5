"""Data directories of the simulated full network, made without going through documents."""

from datetime import date
from pathlib import Path

import numpy as np

from aqdr_tasks.config.settings import load_settings
from aqdr_tasks.hongkong.clock import MONTH, moment_of, months_spanning
from aqdr_tasks.hongkong.observed import POLLUTANT, WEATHER
from aqdr_tasks.hongkong.readings import Origin, make_readings
from aqdr_tasks.simulator import Network
from aqdr_tasks.store import open_store

SEED = 271


def stock(folder: Path, first: date, stop: np.datetime64) -> None:
    """Store the observations from `first` up to the minute `stop`, and publish nothing."""
    store = open_store(load_settings(data_dir=str(folder)))
    store.claim(simulated=True)
    for month in months_spanning(np.datetime64(first), stop):
        last = moment_of(month + MONTH - np.timedelta64(1, "D")).date()
        network = Network(max(first, moment_of(month).date()), last, SEED)
        for kind, feed, values in (
            (POLLUTANT, "epd", network.pollutants()),
            (WEATHER, "wind", network.weather()),
        ):
            ends = network.stamps(feed)
            slots, series = np.nonzero((ends <= stop)[:, None] & ~np.isnan(values).all(axis=0))
            store.observations.merge(
                make_readings(series + kind.offset, ends[slots], values[slots, series], Origin.FEED)
            )
