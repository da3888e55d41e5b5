"""The report and the plot of a person's own table."""

from dataclasses import dataclass, replace
from html import escape
from pathlib import PurePath
from typing import Any

import numpy as np

from aqdr_tasks.api.analysis import capture_threshold, fill_for_statistics
from aqdr_tasks.api.filling import fill_options, scored_panel
from aqdr_tasks.core.days import DayRange, fixed_zone
from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.names import plain
from aqdr_tasks.core.runs import from_first_to_last
from aqdr_tasks.files.apply.earlier_fill import has_earlier_fill, with_earlier_fill
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.network import Network, Source, read_network
from aqdr_tasks.impute.methods import METHOD_NAMES
from aqdr_tasks.impute.recovery import Options, fill_panel
from aqdr_tasks.report.accuracy import Accuracy, measure_accuracy, tested_days
from aqdr_tasks.report.page import Page, check_size, overview_of, render
from aqdr_tasks.report.plots import Shown
from aqdr_tasks.statistics.questions import check_limits
from aqdr_tasks.statistics.standards import Limit
from aqdr_tasks.statistics.yearly import summarise
from aqdr_tasks.statistics.years import whole_years


@dataclass(frozen=True, repr=False)
class Plot:
    """A notebook shows it. `html` is a page that needs nothing else."""

    html: str

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 660px; border: 0"
        return f'<iframe title="Plot" style="{style}" srcdoc="{escape(self.html)}"></iframe>'


def plot(frame: Source, *names: str, **table_options: Any) -> Plot:
    """Plot a table's series with their estimates and intervals, in a notebook.

    Args:
        frame: What `fill` returned, or any table that it takes, which is then filled.
        names: A station, a variable or both. By default, the plot offers every series.
        table_options: As for `fill`.
    """
    network = read_network(frame, Hints(**table_options))
    series = network.panel.series
    is_named = np.array(
        [{*map(plain, names)} <= {*map(plain, (*one, " ".join(one)))} for one in series]
    )
    if not (is_named & network.panel.has_data).any():
        known = ", ".join(" ".join(one).strip() for one in series[:8])
        raise InputError(f"No series with data is named {' and '.join(names)}. There are {known}.")
    filled = _filled(network, fill_options(None, None), is_asked_for=False)
    return Plot("".join(render(_plain_page(network, filled, is_named))))


def table_page(
    frame: Source,
    limits: list[Limit],
    days: DayRange,
    method: str | None = None,
    stations: Source = None,
    use_weather: bool | None = None,
    **table_options: Any,
) -> Page:
    options = fill_options(method, use_weather)
    network = read_network(frame, Hints(**table_options), stations)
    check_size(days.holds(network.panel.times).sum() * len(network.panel.series))
    check_limits(network.panel, limits)
    whole = _filled(network, options, is_asked_for=method is not None)
    filled = whole.part(days.rows(whole.panel.times))
    if not filled.panel.has_data.any():
        raise InputError("There is no measurement to show: every number is missing or set aside.")
    made_by = np.bincount(filled.estimates.method.ravel() + 1, minlength=2)[1:].argmax()
    named = (
        (*filled.estimates.method_names, "")[made_by] if has_earlier_fill(network.records) else ""
    )

    def accuracy() -> Accuracy:
        panel = replace(scored_panel(network, options), start=whole.panel.start)
        first, last = np.array(tested_days(*filled.panel.times[[0, -1]]), "M8[D]")
        rows = np.searchsorted(panel.times, [first, last + np.timedelta64(1, "D")])
        return measure_accuracy(
            panel.rows(*rows), named if named in METHOD_NAMES else options.method
        )

    return replace(
        _plain_page(network, filled, filled.panel.has_data),
        yearly=lambda: summarise(whole, limits, capture_threshold(), days=whole_years(days)),
        accuracy=accuracy,
    )


def _filled(network: Network, options: Options, is_asked_for: bool) -> Filled:
    """A table that was filled before is shown as it is, unless a method is asked for."""
    if is_asked_for or not has_earlier_fill(network.records):
        return fill_for_statistics(network, options)
    screened = fill_panel(network.panel, replace(options, method="linear"), network.is_invalid)
    return network.from_starts(with_earlier_fill(network.records, screened))


def _plain_page(network: Network, filled: Filled, is_shown: np.ndarray) -> Page:
    times, has_value = network.records.times, ~np.isnan(filled.value)
    in_operation = from_first_to_last(has_value)
    shown = Shown(filled, in_operation & is_shown, are_periods=times.are_ends)
    zone = "the table’s own time"
    if times.offset is not None:
        zone = str(fixed_zone(times.offset / np.timedelta64(1, "s")))
    first, last = filled.panel.times[[0, -1]].astype("M8[D]").tolist()
    name = PurePath(network.records.table.name).name
    return Page(name, first, last, zone, network.is_simulated, lambda: overview_of(shown))
