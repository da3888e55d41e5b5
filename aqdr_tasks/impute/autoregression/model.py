"""A fitted model, and how one is fitted."""

from dataclasses import dataclass
from typing import Self

from aqdr_tasks.core.panel import Panel
from aqdr_tasks.impute.autoregression.dynamics import Dynamics, EmSettings, Encoded
from aqdr_tasks.impute.autoregression.encoding import Encoder
from aqdr_tasks.impute.autoregression.regression import Regression
from aqdr_tasks.impute.autoregression.validation import calibrate
from aqdr_tasks.impute.intervals import Calibration
from aqdr_tasks.impute.masks import measured_targets

CORRECTED_FROM_STEPS = 7 * 24  # a shorter record calibrates its own intervals, as `statespace`


@dataclass(frozen=True)
class GroupModel:
    """All that is known of one group of series. It has either a regression or a calibration."""

    encoder: Encoder
    dynamics: Dynamics
    regression: Regression | None  # for the residual correction, which brings its own intervals
    calibration: Calibration | None

    @classmethod
    def fit(cls, panel: Panel, is_corrected: bool) -> tuple[Self, Encoded]:
        """A model of a panel whose series all vary, and the panel as the last E step filled it."""
        is_corrected = (
            is_corrected and measured_targets(panel).any(axis=1).sum() >= CORRECTED_FROM_STEPS
        )
        encoder = Encoder.fit(panel)
        encoded = Encoded.of(panel, encoder)
        settings = EmSettings.choose(
            encoded, encoder, has_regimes=is_corrected and panel.step_hours < 24
        )
        dynamics, encoded = settings.fit(encoded)
        if is_corrected:
            stations, variables = (labels[: len(encoder.targets)] for labels in encoder.labels)
            regression = Regression.fit(encoded, stations, variables, dynamics.partial_correlation)
            return cls(encoder, dynamics, regression, None), encoded
        calibration = calibrate(panel, encoder, settings, dynamics, encoded)
        return cls(encoder, dynamics, None, calibration), encoded


@dataclass(frozen=True)
class Model:
    groups: tuple[GroupModel, ...]
