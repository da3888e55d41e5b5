"""Usage: python -m benchmarks.speed [PART ...] [--years 10]. The peer needs `make bench-env`."""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.commands import time_commands, time_dags
from benchmarks.speed.history import publish_years, time_bundles, time_peer
from benchmarks.speed.hourly import time_hourly
from benchmarks.speed.processes import show
from benchmarks.speed.reading import time_reading

PARTS = ("reading", "bundles", "peer", "commands", "hourly", "dags")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; all by default")
parser.add_argument("--years", type=int, default=10, help="of the long history")
arguments = parser.parse_args()
parts = set(arguments.parts or PARTS)
if unknown := parts - set(PARTS):
    parser.error(f"there is no part named {unknown.pop()}")
logging.disable()

with TemporaryDirectory() as folder:
    scratch = Path(folder)
    short, long = scratch / "year", scratch / f"{arguments.years} years"
    if "reading" in parts:
        time_reading(scratch)
    if "bundles" in parts:
        time_bundles()
    if parts & {"peer", "commands", "hourly"}:
        year = publish_years(short, 1)
        show("aqdr backfill --offline, 1 year", year)
    if "peer" in parts:
        time_peer(short, year)
    if "commands" in parts:
        time_commands(short, scratch)
    if "hourly" in parts:
        many = publish_years(long, arguments.years)
        show(f"aqdr backfill --offline, {long.name}", many, year, "1 year")
        time_hourly(short, long)
    if "dags" in parts:
        time_dags(scratch)
