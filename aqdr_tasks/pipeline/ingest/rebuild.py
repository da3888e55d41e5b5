"""Make the observations again from the raw store, after a parser fix or damage."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import DamagedError, InputError
from aqdr_tasks.core.panel import Mask
from aqdr_tasks.hongkong.observed import ObservedMonth, Ranks
from aqdr_tasks.hongkong.readings import RANKS_PER_ISSUE, RANKS_PER_ORIGIN, join_readings
from aqdr_tasks.pipeline.ingest.intake import finish_intake, parse_leniently
from aqdr_tasks.pipeline.publish.publisher import Published, publish
from aqdr_tasks.store import Store, open_store
from aqdr_tasks.store.blobs import retry_on_conflict
from aqdr_tasks.store.folder import Folder
from aqdr_tasks.store.observations import MonthKey, Observations

log = logging.getLogger(__name__)

_READINGS_PER_MERGE = 2_000_000  # about a month of the live feeds


def rebuild(settings: Settings, prune: bool = False) -> Published:
    """Parse every raw document into fresh sheets, swap them in, and publish what changed.

    A stored reading that no raw document accounts for stays, unless `prune`: the observations
    may hold its only copy. Other runs can carry on meanwhile.
    """
    store = open_store(settings)
    if not (store.has_data or store.raw.shelved() or store.raw.waiting()):
        raise InputError(f"{store.location} holds nothing to rebuild from.")
    with TemporaryDirectory(prefix="aqdr-rebuild-") as scratch:
        _Rebuilder(store, Observations(Folder(Path(scratch))), prune).swap_in()
    finish_intake(settings)
    store.month_ledger.revise(lambda months: {month: {} for month in months})
    return publish(settings)


class _Rebuilder:
    def __init__(self, store: Store, fresh: Observations, prune: bool) -> None:
        self._prune = prune
        self._store = store
        self._fresh = fresh
        self._parsed: dict[str, str] = {}

    @retry_on_conflict
    def swap_in(self) -> None:
        # A document is in the inbox before it is in a sheet, and on a shelf before it leaves the
        # inbox. Looking in this order therefore finds all that the noted versions were made from.
        versions = self._store.observations.versions()
        self._parse_new(self._store.raw.waiting())
        self._parse_new(self._store.raw.shelved())
        for key in versions.keys() | self._fresh.versions().keys():
            self._replace(key, versions.get(key))

    def _parse_new(self, files: dict[str, str]) -> None:
        new = [key for key, version in files.items() if self._parsed.get(key) != version]
        batch: list[NDArray[np.void]] = []
        faulty = 0
        for done, key in enumerate(new, 1):
            for document in self._store.raw.read(key):
                if not self._store.has_data:
                    self._store.claim(simulated=document.is_simulated)
                parsed = parse_leniently(document)
                batch.append(parsed.readings)
                faulty += bool(parsed.problems)
            if done == len(new) or sum(map(len, batch)) > _READINGS_PER_MERGE:
                self._fresh.merge(join_readings(batch))
                batch = []
                log.info("Parsed %d of %d raw files", done, len(new))
        if faulty:
            log.warning("%d raw documents cannot be read, in whole or in part.", faulty)
        self._parsed |= files

    def _replace(self, key: MonthKey, expected: str | None) -> None:
        sheet, _ = self._fresh.read(*key)
        try:
            stored, _ = self._store.observations.read(*key)
        except DamagedError:
            log.info("Replacing the damaged sheet of %s for %s", key[0].name, key[1])
        else:
            if not self._prune:
                sheet = _keep_unaccounted(sheet, stored)
            if sheet.equals(stored):
                return
        self._store.observations.write(sheet, expected)


def _keep_unaccounted(fresh: ObservedMonth, stored: ObservedMonth) -> ObservedMonth:
    def is_unaccounted(ranks: Ranks, stored_ranks: Ranks) -> Mask:
        origin, issue = np.divmod(ranks, RANKS_PER_ORIGIN)
        stored_origin, stored_issue = np.divmod(stored_ranks, RANKS_PER_ORIGIN)
        # A mended parser may find a blank in the very document that gave a number.
        is_reread = (ranks > 0) & (issue // RANKS_PER_ISSUE == stored_issue // RANKS_PER_ISSUE)
        return (stored_origin > origin) & ~is_reread

    sheet = fresh.overlaid(stored, is_unaccounted)
    if not sheet.equals(fresh):
        log.warning(
            "Kept %s of %s that no raw document accounts for. `--prune` removes them.",
            stored.kind.name,
            stored.month,
        )
    return sheet
