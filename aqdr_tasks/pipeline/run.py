"""One hourly cycle."""

import logging
from datetime import datetime

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import AqdrError
from aqdr_tasks.hongkong.clock import hong_kong_day
from aqdr_tasks.hongkong.feeds import EPD
from aqdr_tasks.pipeline.ingest.capture import FeedOutcome, FeedState, capture
from aqdr_tasks.pipeline.ingest.intake import finish_intake
from aqdr_tasks.pipeline.ingest.repair import repair_holes
from aqdr_tasks.pipeline.publish.publisher import Published, publish
from aqdr_tasks.pipeline.status import is_stale

log = logging.getLogger(__name__)


def run(settings: Settings, now: datetime) -> Published:
    """Capture, repair, recover and publish. Whatever fails, what did arrive is published."""
    try:
        outcomes = capture(settings, now)
        finish_intake(settings)
        repair_holes(settings, now)
        _judge(outcomes, settings, now)
    except AqdrError:
        publish(settings)
        raise
    today = hong_kong_day(now)
    return publish(settings, redo=(today, today))


def _judge(outcomes: list[FeedOutcome], settings: Settings, now: datetime) -> None:
    """Only EPD's failure fails the run."""
    by_feed = {outcome.feed: outcome for outcome in outcomes}
    epd = by_feed.pop(EPD.name)
    if down := [feed for feed, outcome in by_feed.items() if outcome.state is not FeedState.OK]:
        log.warning("Going on without the newest HKO weather (%s).", ", ".join(down))
    if epd.state is not FeedState.OK:
        raise AqdrError(
            f"The EPD feed is {epd.state}. {epd.detail}\n"
            "Published data is intact, and any run in the next 23 hours recovers this hour."
        )
    if epd.newest is None or is_stale(epd.newest, now, settings):
        log.warning("The EPD feed is stale: its newest number is of %s.", epd.newest or "no hour")
