"""Fetches a range of Hong Kong days from the DATA.GOV.HK archive and publishes it, by month.

Trigger it with `start` and `end`, both included. The archive ends with yesterday. Each month that
the days touch is published whole. Repeating it downloads nothing twice.

**If a `fetch_month` is red**, the other months are still published. Either the archive was
`unreachable` (trigger the same range again), or it has no EPD data for that month (use
`aqdr import`). See `docs/runbook.md`.
"""

from datetime import date, timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import Param, TriggerRule, dag, get_current_context, task
from aqdr_wiring.asset import announce
from aqdr_wiring.steps import step

MONTH_LABEL = "{{ task.op_kwargs.span[0].strftime('%Y-%m') }}"


def asked(name: str) -> date:
    return date.fromisoformat(get_current_context()["params"][name])


@dag(
    schedule=None,
    params={
        "start": Param(
            type="string",
            format="date",
            description="First Hong Kong day. Whole months are published",
        ),
        "end": Param(
            type="string",
            format="date",
            description="Last day, included: from the start to yesterday, where the archive ends",
        ),
    },
    max_active_runs=1,
    default_args={
        "retries": 3,
        "retry_delay": timedelta(seconds=30),
        "execution_timeout": timedelta(hours=1),
    },
    doc_md=__doc__,
    tags=["aqdr"],
)
def aqdr_backfill() -> None:
    @task
    def plan() -> list[tuple[date, date]]:
        from aqdr_tasks.core.errors import InputError
        from aqdr_tasks.hongkong.clock import hong_kong_day
        from aqdr_tasks.pipeline.ingest.backfill import monthly_spans
        from aqdr_tasks.pipeline.ingest.intake import finish_intake

        with step() as (settings, now):
            spans = monthly_spans(asked("start"), asked("end"), now)
            if asked("end") > hong_kong_day(now):
                raise InputError(f"The archive ends with yesterday, and the end is {asked('end')}.")
            finish_intake(settings)
        return spans

    @task(map_index_template=MONTH_LABEL, max_active_tis_per_dag=2)  # polite to the archive
    def fetch_month(span: tuple[date, date]) -> None:
        from aqdr_tasks.pipeline.ingest.backfill import fetch_archive, raise_faults

        with step() as (settings, now):
            raise_faults(fetch_archive(settings, *span, now, is_asked=span[0] <= asked("end")))

    # A month's estimates draw on the months around it, so publishing waits for every fetch.
    @task(map_index_template=MONTH_LABEL, trigger_rule=TriggerRule.ALL_DONE)
    def publish_month(span: tuple[date, date]) -> None:
        from aqdr_tasks.pipeline.publish.publisher import publish

        with step() as (settings, _):
            publish(settings, redo=(span[0], min(span[1], asked("end"))), only=True)

    @task
    def publish_neighbours() -> None:
        from aqdr_tasks.pipeline.ingest.intake import finish_intake
        from aqdr_tasks.pipeline.publish.publisher import publish

        with step() as (settings, _):
            finish_intake(settings)
            publish(settings)

    spans = plan()
    fetched = fetch_month.expand(span=spans)
    fetched >> publish_month.expand(span=spans) >> publish_neighbours() >> announce()
    fetched >> EmptyOperator(task_id="all_fetched")  # a run takes its state from its last tasks


aqdr_backfill()
