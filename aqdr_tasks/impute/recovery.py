"""The one way into recovery: screen a panel, apply the limits on filling, and estimate."""

from dataclasses import dataclass, replace

import numpy as np

from aqdr_tasks.core.filled import Estimates, Filled, Unfilled
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.core.variables import Role
from aqdr_tasks.impute.autoregression.model import Model
from aqdr_tasks.impute.estimation import estimate, fit
from aqdr_tasks.impute.limits import Gaps, survey_gaps
from aqdr_tasks.impute.methods import METHOD_NAMES, find_method
from aqdr_tasks.impute.screening import screen


@dataclass(frozen=True)
class Options:
    """How to fill. None lifts a limit."""

    method: str = "auto"
    use_weather: bool = True
    max_days_unmeasured: int | None = 30
    max_network_silence_hours: int | None = 6


@dataclass(frozen=True)
class Fitted:
    """What was learned from a history: a model of the targets, and one of the weather."""

    targets: Model | None = None
    weather: Model | None = None


def fit_panel(history: Panel, options: Options, is_invalid: Mask | None = None) -> Fitted:
    """Screen a history, and learn from it what `fill_panel` needs for later panels."""
    trusted = replace(history, values=screen(history, is_invalid).trusted)
    passes = _passes(trusted, options)
    return Fitted(*(fit(cast.columns(is_shown), method) for cast, is_shown, method in passes))


def fill_panel(
    panel: Panel, options: Options, is_invalid: Mask | None = None, fitted: Fitted | None = None
) -> Filled:
    """Fill the gaps of a panel.

    Args:
        panel: The readings as they were reported.
        options: The method and the limits.
        is_invalid: The cells that their owner marked as invalid.
        fitted: From `fit_panel`. Without it, the method learns from the panel itself.
    """
    screened = screen(panel, is_invalid)
    measured, trusted = screened.measured, replace(panel, values=screened.trusted)
    gaps = _survey(~np.isnan(measured), trusted, options)
    wanted = np.isnan(measured) & (gaps.unfilled == 0)
    estimates = _estimate_in_passes(trusted, options, fitted or Fitted(), wanted)
    is_unsupported = wanted & np.isnan(estimates.value)
    unfilled = np.where(is_unsupported, np.int8(Unfilled.NO_SUPPORT), gaps.unfilled)
    accepted = replace(panel, values=measured)
    return Filled(accepted, screened.reported, screened.flags, estimates, gaps.hours, unfilled)


def _survey(is_measured: Mask, trusted: Panel, options: Options) -> Gaps:
    def survey(columns: Mask) -> Gaps:
        return survey_gaps(
            is_measured[:, columns],
            ~np.isnan(trusted.values[:, columns]),
            max_days=options.max_days_unmeasured,
            max_silence_hours=options.max_network_silence_hours,
        )

    gaps = survey(np.ones_like(trusted.is_target))
    if trusted.is_target.any() and not trusted.is_target.all():
        # Weather that carries on does not break the silence of the monitors.
        gaps.unfilled[:, trusted.is_target] = survey(trusted.is_target).unfilled
    return gaps


def _passes(panel: Panel, options: Options) -> list[tuple[Panel, Mask, str]]:
    """The targets first, then the weather with the roles exchanged: each with the series shown."""
    usable = ~panel.has_role(Role.DIRECTION)
    exchanged = replace(panel, is_target=~panel.is_target, weights=np.ones_like(panel.weights))
    for_weather = panel.is_target.any() and find_method(options.method).for_weather
    return [
        (panel, usable & (panel.is_target | options.use_weather), options.method),
        (exchanged, usable, for_weather or options.method),
    ]


def _estimate_in_passes(panel: Panel, options: Options, fitted: Fitted, wanted: Mask) -> Estimates:
    band = np.full((3, *wanted.shape), np.nan)
    used = np.full(wanted.shape, -1, np.int8)
    notes: tuple[str, ...] = ()
    has_data = ~np.isnan(panel.values).all(axis=0)
    models = fitted.targets, fitted.weather
    for (cast, is_shown, method), model in zip(_passes(panel, options), models, strict=True):
        is_shown = is_shown & (has_data | wanted.any(axis=0))
        is_filled = cast.is_target & is_shown
        if wanted[:, is_filled].any():
            part = estimate(cast.columns(is_shown), method, model, wanted[:, is_shown])
            own = is_filled[is_shown]
            band[:, :, is_filled] = [part.value[:, own], part.lower[:, own], part.upper[:, own]]
            used[:, is_filled] = part.method[:, own]
            notes += part.notes
    value, lower, upper = band
    return Estimates(value, lower, upper, used, METHOD_NAMES, notes)
