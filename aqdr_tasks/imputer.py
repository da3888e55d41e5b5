"""The gap filler as an estimator: fit once, apply later, save and load."""

from dataclasses import KW_ONLY, dataclass, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from aqdr_tasks.core.errors import InputError
from aqdr_tasks.core.filled import Filled
from aqdr_tasks.core.panel import spell_step
from aqdr_tasks.files.cells.sources import read_bytes
from aqdr_tasks.files.hints import Hints
from aqdr_tasks.files.network import Network, Source, read_network
from aqdr_tasks.files.write.tables import replacing
from aqdr_tasks.impute import saving
from aqdr_tasks.impute.draws import check_draws
from aqdr_tasks.impute.limits import Limits
from aqdr_tasks.impute.methods import check_method
from aqdr_tasks.impute.outcome import log_outcome
from aqdr_tasks.impute.recovery import Fitted, Options, fill_panel, fit_panel

FEW_STEPS = 24  # a shorter table may show a longer step than its own, by the rows that it lacks


@dataclass(frozen=True)
class Saved:
    """What a model's file holds."""

    options: Options
    fitted: Fitted


@dataclass(eq=False)
class Imputer:
    """Fills gaps with what it learned from a history. It follows scikit-learn's conventions.

    A table is a pandas or Polars frame, or the path of a file, in any shape that `fill` takes. A
    result is the kind of frame that was given.

    Args:
        method: `auto`, `statespace`, `linear`, `svt`, `isvt` or `dynamic`. The last four learn
            nothing from a history.
        use_weather: Whether weather informs the other series.
        max_days_unmeasured, max_network_silence_hours, max_gap: The limits on filling, as in
            `Limits`. None lifts one.
        stations: A table of `station`, `lat` and `lon`.
        table_options: What the tables may not say for themselves: the fields of `Hints`.
    """

    method: str = "auto"
    _: KW_ONLY
    use_weather: bool = True
    max_days_unmeasured: int | None = Limits.max_days_unmeasured
    max_network_silence_hours: int | None = Limits.max_network_silence_hours
    max_gap: float | None = None
    stations: Source = None
    table_options: dict[str, Any] | None = None

    def fit(self, history: Source, y: object = None) -> Self:
        """Learn from a table. `y` is ignored."""
        return self.fit_network(self._read(history))

    def transform(self, table: Source) -> Any:
        """The table in its own shape, with estimates in its gaps and nothing to mark them.

        A gap that nothing supports stays NaN.
        """
        network = self.read(table)
        return network.to_unmarked(self.fill_network(network))

    def fit_transform(self, table: Source, y: object = None) -> Any:
        return self.fit(table).transform(table)

    def fill(self, table: Source) -> Any:
        """The table with its gaps filled and marked, as `aqdr_tasks.fill` gives it."""
        network = self.read(table)
        return network.to_frame(self.fill_network(network))

    def sample(self, table: Source, draws: int = 20, seed: int = 0) -> Any:
        """Completed copies of what `fill` gives, one after another, numbered in a `draw` column."""
        check_draws(draws, seed)
        network = self.read(table)
        return network.to_draws(self.fill_network(network), draws, seed)

    def save(self, path: str | PathLike[str]) -> None:
        """Write what was learned, with the method and the limits. Loading it runs no code."""
        with replacing(Path(path)) as file:
            file.write(saving.to_bytes(Saved(self.options, self._fitted)))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        body = read_bytes(Path(path))
        try:
            saved = saving.from_bytes(Saved, body)
        except ValueError as error:
            raise InputError(f"{path} is {error}.") from None
        imputer = cls.with_options(saved.options)
        imputer.fitted_ = saved.fitted
        return imputer

    # For callers that have read a table already

    @classmethod
    def with_options(cls, options: Options) -> Self:
        return cls(
            options.method,
            use_weather=options.use_weather,
            max_days_unmeasured=options.limits.max_days_unmeasured,
            max_network_silence_hours=options.limits.max_network_silence_hours,
            max_gap=options.limits.max_gap_hours,
        )

    @property
    def options(self) -> Options:
        limits = Limits(self.max_days_unmeasured, self.max_network_silence_hours, self.max_gap)
        return Options(check_method(self.method), self.use_weather, limits)

    def read(self, table: Source) -> Network:
        """A later table, on the step of the history."""
        step, network = self._fitted.step_seconds, self._read(table)
        if (own := network.panel.step_seconds) == step:
            return network
        if len(network.panel.values) < FEW_STEPS:
            return self._read(table, step_seconds=step)
        raise InputError(
            f"{network.records.table.name} has a step of {spell_step(own)}, but the model was "
            f"fitted on one of {spell_step(step)}. Fit another."
        )

    def fit_network(self, network: Network) -> Self:
        self.fitted_ = fit_panel(network.panel, self.options, network.is_invalid)
        self.feature_names_in_ = np.array(network.labels, object)
        self.n_features_in_ = len(self.feature_names_in_)
        return self

    def fill_network(self, network: Network) -> Filled:
        filled = fill_panel(network.panel, self.options, network.is_invalid, self._fitted)
        log_outcome(filled)
        return filled

    # What scikit-learn asks for. Inheriting it would add half a second to every command.

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **parameters: Any) -> Self:
        if unknown := parameters.keys() - self.get_params():
            raise InputError(f"Imputer has no parameter {unknown.pop()!r}.")
        vars(self).update(parameters)
        return self

    def set_output(self, *, transform: str | None = None) -> Self:
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array(
            self.feature_names_in_ if input_features is None else input_features, object
        )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(allow_nan=True)
        return Tags(None, TargetTags(required=False), TransformerTags(), input_tags=inputs)

    @property
    def _fitted(self) -> Fitted:
        if "fitted_" not in vars(self):
            raise InputError("This Imputer has learned nothing yet. Call `fit` or `Imputer.load`.")
        return self.fitted_

    def _read(self, table: Source, **hints: Any) -> Network:
        return read_network(table, Hints(**(self.table_options or {}) | hints), self.stations)
