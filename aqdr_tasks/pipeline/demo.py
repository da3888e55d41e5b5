"""The real pipeline, over HTTP, against the feed simulator."""

import logging
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import pyarrow as pa

from aqdr_tasks import simulator
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.hongkong.clock import HKT, hong_kong_day, moment_of, wall_clock
from aqdr_tasks.pipeline.ingest.backfill import backfill
from aqdr_tasks.pipeline.run import run
from aqdr_tasks.pipeline.run_log import recorded
from aqdr_tasks.store import open_store

log = logging.getLogger(__name__)

HISTORY = timedelta(weeks=2)
LIVE_CYCLES = 2
_DAY, _HOUR = timedelta(days=1), timedelta(hours=1)


@dataclass(frozen=True)
class Showing:
    """What the `hourly` table holds."""

    first_hour: datetime
    last_hour: datetime
    statuses: dict[str, int]
    example: list[dict[str, Any]]  # one monitor's rows across a short gap


def run_demo(settings: Settings, now: datetime) -> None:
    """Backfill some weeks, then run the last few hourly cycles. A real store is refused.

    The simulator gives a day the same readings every time, so this can be repeated at any date.
    """
    open_store(settings).claim(simulated=True)
    now = moment_of(wall_clock(now))
    cycles = [now - back * _HOUR for back in reversed(range(LIVE_CYCLES))]
    today = hong_kong_day(cycles[0])
    network = simulator.Network(today - HISTORY, hong_kong_day(now) + _DAY)
    with recorded(settings, "demo", now), simulator.serve(network, cycles[0]) as server:
        log.info("Simulating the feeds at %s, with damaged files like the real ones", server.origin)
        settings = settings.model_copy(update=server.settings)
        # A backfill reads one day past its end, and the archive ends with yesterday.
        backfill(settings, network.first_day, today - 2 * _DAY, server.now)
        for server.now in cycles:
            log.info("Hourly cycle at %s HKT", f"{server.now:%H:%M}")
            run(settings, server.now)


def show(settings: Settings) -> Showing:
    published = open_store(settings).published
    months = published.months("hourly")
    rows = pa.concat_tables(published.read("hourly", month) for month in months).to_pandas()
    rows["hour_start"] = rows["hour_start"].dt.tz_convert(HKT)

    filled = rows[(rows["status"] == "imputed") & rows["gap_hours"].between(3, 5)]
    is_over = filled["hour_start"] < rows["hour_start"].max() - _DAY
    last = filled.loc[filled["hour_start"][is_over].idxmax()]
    since = last["hour_start"] - (int(last["gap_hours"]) + 1) * _HOUR
    example = rows[
        (rows["station"] == last["station"])
        & (rows["pollutant"] == last["pollutant"])
        & rows["hour_start"].between(since, last["hour_start"] + 2 * _HOUR)
    ]
    return Showing(
        first_hour=rows["hour_start"].min(),
        last_hour=rows["hour_start"].max(),
        statuses=rows["status"].value_counts().to_dict(),
        example=example.sort_values("hour_start").to_dict("records"),
    )
