"""Fill one month. The result depends on the stored observations and the settings alone."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import TypeVar

import numpy as np

from aqdr_tasks.config.settings import Settings
from aqdr_tasks.core.filled import Filled, Unfilled
from aqdr_tasks.core.flags import BROKEN, DOUBTFUL, UNSURE, Flag
from aqdr_tasks.core.panel import Floats
from aqdr_tasks.core.version import CODE_VERSION
from aqdr_tasks.hongkong.clock import DAY, HOUR, MONTH, day_of, hour_of, hours_between
from aqdr_tasks.hongkong.operation import in_operation
from aqdr_tasks.hongkong.readings import Origin
from aqdr_tasks.impute import saving
from aqdr_tasks.impute.estimation import NUMERICAL_FAILURES
from aqdr_tasks.impute.methods import find_method
from aqdr_tasks.impute.recovery import Fitted, fill_panel, fit_panel
from aqdr_tasks.pipeline.publish.history import History
from aqdr_tasks.pipeline.publish.spans import MEASUREMENTS_SETTLE_AFTER, Span, month_span
from aqdr_tasks.products.cells import Cause, Cells
from aqdr_tasks.statistics.daily_intervals import LEAD_HOURS
from aqdr_tasks.store.cache import Cache, fingerprint

log = logging.getLogger(__name__)

LEAST_MODEL_DAYS = 56  # with data. A younger store's months learn from their own span

Cached = TypeVar("Cached")


@dataclass(frozen=True)
class MonthEnd:
    band: Floats  # (lower, value, upper) × the month's last hours × series
    had_trouble: bool  # from a solver, which makes it worth trying again


class MonthFiller:
    def __init__(self, history: History, cache: Cache, settings: Settings) -> None:
        self._history = history
        self._cache = cache
        self._settings = settings
        self._options = replace(settings.options, fills_weather=False, is_rolling=True)
        # Each takes a fingerprint, so a result is forgotten when its observations change.
        self._month = lru_cache(2)(self._fill)
        self._model = lru_cache(2)(self._load_or_fit)

    @property
    def known_until(self) -> np.datetime64:
        newest = self._history.catalog.newest_hour
        return np.datetime64(0, "h") if newest is None else newest + HOUR

    def made_from(self, month: np.datetime64) -> str:
        """Stands for every observation that bears on the month's own estimates."""
        span = self._span(month)
        if span.stop <= month:
            return ""
        stop = day_of(span.stop - HOUR) + DAY
        return fingerprint(
            span, self._history.catalog.digest(min(span.first, span.model_first), stop)
        )

    def cells(self, month: np.datetime64) -> Cells:
        """From midnight on the day before the month, with that month's own last estimates."""
        cells = self._month(month, self.made_from(month))
        last_hours = slice(24 - LEAD_HOURS, 24)
        needs_estimate = np.isnan(cells.measured) | cells.filled.is_flagged(BROKEN | UNSURE)
        if (cells.in_operation & needs_estimate)[last_hours].any():
            before = month - MONTH
            made_from = self._key(self.made_from(before))
            end = self._through_cache(
                f"ends/{before}", made_from, MonthEnd, lambda: self._end(before)
            )
            estimates = cells.filled.estimates
            (
                estimates.lower[last_hours],
                estimates.value[last_hours],
                estimates.upper[last_hours],
            ) = end.band
        return cells

    def _span(self, month: np.datetime64) -> Span:
        return month_span(month, self.known_until, self._settings.max_days_unmeasured)

    def _fill(self, month: np.datetime64, _made_from: str) -> Cells:
        span, first = self._span(month), hour_of(day_of(month) - DAY)
        stop = max(span.stop, hour_of(month))
        observed = self._history.read(span.first, stop, self._settings.use_weather)
        panel, origins = observed.panel, observed.origins
        count = origins.shape[1]
        is_operating = np.zeros(panel.values.shape, bool)
        is_operating[:, :count] = in_operation(panel.start, panel.values[:, :count], origins)
        rows = slice(hours_between(panel.start, first), hours_between(panel.start, month + MONTH))
        wanted = np.zeros_like(is_operating)
        wanted[rows.start + 24 : rows.stop] = True

        fitted, notes = None, []
        if (is_operating & wanted).any():
            try:
                fitted = self._model_for(span)
            except NUMERICAL_FAILURES as error:
                notes.append(
                    f"No model could be fitted ({error!r}); one of the month's span stood in."
                )
        fill = partial(
            fill_panel,
            panel,
            self._options,
            fitted=fitted,
            in_operation=is_operating,
            estimates_doubtful=True,
        )
        filled = fill(observed.is_invalid, wanted=wanted)
        # A suspect reading informs the estimates, so its own takes a fill that does not see it.
        is_suspect = filled.is_flagged(Flag.SUSPECT) & ~filled.is_flagged(DOUBTFUL)
        if (own := is_suspect & wanted & panel.is_target).any():
            blind = fill(observed.is_invalid | is_suspect, wanted=own).estimates
            for name in ("value", "lower", "upper"):
                getattr(filled.estimates, name)[own] = getattr(blind, name)[own]
        filled = filled.part(rows, count)
        estimates = replace(filled.estimates, notes=(*notes, *filled.estimates.notes))
        filled = replace(filled, estimates=estimates)
        is_hole = is_operating.any(axis=1) & (origins == Origin.NOTHING).all(axis=1)
        heard_until = span.heard_until(self.known_until, panel.times[is_hole])
        return self._label(
            filled,
            span,
            heard_until,
            is_operating[rows, :count],
            origins[rows],
            observed.is_withdrawn[rows],
        )

    def _label(
        self,
        filled: Filled,
        span: Span,
        heard_until: np.datetime64,
        is_operating: np.ndarray,
        origins: np.ndarray,
        is_withdrawn: np.ndarray,
    ) -> Cells:
        is_measured = ~np.isnan(filled.measured)
        is_polled = np.isin(origins, (Origin.FEED, Origin.FEED_BLANK)).any(axis=1, keepdims=True)
        conditions = {
            Cause.REJECTED: ~np.isnan(filled.reported),
            Cause.WITHDRAWN: is_withdrawn,
            Cause.VALIDATED_BLANK: origins == Origin.VALIDATED,
            Cause.NOT_FETCHED: (origins == Origin.NOTHING) & ~is_polled,
        }
        causes = np.select(list(conditions.values()), list(conditions), Cause.NOT_REPORTED)
        # An hour that we never fetched says nothing of whether the network was silent.
        is_ours = (causes == Cause.NOT_FETCHED) & (filled.unfilled == Unfilled.NETWORK_SILENT)
        filled.unfilled[is_ours] = Unfilled.NO_SUPPORT

        days = filled.panel.times.astype("M8[D]")[:, None]
        is_past = days + MEASUREMENTS_SETTLE_AFTER <= heard_until
        return Cells(
            filled,
            in_operation=is_operating,
            validated=is_measured & (origins == Origin.VALIDATED),
            causes=causes.astype(np.int8),
            settled=is_past & (is_measured | ~is_operating | span.is_final),
            is_final=span.is_final,
        )

    def _end(self, month: np.datetime64) -> MonthEnd:
        found = self._month(month, self.made_from(month)).filled.estimates
        return MonthEnd(found.band[:, -LEAD_HOURS:], bool(found.notes))

    def _model_for(self, span: Span) -> Fitted | None:
        days = self._history.catalog.days_with_data
        days = days[(days >= span.model_first) & (days < span.model_stop)]
        if len(days) < LEAST_MODEL_DAYS or not find_method(self._settings.method).fit:
            return None
        first, stop = days[0], days[-1] + DAY
        return self._model(first, stop, self._key(self._history.catalog.digest(first, stop)))

    def _load_or_fit(self, first: np.datetime64, stop: np.datetime64, made_from: str) -> Fitted:
        def fit() -> Fitted:
            log.info("Fitting %s on %s to %s", self._settings.method, first, stop - DAY)
            observed = self._history.read(first, stop, self._settings.use_weather)
            return fit_panel(observed.panel, self._options, observed.is_invalid)

        if stop + 2 * 31 * DAY < self.known_until:  # only one month will ever use it
            return saving.from_bytes(Fitted, saving.to_bytes(fit()))
        return self._through_cache(f"models/{self._settings.method}-{stop}", made_from, Fitted, fit)

    def _through_cache(
        self, name: str, made_from: str, kind: type[Cached], make: Callable[[], Cached]
    ) -> Cached:
        with suppress(ValueError):  # it is absent, or another version wrote it
            return saving.from_bytes(kind, self._cache.get(name, made_from) or b"")
        body = saving.to_bytes(made := make())
        if not (isinstance(made, MonthEnd) and made.had_trouble):
            self._cache.put(name, body, made_from)
        return saving.from_bytes(kind, body)  # so that it agrees to the bit with a cached one

    def _key(self, observations: str) -> str:
        return fingerprint(CODE_VERSION, self._options, observations)
