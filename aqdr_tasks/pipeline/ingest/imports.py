"""Take in people's files."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.files.cells.sources import read_bytes
from aqdr_tasks.hongkong.clock import wall_clock
from aqdr_tasks.hongkong.documents import Document, Source
from aqdr_tasks.hongkong.readings import UNDATED
from aqdr_tasks.hongkong.sources.bundles import is_bundle
from aqdr_tasks.hongkong.sources.parsing import parse_document
from aqdr_tasks.hongkong.sources.uploads import is_simulated
from aqdr_tasks.pipeline.ingest import intake
from aqdr_tasks.pipeline.publish.publisher import Published, publish
from aqdr_tasks.store import Store, open_store

log = logging.getLogger(__name__)

_MILLISECOND = np.timedelta64(1, "ms")
# The table reader also advises options that only the commands for a person's own table have.
_OWN_OPTIONS = "valid|validated|flag-column|hour-start|issued|data-dir|prune"
_FOREIGN_OPTION = re.compile(rf" --(?!({_OWN_OPTIONS})\b)[a-z]")


def import_files(
    settings: Settings,
    paths: Sequence[Path],
    now: datetime,
    *,
    validated: bool = False,
    hour_start: bool = False,
    issued: datetime | None = None,
    flag_column: str | None = None,
    valid: Sequence[str] = (),
) -> Published:
    """Take in every good file and publish the days affected, and then name any bad one.

    Where two tables of the same standing differ, the one `issued` later wins. By default that is
    when the file was last saved or, for bytes that were imported before, what it was then.
    """
    store = open_store(settings)
    failures: list[str] = []
    for path in paths:
        try:
            body = read_bytes(path)
            saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
            document = Document(
                Source.IMPORT,
                path.name,
                body,
                received=wall_clock(now),
                is_simulated=is_simulated(path.name, body),
                validated=validated,
                hour_start=hour_start,
                issued=max(UNDATED, min(wall_clock(issued or saved, "ms"), wall_clock(now, "ms"))),
                flag_column=flag_column,
                valid=tuple(valid),
            )
            _take_in(store, document, is_dated=issued is not None)
        except InputError as error:
            failures += map(_without_foreign_advice, str(error).splitlines())
    if len(failures) < len(paths) or store.has_data:
        intake.finish_intake(settings)
        published = publish(settings)
    if failures:
        good = len(paths) - len(failures)
        rest = [f"The other {good} of {len(paths)} files are published."] if good else []
        raise InputError("\n".join(failures + rest))
    return published


def _without_foreign_advice(message: str) -> str:
    cause, *advice = re.split(r"(?<=\.) (?=[A-Z])", message)
    kept = [sentence for sentence in advice if not _FOREIGN_OPTION.search(sentence)]
    return " ".join([cause, *kept] + ["Correct the file."] * (kept != advice))


def _take_in(store: Store, document: Document, is_dated: bool) -> None:
    copies = store.raw.earlier_imports(document)
    for place, earlier in copies.items():
        if earlier.hour_start != document.hour_start:
            raise InputError(
                f"{document.name} was imported {'with' if earlier.hour_start else 'without'} "
                f"--hour-start. If that was wrong, delete {place} and run `aqdr rebuild --prune` "
                "first."
            )
    if copies and not is_dated:  # a fresh copy of an old file must not undo its correction
        last = max(copies.values(), key=lambda earlier: earlier.issued)
        is_same = (last.flag_column, last.valid) == (document.flag_column, document.valid)
        document = replace(document, issued=last.issued if is_same else last.issued + _MILLISECOND)
    parsed = parse_document(document)
    remarks = intake.remarks(document.name, parsed)
    # The archive's bundles hold a broken member now and then, which nobody can mend.
    is_faulty = bool(parsed.problems) and not is_bundle(document.body)
    if is_faulty or not len(parsed.readings):
        raise InputError("\n".join(remarks or [f"{document.name} holds no readings."]))
    intake.receive(store, document)
    replaced = intake.absorb(store, [(document, parsed)])
    for remark in remarks:
        log.warning("%s", remark)
    count = len(parsed.readings)
    log.info("%s: %s readings; replaced %s.", document.name, f"{count:,}", f"{replaced:,}")
