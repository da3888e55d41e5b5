"""Every other command, the Python calls and the DAG runs, each on a small input and a large one."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np

from aqdr_tasks import read
from aqdr_tasks.hongkong.clock import hong_kong_day
from aqdr_tasks.simulator import Network, month_bundles, serve
from benchmarks.speed.processes import AIRFLOW, AQDR, PYTHON, measure, show
from benchmarks.speed.stores import SEED

_FRAME = "import aqdr_tasks, pandas, sys; frame = pandas.read_parquet(sys.argv[1])"
_CALLS = ("fill(frame)", "Imputer().fit_transform(frame)", "summary(frame)", "plot(frame, 'NO2')")


def time_commands(year: Path, scratch: Path) -> None:
    """`year` comes from `publish_years`."""
    demo = scratch / "demo"
    show("aqdr demo", measure(AQDR, "demo", "--data-dir", demo))
    for size, folder in (("demo", demo), ("a year", year)):
        on = ("--data-dir", folder)
        show(f"aqdr report, {size}", measure(AQDR, "report", "-o", scratch / "r.html", *on))
        show(f"aqdr export to CSV, {size}", measure(AQDR, "export", "-o", scratch / "e.csv", *on))
        for command in ("summary", "exposure", "export --draws 5"):
            call = (*command.split(), "-o", scratch / "e.parquet", *on)
            show(f"aqdr {command}, {size}", measure(AQDR, *call))
        show(f"aqdr evaluate, {size}", measure(AQDR, "evaluate", *on))
    print(f"The year's report is {(scratch / 'r.html').stat().st_size / 1e6:.1f} MB")
    show("aqdr rebuild, demo", measure(AQDR, "rebuild", "--data-dir", demo))

    for size, start in (("a week", "2026-09-21"), ("a year", "2025-09-28")):
        rows = read(year, start=start, end="2026-09-27")
        rows = rows.rename(columns={"hour_end": "time", "pollutant": "variable"})
        table = scratch / "table.parquet"
        rows[["time", "station", "variable"]].assign(value=rows.reported).to_parquet(table)
        show(f"aqdr fill, {size}", measure(AQDR, "fill", table, "-o", scratch / "filled.parquet"))
        model = scratch / "model"
        for name, *options in (
            ("fill --save-model", model),
            ("fill --model", model),
            ("fill --draws", 5),
            ("summary",),
            ("exposure",),
        ):
            call = (*name.split(), *options, table, "-o", scratch / "out.parquet")
            show(f"aqdr {name}, {size}", measure(AQDR, *call))
        show(f"aqdr report IN, {size}", measure(AQDR, "report", table, "-o", scratch / "r.html"))
        for call in _CALLS:
            show(f"{call}, {size}", measure(PYTHON, "-c", f"{_FRAME}; aqdr_tasks.{call}", table))
        show(f"aqdr import, {size}", measure(AQDR, "import", table, "--data-dir", scratch / size))

    network = Network(date(2026, 7, 1), date(2026, 9, 30), SEED)
    zips = []
    for number, body in enumerate(month_bundles(network, np.datetime64("2026-08")).values()):
        zips.append(scratch / f"{number}.zip")
        zips[-1].write_bytes(body)
    cost = measure(AQDR, "import", *zips, "--data-dir", scratch / "zips")
    show("aqdr import, a month's bundles", cost)


def time_dags(scratch: Path) -> None:
    """With `airflow dags test`, whose start-up a scheduler's workers pay only once."""
    now = datetime.now(UTC)
    today = hong_kong_day(now)
    first, last = today - timedelta(32), today - timedelta(2)
    with serve(Network(first, today, SEED), now) as server:
        environment = server.environment | {
            "AQDR_DATA_DIR": str(scratch / "airflow-data"),
            "AIRFLOW_HOME": str(scratch / "airflow"),
            "AIRFLOW__CORE__DAGS_FOLDER": str(Path(__file__).parents[2] / "dags"),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        }
        measure(AIRFLOW, "db", "migrate", **environment)
        show("airflow dags reserialize", measure(AIRFLOW, "dags", "reserialize", **environment))
        days = f'{{"start": "{first}", "end": "{last}"}}'
        for name, *options in (
            ("aqdr_backfill", "--conf", days),
            ("aqdr_capture",),
            ("aqdr_recover",),
        ):
            cost = measure(AIRFLOW, "dags", "test", name, *options, **environment)
            show(f"airflow dags test {name}{', 31 days' * bool(options)}", cost)
        span = ("--start", first, "--end", last, "--data-dir", scratch / "command-data")
        show("aqdr backfill, the same 31 days", measure(AQDR, "backfill", *span, **environment))
