"""The report on a whole network's simulated year: `python -m benchmarks.report`. Needs Chromium."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import sync_playwright

from aqdr_tasks.model.documents import SIMULATED_MARK
from aqdr_tasks.model.hours import HKT, HOUR
from aqdr_tasks.model.settings import Settings
from aqdr_tasks.model.stations import POLLUTANT_SERIES
from aqdr_tasks.pipeline.imports import import_files
from aqdr_tasks.pipeline.report import render_report, write_report
from aqdr_tasks.simulator import Network

NOW = datetime(2026, 1, 1, 0, 30, tzinfo=HKT)
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# Milliseconds from choosing the next station to the frame after its plot is drawn
SWITCH = """() => new Promise((done) => {
  const [start, select] = [performance.now(), document.getElementById("station")];
  const drawn = () => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
  new MutationObserver(drawn).observe(document.getElementById("plot"), { childList: true });
  select.selectedIndex = (select.selectedIndex + 1) % select.length;
  select.dispatchEvent(new Event("change"));
})"""


@contextmanager
def timed(step: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"{step:<40}{time.perf_counter() - start:6.2f} s")


def publish_year(folder: Path) -> Settings:
    network = Network(date(2025, 1, 1), date(2025, 12, 31))
    series = pd.MultiIndex.from_tuples(POLLUTANT_SERIES, names=["station", "variable"])
    wide = pd.DataFrame(network.pollutants(), pd.Index(network.hours + HOUR, name="time"), series)
    tidy = wide.unstack().dropna().rename("value").reset_index()
    path = folder / "year.csv"
    path.write_bytes(SIMULATED_MARK + b"\n" + tidy.to_csv(index=False).encode())
    settings = Settings(data_dir=str(folder / "data"))
    import_files(settings, [path], NOW)
    return settings


def browse(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(offline=True)
        with timed("Open it, until the plot is drawn"):
            page.goto(path.as_uri())
            page.wait_for_selector("#plot .title")
        page.get_by_role("button", name="All").click()
        median = pd.Series([page.evaluate(SWITCH) for _ in range(9)]).median()
        print(f"{'Change station, whole year in view':<40}{median / 1000:6.2f} s")


def main() -> None:
    with TemporaryDirectory() as folder:
        settings, path = publish_year(Path(folder)), Path(folder, "report.html")
        with timed("Make the page"):
            write_report(settings, NOW, path)
        with timed("Make it again, as Airflow does"):
            render_report(settings, NOW)
        print(f"{'Size':<40}{path.stat().st_size / 1e6:6.2f} MB (target: under 10)")
        browse(path)


if __name__ == "__main__":
    main()
