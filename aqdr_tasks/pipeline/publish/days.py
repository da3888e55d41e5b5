"""Recover one day. The result depends on the stored observations and the settings alone."""

import logging
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.filled import Estimates, Unfilled
from aqdr_tasks.core.panel import Mask, Panel
from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.hongkong.clock import DAY, HOUR, hours_between
from aqdr_tasks.hongkong.operation import FEED_MEMORY_DAYS, in_operation
from aqdr_tasks.impute import estimation
from aqdr_tasks.impute.autoregression.model import Model
from aqdr_tasks.impute.estimation import NUMERICAL_FAILURES
from aqdr_tasks.impute.limits import survey_gaps
from aqdr_tasks.impute.screening import LOOK_BACK_HOURS
from aqdr_tasks.pipeline.publish.history import Checked, History
from aqdr_tasks.pipeline.publish.spans import REACH_DAYS, Days, Plan, plan_day
from aqdr_tasks.products.cells import Cause
from aqdr_tasks.store.cache import Cache, fingerprint

log = logging.getLogger(__name__)

_SCREENING_REACH = LOOK_BACK_HOURS // 24 * DAY
LOOK_AHEAD = 2 * DAY  # from a day's start: itself and the next

# One unmeasured hour of a monitor in operation.
GAP = np.dtype(
    [
        ("hour", "M8[h]"),
        ("series", "i2"),
        ("gap_hours", "i4"),
        ("unfilled", "i1"),
        ("value", "f8"),
        ("lower", "f8"),
        ("upper", "f8"),
        ("method", "S32"),
    ]
)


@dataclass(frozen=True)
class RecoveredDay:
    gaps: NDArray[np.void]  # of `GAP`
    notes: tuple[str, ...] = ()


def look_back(settings: Settings) -> np.timedelta64:
    """How far before a day its monitors' operation and limits are traced."""
    return (max(settings.max_days_unmeasured, FEED_MEMORY_DAYS) + 1) * DAY


def reach(settings: Settings) -> np.timedelta64:
    """No observation further back than this bears on a day."""
    return max(look_back(settings), (REACH_DAYS + 1) * DAY) + _SCREENING_REACH


class Recoverer:
    def __init__(self, history: History, cache: Cache, settings: Settings) -> None:
        self._history = history
        self._cache = cache
        self._settings = settings
        self._method = (CODE_VERSION, settings.method, settings.use_weather)
        self._last_model: tuple[str, Model | None] = ("", None)

    def made_from(self, day: np.datetime64, stop: np.datetime64) -> str:
        """Stands for all that the day's recovery depends on, when hours are known up to `stop`."""
        return fingerprint(
            self._method,
            self._settings.max_days_unmeasured,
            self._settings.max_network_silence_hours,
            min(stop, day + LOOK_AHEAD).astype("M8[h]"),
            self._history.catalog.digest(day - reach(self._settings), day + LOOK_AHEAD),
        )

    def recover(self, day: np.datetime64, stop: np.datetime64) -> RecoveredDay:
        stop = min(stop, day + LOOK_AHEAD)
        context = self._history.pollutants(day - look_back(self._settings), stop)
        survey = survey_gaps(
            ~np.isnan(context.measured),
            ~np.isnan(context.trusted),
            max_days=self._settings.max_days_unmeasured,
            max_silence_hours=self._settings.max_network_silence_hours,
            in_operation=in_operation(context.start, context.reported, context.origins),
        )
        today = slice(hours_between(context.start, day), hours_between(context.start, day + DAY))
        hours, series = np.nonzero(survey.hours[today])
        gaps = np.zeros(len(hours), GAP)
        gaps["hour"], gaps["series"] = day + hours * HOUR, series
        gaps["gap_hours"] = survey.hours[today][hours, series]
        gaps["unfilled"] = survey.unfilled[today][hours, series]
        # An hour that we never fetched says nothing of whether the network was silent.
        is_unfetched = context.causes[today][hours, series] == Cause.NOT_FETCHED
        gaps["unfilled"][is_unfetched & (gaps["unfilled"] == Unfilled.NETWORK_SILENT)] = (
            Unfilled.NO_SUPPORT
        )
        gaps["value"] = gaps["lower"] = gaps["upper"] = np.nan

        notes: tuple[str, ...] = ()
        if (is_fillable := gaps["unfilled"] == 0).any():
            gaps[is_fillable], notes = self._fill(gaps[is_fillable], day, stop, context)
        return RecoveredDay(gaps, tuple(f"{day}: {note}" for note in notes))

    def _fill(
        self, gaps: NDArray[np.void], day: np.datetime64, stop: np.datetime64, context: Checked
    ) -> tuple[NDArray[np.void], tuple[str, ...]]:
        plan = plan_day(day, self._history.catalog.days_with_data, self._settings.method)
        # The archive files the last hour's weather a day later, by when this day is to settle.
        window = context.between(plan.window[0], min(stop, plan.window[1] - HOUR))
        is_wanted = np.zeros(window.measured.shape, bool)
        rows = (gaps["hour"] - window.start) // HOUR
        is_wanted[rows, gaps["series"]] = True
        begins = int((is_wanted | ~np.isnan(window.trusted)).any(axis=1).argmax())
        panel, kept = self._history.panel(
            window.start + begins * HOUR,
            window.trusted[begins:],
            self._settings.use_weather,
            gaps["series"].tolist(),
        )
        cells = rows - begins, (np.cumsum(kept) - 1)[gaps["series"]]
        wanted = np.zeros(panel.values.shape, bool)
        wanted[cells] = True

        estimates = self._estimate(panel, plan, wanted)
        filled = gaps.copy()
        for name in ("value", "lower", "upper"):
            filled[name] = getattr(estimates, name)[cells]
        filled["method"] = np.array([*estimates.method_names, ""], "S")[estimates.method[cells]]
        filled["unfilled"] = np.where(np.isnan(filled["value"]), Unfilled.NO_SUPPORT, 0)
        return filled, estimates.notes

    def _estimate(self, panel: Panel, plan: Plan, wanted: Mask) -> Estimates:
        model, notes = None, []
        try:
            model = self._model(plan.history) if plan.history else None
        except NUMERICAL_FAILURES as error:
            notes.append(f"No model could be fitted ({error!r}); one of the window stood in.")
        estimates = estimation.estimate(panel, self._settings.method, model, wanted)
        return replace(estimates, notes=(*notes, *estimates.notes))

    def _model(self, days: Days) -> Model | None:
        digest = self._history.catalog.digest(days[0] - _SCREENING_REACH, days[1])
        made_from = fingerprint(self._method, digest)
        if self._last_model[0] != made_from:
            self._last_model = made_from, self._load_or_fit(*days, made_from)
        return self._last_model[1]

    def _load_or_fit(
        self, first: np.datetime64, stop: np.datetime64, made_from: str
    ) -> Model | None:
        method = self._settings.method
        name = f"models/{method}-{stop}"
        with suppress(ValueError):  # absent, or in another version's layout
            return Model.from_bytes(self._cache.get(name, made_from) or b"")
        log.info("Fitting %s on %s to %s", method, first, stop - DAY)
        panel = self._history.training_panel(first, stop, self._settings.use_weather)
        if (model := estimation.fit(panel, method)) is None:
            return None
        self._cache.put(name, body := model.to_bytes(), made_from)
        return Model.from_bytes(body)  # so that it agrees to the bit with a cached one
