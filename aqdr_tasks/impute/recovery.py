"""The one way into recovery: screen a panel, apply the limits on filling, and estimate."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Estimates, Filled, Unfilled
from aqdr_tasks.core.panel import Floats, Mask, Panel, Series
from aqdr_tasks.core.runs import NEVER
from aqdr_tasks.core.variables import Role
from aqdr_tasks.impute.autoregression.model import Model
from aqdr_tasks.impute.estimation import estimate, fit
from aqdr_tasks.impute.limits import Limits, survey_gaps
from aqdr_tasks.impute.masks import measured_targets
from aqdr_tasks.impute.methods import METHOD_NAMES, find_method
from aqdr_tasks.impute.screening import screen


@dataclass(frozen=True)
class Options:
    """How to fill.

    Attributes:
        method: One of `METHOD_NAMES`.
        use_weather: Whether weather informs the other series.
        limits: The limits on filling.
        fills_weather: Whether weather's own gaps are filled.
        is_rolling: Whether a paper's method fills each day from a week that ends with the next.
    """

    method: str = "auto"
    use_weather: bool = True
    limits: Limits = Limits()  # noqa: RUF009 (it is frozen)
    fills_weather: bool = True
    is_rolling: bool = False


@dataclass(frozen=True)
class Fitted:
    """What was learned from a history."""

    step_seconds: int
    series: tuple[Series, ...]  # those that it measured
    spans: NDArray[np.datetime64]  # (first, last) × series: the times of their measurements
    targets: Model | None
    weather: Model | None
    units: tuple[str, ...] = ()  # per series, as stated. Format 1 kept none

    def check_units(self, panel: Panel) -> None:
        """What was learned is in the history's units, and would bend a series in another."""
        for column, unit in zip(panel.columns_of(self.series), self.units, strict=False):
            if column >= 0 and unit and (own := panel.variables[column].unit) not in ("", unit):
                raise InputError(
                    f"{' '.join(panel.series[column]).strip()} is in {own}, but the model was "
                    f"fitted on it in {unit}. Convert it, or fit another."
                )

    def steps_from_history(self, panel: Panel) -> NDArray[np.integer]:
        """For each cell of a later panel, the steps to its series' first or last measurement."""
        columns = panel.columns_of(self.series)
        first, last = self.spans[:, columns >= 0]
        times = panel.times[:, None]
        steps = np.full(panel.values.shape, NEVER)
        steps[:, columns[columns >= 0]] = (
            np.minimum(abs(first - times), abs(times - last)) // panel.step
        )
        return steps


def fit_panel(history: Panel, options: Options, is_invalid: Mask | None = None) -> Fitted:
    """Screen a history, and learn from it what `fill_panel` needs for later panels."""
    trusted = replace(history, values=screen(history, is_invalid).trusted)
    trusted = trusted.columns(trusted.has_data)
    is_known = ~np.isnan(trusted.values)
    rows = [is_known.argmax(axis=0), len(is_known) - 1 - is_known[::-1].argmax(axis=0)]
    targets, weather = (
        fit(cast.columns(shown), options.method) for cast, shown in _passes(trusted, options)
    )
    units = tuple(variable.unit for variable in trusted.variables)
    spans = trusted.times[np.array(rows)]
    return Fitted(history.step_seconds, trusted.series, spans, targets, weather, units)


def fill_panel(
    panel: Panel,
    options: Options,
    is_invalid: Mask | None = None,
    fitted: Fitted | None = None,
    in_operation: Mask | None = None,
    wanted: Mask | None = None,
    estimates_doubtful: bool = False,
) -> Filled:
    """Fill the gaps of a panel.

    Args:
        panel: The readings as they were reported.
        options: The method and the limits.
        is_invalid: The cells that their owner marked as invalid.
        fitted: From `fit_panel`. Without it, the method learns from the panel itself.
        in_operation: The cells in which a monitor exists; by default, all. No other is a gap.
        wanted: The cells to estimate, if they are gaps within the limits; by default, all.
        estimates_doubtful: Whether doubtful readings get estimates too, as statistics need.
    """
    if fitted:
        fitted.check_units(panel)
    screened = screen(panel, is_invalid)
    measured, trusted = screened.measured, replace(panel, values=screened.trusted)
    history = fitted.steps_from_history(panel) if fitted else NEVER

    def survey(values: Floats) -> tuple[NDArray[np.int32], NDArray[np.int8], Mask]:
        steps, bars = survey_gaps(trusted, ~np.isnan(values), options.limits, in_operation, history)
        return steps, bars, (steps > 0) & (bars == 0) & (True if wanted is None else wanted)

    gap_steps, unfilled, gaps = survey(measured)
    is_doubtful = np.isnan(trusted.values) & ~np.isnan(measured) & estimates_doubtful
    if is_doubtful.any():
        is_doubtful &= survey(trusted.values)[2]
    estimates = _estimate_in_passes(trusted, options, fitted, gaps | is_doubtful)
    unfilled[gaps & np.isnan(estimates.value)] = Unfilled.NO_SUPPORT
    accepted = replace(panel, values=measured)
    return Filled(accepted, screened.reported, screened.flags, estimates, gap_steps, unfilled)


def _passes(panel: Panel, options: Options) -> list[tuple[Panel, Mask]]:
    """The targets first, then the weather with the roles exchanged: each with the series shown."""
    usable = ~panel.has_role(Role.DIRECTION)
    exchanged = replace(panel, is_target=~panel.is_target, weights=np.ones_like(panel.weights))
    return [
        (panel, usable & (panel.is_target | options.use_weather)),
        (exchanged, usable & options.fills_weather),
    ]


def _estimate_in_passes(
    panel: Panel, options: Options, fitted: Fitted | None, wanted: Mask
) -> Estimates:
    band = np.full((3, *wanted.shape), np.nan)
    used = np.full(wanted.shape, -1, np.int8)
    notes: list[str] = []
    models = (fitted.targets, fitted.weather) if fitted else (None, None)
    for (cast, is_shown), model in zip(_passes(panel, options), models, strict=True):
        own = wanted & cast.is_target & is_shown
        for rows, is_wanted in _windows(cast, own, options):
            window = cast.rows(rows.start, rows.stop)
            kept = is_shown & (window.has_data | is_wanted.any(axis=0))
            part = estimate(window.columns(kept), options.method, model, is_wanted[:, kept])
            band[:, rows][:, is_wanted] = part.band[:, is_wanted[:, kept]]
            used[rows][is_wanted] = part.method[is_wanted[:, kept]]
            notes += part.notes
    lower, value, upper = band
    return Estimates(value, lower, upper, used, METHOD_NAMES, tuple(dict.fromkeys(notes)))


def _windows(panel: Panel, wanted: Mask, options: Options) -> Iterator[tuple[slice, Mask]]:
    """The runs of rows to estimate from, each with the cells that it answers for."""
    if not wanted.any():
        return
    used = np.flatnonzero((wanted | measured_targets(panel)).any(axis=1))
    first, stop = used[0], used[-1] + 1
    if not (options.is_rolling and find_method(options.method).is_weekly):
        yield slice(first, stop), wanted[first:stop]
        return
    days = panel.times.astype("M8[D]").astype(int)
    for day in np.unique(days[wanted.any(axis=1)]):
        rows = slice(*np.searchsorted(days, [day - 5, day + 2]).clip(first, stop))
        yield rows, wanted[rows] & (days[rows] == day)[:, None]
