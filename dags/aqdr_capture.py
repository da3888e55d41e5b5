"""Polls the five live feeds every ten minutes, because an HKO file holds one instant only.

**If `poll` is red**, its log names each feed that was `unreachable` or `malformed`; the others
were stored. A few red runs need nothing: EPD's next document repeats 23 hours, and missed weather
is repaired from the archive. `aqdr_recover` raises the alert if it lasts. See `docs/runbook.md`.

A run for a past hour is skipped, since the live feeds have moved on.
"""

from datetime import datetime, timedelta

from airflow.sdk import dag, task
from airflow.sdk.exceptions import AirflowFailException
from aqdr_wiring.steps import step
from aqdr_wiring.window import HONG_KONG, every, skip_unless_live


@dag(
    schedule=every("*/10 * * * *"),
    start_date=datetime(2018, 1, 1, tzinfo=HONG_KONG),
    catchup=False,
    max_active_runs=1,
    doc_md=__doc__,
    tags=["aqdr"],
)
def aqdr_capture() -> None:
    @task(
        retries=1,
        retry_delay=timedelta(minutes=1),
        execution_timeout=timedelta(minutes=4),
        priority_weight=100,  # a backfill must not crowd out a poll
    )
    def poll() -> None:
        skip_unless_live()
        from aqdr_tasks.pipeline.ingest.capture import FeedState, capture

        with step() as (settings, now):
            failed = [one for one in capture(settings, now) if one.state is not FeedState.OK]
        if failed:  # each request has been retried already
            raise AirflowFailException(
                "\n".join(f"{f.state}, {f.feed}: {f.detail}" for f in failed)
            )

    poll()


aqdr_capture()
