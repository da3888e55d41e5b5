"""Every hour: collects readings, fills the gaps, publishes, and emits `aqdr_published`.

**If `check_status` is red**, whatever arrived is published. Its log has a line per alert, starting
with the kind: `unreachable`, `malformed`, `stale`, `unknown_station`, `solver`, `unpublished`,
`not_fetched` or `damaged`. `docs/runbook.md` has an entry for each. EPD's feed holds 24 hours, so
there is time.

**If another task is red**, mend the cause in its log. The next run finishes the work.

A run for a past hour reads the archive, never the live feeds. For days, use `aqdr_backfill`.
"""

from datetime import datetime, timedelta

from airflow.sdk import TriggerRule, dag, task
from aqdr_wiring.alerts import AlertsRaised, load_notifier, notify
from aqdr_wiring.asset import announce
from aqdr_wiring.steps import step
from aqdr_wiring.window import HONG_KONG, current_window, every, skip_unless_live


@dag(
    schedule=every("20 * * * *"),  # EPD rewrites its file about ten minutes past the hour
    start_date=datetime(2018, 1, 1, tzinfo=HONG_KONG),
    catchup=False,
    max_active_runs=1,
    default_args={
        "retries": 2,
        "retry_delay": timedelta(minutes=1),
        "execution_timeout": timedelta(minutes=30),
        "max_active_tis_per_dag": 1,  # `airflow backfill create` ignores max_active_runs
        "priority_weight": 10,
        "on_failure_callback": notify,
    },
    doc_md=__doc__,
    tags=["aqdr"],
)
def aqdr_recover() -> None:
    @task
    def collect() -> str:
        from aqdr_tasks.hongkong.clock import hong_kong_day
        from aqdr_tasks.pipeline.ingest.backfill import fetch_archive, monthly_spans, raise_faults
        from aqdr_tasks.pipeline.ingest.capture import capture
        from aqdr_tasks.pipeline.ingest.intake import finish_intake

        window, faults = current_window(), []
        with step() as (settings, now):
            if window.is_live:
                capture(settings, now)  # a feed that fails is for `check_status` to report
            elif window.day < hong_kong_day(now):  # the archive ends with yesterday
                for first, last in monthly_spans(window.day, window.day, now):
                    faults += fetch_archive(settings, first, last, now, first <= window.day)
            finish_intake(settings)
            raise_faults(faults)
        return window.hour_start.isoformat()

    @task
    def repair() -> None:
        skip_unless_live()
        from aqdr_tasks.pipeline.ingest.repair import repair_holes

        with step() as (settings, now):
            repair_holes(settings, now)

    @task(trigger_rule=TriggerRule.ALL_DONE)  # nothing upstream holds back what is stored
    def publish() -> None:
        from aqdr_tasks.pipeline.publish.publisher import publish

        day = current_window().day
        with step() as (settings, _):
            publish(settings, redo=(day, day))

    @task(trigger_rule=TriggerRule.NONE_FAILED)
    def check_status() -> None:
        skip_unless_live()
        from aqdr_tasks.pipeline.status import check_status

        with step() as (settings, now):
            status = check_status(settings, now)
            if status.needs_attention:
                raise AlertsRaised(status.alerts)
        load_notifier()  # a mistake in its settings shows now, and not on the day it is needed

    collected, repaired, published = collect(), repair(), publish()
    collected >> repaired >> published >> announce()
    [collected, repaired, published] >> check_status()


aqdr_recover()
