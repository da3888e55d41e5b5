"""`aqdr status`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from datetime import datetime, timedelta
from typing import TYPE_CHECKING

from typer import Exit

from aqdr_tasks.cli.options import AsJson, At, DataDir, clock
from aqdr_tasks.cli.terminal import printable

if TYPE_CHECKING:
    from aqdr_tasks.pipeline.status import Status


def status(as_json: AsJson = False, at: At = None, data_dir: DataDir = None) -> None:
    """Freshness and completeness; exits 1 when someone should look."""
    from aqdr_tasks.config.settings import load_settings
    from aqdr_tasks.pipeline.status import check_status

    found = check_status(load_settings(data_dir=data_dir), clock(at))
    if as_json:
        fields = {"needs_attention": found.needs_attention, **asdict(found)}
        print(json.dumps(fields, indent=2, default=datetime.isoformat))
    else:
        print(printable("\n".join(_describe(found))))
    raise Exit(int(found.needs_attention))


def _describe(status: "Status") -> Iterator[str]:
    yield f"{status.data_dir}{' (SIMULATED data)' if status.is_simulated else ''}"
    if status.newest_hour is None:
        yield "Nothing is published."
    else:
        end = status.newest_hour + timedelta(hours=1)
        total = sum(status.last_day.values())
        counts = (f"{n:,} {name} ({n / total:.1%})" for name, n in status.last_day.items())
        yield f"Published up to  {_time(end)} HKT"
        yield f"Newest 24 hours  {', '.join(counts)}"
    if status.empty_hours:
        yield f"Empty everywhere {status.empty_hours} hours of the newest week"
    if status.stations_down:
        yield f"Stations down    {', '.join(status.stations_down)}"
    if months := status.outdated_months:
        yield (
            f"Older version    made {len(months)} of the months, {months[0]} to {months[-1]}. "
            "`aqdr rebuild` redoes them."
        )
    if status.feeds:
        yield f"\n{'Feed':<13}{'State':<13}{'Newest reading':<18}Last polled"
    for feed in status.feeds:
        yield f"{feed.feed:<13}{feed.state:<13}{_time(feed.newest):<18}{_time(feed.polled)}"
    yield "\nNeeds attention (see docs/runbook.md):" if status.alerts else "\nAll is well."
    for alert in status.alerts:
        yield f"  {alert.kind}, {alert.subject}: {alert.message}"


def _time(moment: datetime | None) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if moment else "none"
