"""Documents into the store: keep the bytes, parse them, merge the readings, shelve the bytes."""

import logging
from dataclasses import replace

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.hongkong.clock import day_of
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.readings import Parsed, join_readings
from aqdr_tasks.hongkong.sources.parsing import parse_document
from aqdr_tasks.store import Store, open_store

log = logging.getLogger(__name__)

_PROBLEMS_SHOWN = 5


def receive(store: Store, document: Document) -> None:
    store.claim(simulated=document.is_simulated)
    store.raw.receive(document)


def parse_leniently(document: Document) -> Parsed:
    """A document that cannot be read at all gives no readings, and one problem."""
    try:
        parsed = parse_document(document)
    except InputError as error:
        return Parsed(join_readings([]), problems=(str(error),))
    except Exception as error:
        # Our own bug must not stop other documents. `aqdr rebuild` replays this once it is mended.
        problem = f"{document.name} broke its parser: {error!r}."
        return Parsed(join_readings([]), problems=(problem,), broke_parser=True)
    if len(parsed.readings) or parsed.problems:
        return parsed
    return replace(parsed, problems=(f"{document.name} holds no reading from a known station.",))


def absorb(store: Store, received: list[tuple[Document, Parsed]]) -> int:
    """Merge and shelve documents that are in the inbox, and count the numbers that they replaced.

    Safe to repeat, and to race.
    """
    counts = store.observations.merge(join_readings([parsed.readings for _, parsed in received]))
    if disputed := counts["disputed"]:
        log.warning(
            "%d readings differ from another of the same standing; the larger is kept.", disputed
        )
    for document, parsed in received:
        if parsed.broke_parser and document.source is not Source.LIVE:  # a feed has its own alert
            store.raw.set_aside(document, parsed.problems[0])
    store.raw.shelve((document, _newest(document, parsed)) for document, parsed in received)
    return counts["replaced"]


def finish_intake(settings: Settings) -> None:
    """Take in whatever a run that failed or was killed left in the inbox."""
    store = open_store(settings)
    for key in store.raw.waiting():
        absorb(store, [(document, parse_leniently(document)) for document in store.raw.read(key)])


def remarks(name: str, parsed: Parsed) -> list[str]:
    """What a person should hear about a document."""
    said = list(parsed.problems[:_PROBLEMS_SHOWN])
    if (more := len(parsed.problems) - _PROBLEMS_SHOWN) > 0:
        said.append(f"{name}: {more:,} more problems.")
    if parsed.unknown_stations:
        stations = ", ".join(map(repr, unknown_stations(parsed)))
        said.append(f"{name}: unknown station {stations}, kept in the raw store only.")
    return said


def unknown_stations(parsed: Parsed) -> list[str]:
    """Few enough, and short enough, to show."""
    return [name[:60] for name in sorted(parsed.unknown_stations)[:20]]


def _newest(document: Document, parsed: Parsed) -> np.datetime64:
    return parsed.readings["end"].max() if len(parsed.readings) else day_of(document.received)
