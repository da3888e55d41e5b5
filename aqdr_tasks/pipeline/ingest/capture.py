"""Poll the five live feeds."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import UnreachableError
from aqdr_tasks.hongkong.clock import wall_clock
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.feeds import FEEDS, Feed
from aqdr_tasks.hongkong.readings import Parsed
from aqdr_tasks.hongkong.sources.http import Client
from aqdr_tasks.hongkong.sources.parsing import MAX_FEED_BYTES
from aqdr_tasks.pipeline.ingest import intake
from aqdr_tasks.store import Store, open_store

log = logging.getLogger(__name__)


class FeedState(StrEnum):
    OK = "ok"
    UNREACHABLE = "unreachable"
    MALFORMED = "malformed"


@dataclass(frozen=True)
class FeedOutcome:
    feed: str
    state: FeedState
    detail: str = ""  # why it failed or, if it is ok, what in it could not be read
    newest: str | None = None  # the Hong Kong time of its newest number
    unknown_stations: list[str] = field(default_factory=list)


def capture(settings: Settings, now: datetime) -> list[FeedOutcome]:
    """Fetch, keep and merge each feed. A feed that fails is an outcome, and stops no other."""
    store = open_store(settings)
    polled = wall_clock(now)
    with ThreadPoolExecutor(len(FEEDS)) as pool:
        answers = list(pool.map(lambda feed: _poll(feed, settings, polled), FEEDS))
    for answer in answers:
        if isinstance(answer, Document):
            intake.receive(store, answer)

    outcomes, received = [], []
    for feed, answer in zip(FEEDS, answers, strict=True):
        if isinstance(answer, UnreachableError):
            log.warning("%s", answer)
            outcomes.append(FeedOutcome(feed.name, FeedState.UNREACHABLE, str(answer)))
            continue
        parsed = intake.parse_leniently(answer)
        for remark in intake.remarks(answer.name, parsed):
            log.warning("%s", remark)
        received.append((answer, parsed))
        outcomes.append(_judge(feed, parsed))
    _note_outcomes(store, outcomes, str(polled))
    intake.absorb(store, received)
    return outcomes


def _poll(feed: Feed, settings: Settings, now: np.datetime64) -> Document | UnreachableError:
    try:
        with Client(settings) as client:
            reply = client.get(feed.address(settings), MAX_FEED_BYTES)
    except UnreachableError as error:
        return error
    return Document(Source.LIVE, feed.file_name, reply.body, now, reply.is_simulated)


def _judge(feed: Feed, parsed: Parsed) -> FeedOutcome:
    ends = parsed.readings["end"][~np.isnan(parsed.readings["value"])]
    return FeedOutcome(
        feed.name,
        FeedState.OK if len(parsed.readings) else FeedState.MALFORMED,
        detail=parsed.problems[0] if parsed.problems else "",
        newest=str(ends.max()) if len(ends) else None,
        unknown_stations=intake.unknown_stations(parsed),
    )


def _note_outcomes(store: Store, outcomes: list[FeedOutcome], polled: str) -> None:
    def revise(outcome: FeedOutcome, old: dict[str, Any]) -> dict[str, Any]:
        return asdict(outcome) | {
            "polled": polled,
            "first_polled": min(polled, old.get("first_polled", polled)),
            "newest": max(filter(None, [outcome.newest, old.get("newest")]), default=None),
        }

    store.feed_ledger.revise(
        lambda old: {one.feed: revise(one, old.get(one.feed, {})) for one in outcomes}
    )
