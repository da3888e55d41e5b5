"""The report on a whole network's simulated year: `python -m benchmarks.report`. Needs Chromium."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

import aqdr_tasks
from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.panel import Series
from aqdr_tasks.core.version import SIMULATED_MARK
from aqdr_tasks.hongkong.clock import HKT, HOUR
from aqdr_tasks.hongkong.stations import POLLUTANT_SERIES, WEATHER_SERIES
from aqdr_tasks.pipeline.ingest.imports import import_files
from aqdr_tasks.pipeline.report import store_page, write_report
from aqdr_tasks.report.page import render
from aqdr_tasks.simulator import Network

LAST_DAY = date(2025, 12, 31)
NOW = datetime(2026, 1, 1, 0, 30, tzinfo=HKT)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def timed(step: str, cpu_clock: Callable[[], float] = time.process_time) -> Iterator[None]:
    cpu, wall = cpu_clock(), time.perf_counter()
    yield
    wall = time.perf_counter() - wall
    print(f"{step:<40}{wall:6.2f} s, {cpu_clock() - cpu:.2f} s of CPU")


def tidy(values: np.ndarray, ends: np.ndarray, series: tuple[Series, ...]) -> pd.DataFrame:
    columns = pd.MultiIndex.from_tuples(series, names=["station", "variable"])
    wide = pd.DataFrame(values, pd.Index(ends, name="time"), columns)
    return wide.unstack().dropna().rename("value").reset_index()


def publish_year(folder: Path) -> Settings:
    """Only December has weather."""
    year, december = (Network(date(2025, month, 1), LAST_DAY) for month in (1, 12))
    weather = december.weather(), december.stamps("wind")
    on_the_hour = weather[1] == weather[1].astype("M8[h]")
    readings = pd.concat(
        [
            tidy(year.pollutants(), year.hours + HOUR, POLLUTANT_SERIES),
            tidy(weather[0][on_the_hour], weather[1][on_the_hour], WEATHER_SERIES),
        ]
    )
    path = folder / "year.csv"
    path.write_bytes(SIMULATED_MARK + b"\n" + readings.to_csv(index=False).encode())
    settings = Settings(data_dir=str(folder / "data"), method="auto")
    import_files(settings, [path], NOW)
    return settings


def browse(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(offline=True)
        tools = page.context.new_cdp_session(page)
        tools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def page_cpu() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return next(one["value"] for one in metrics if one["name"] == "TaskDuration")

        with timed("Open it, until the plot is drawn", page_cpu):
            page.goto(path.as_uri())
            page.wait_for_selector("#plot .title")
        page.get_by_role("button", name="All").click()
        with timed("Change station, whole year in view", page_cpu):
            page.select_option("#station", "Tap Mun")
            page.wait_for_selector("#plot .title:has-text('Tap Mun')")


def main() -> None:
    with TemporaryDirectory() as folder:
        settings, path = publish_year(Path(folder)), Path(folder, "report.html")
        with timed("Fill the same year"):
            aqdr_tasks.fill(Path(folder, "year.csv"))
        with timed("The verdict"):
            next(render(store_page(settings, NOW)))
        with timed("Make the page"):
            write_report(settings, NOW, path)
        with timed("Make it again, as Airflow does"):
            "".join(render(store_page(settings, NOW)))
        print(f"{'Size':<40}{path.stat().st_size / 1e6:6.2f} MB")
        browse(path)


if __name__ == "__main__":
    main()
