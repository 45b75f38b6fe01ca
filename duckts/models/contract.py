"""What a model is. Every method works on a whole batch, so Python does nothing per series."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.runtime import Floats, Ints, Ragged, Remarks, Texts, map_series
from duckts.kernels.seasons import shortest_season
from duckts.models.distributions import Distribution

Estimates = dict[str, Any]  # JSON values. Users store these in `frozen`, so a name never changes meaning.


@dataclass(frozen=True)
class History:
    """Series on a regular grid. Each begins and ends with a value; between, NaN is missing."""

    y: Ragged
    periods: tuple[float, ...]  # shared by the batch, shortest first, each above 1
    regressors: Ragged  # laid out as `y`, a column for each name; finite wherever `y` is observed
    regressor_names: tuple[str, ...]
    calendar_index: Ints  # (calendar_index + t) % period is the season of y[t], January being 0
    elapsed: Ints  # steps from the origin of time terms to y[0]: 0, except under a frozen fit
    # Under a log or a power, other units shift `y`. An automatic choice must then not depend on where 0 is.
    zero_is_arbitrary: bool = False

    @staticmethod
    def plain(y: Ragged, periods: tuple[float, ...] = ()) -> History:
        zeros = np.zeros(len(y), np.int64)
        return History(y, periods, y.blank(0), (), zeros, zeros)

    def __len__(self) -> int:
        return len(self.y)

    @property
    def period(self) -> int:
        return shortest_season(self.periods)

    def with_values(self, flat: Floats) -> History:
        return replace(self, y=self.y.like(flat))

    def with_regressors(self, columns: Sequence[int]) -> History:
        """Only these of the regressors, in this order."""
        regressors = self.regressors.like(self.regressors.flat.take(columns, axis=1))
        names = tuple(self.regressor_names[column] for column in columns)
        return replace(self, regressors=regressors, regressor_names=names)

    def take(self, series: Ints) -> History:
        return replace(
            self,
            y=self.y.take(series),
            regressors=self.regressors.take(series),
            calendar_index=self.calendar_index[series],
            elapsed=self.elapsed[series],
        )


@dataclass(frozen=True)
class Future:
    """The steps that follow each series' last value."""

    regressors: Floats  # (series, step, regressor)

    @staticmethod
    def plain(size: int, horizon: int) -> Future:
        return Future(np.empty((size, horizon, 0)))

    @property
    def horizon(self) -> int:
        return self.regressors.shape[1]

    def with_regressors(self, columns: Sequence[int]) -> Future:
        return Future(self.regressors.take(columns, axis=2))

    def take(self, series: Ints) -> Future:
        return Future(self.regressors[series])


@dataclass(frozen=True)
class Coefficient:
    """One term across the batch. A NaN estimate means that the series' model lacks the term."""

    term: str
    estimate: Floats
    std_error: Floats
    vif: Floats | None = None  # the variance inflation factor, which only least squares gives


@dataclass(frozen=True)
class Report:
    """What `ts_fit` shows, an entry per series. NaN marks a figure that the model does not have."""

    coefficients: Sequence[Coefficient]
    sigma2: Floats
    log_lik: Floats  # the full Gaussian one
    parameters: Floats  # k of the information criteria, the variance included
    n: Floats  # terms in the likelihood
    residual_df: Floats  # of the Student's t behind the p-values; infinite for a normal
    period: Floats
    # A family's own columns, by name. The first axis is the series; NaN pads a second.
    details: dict[str, NDArray[Any]] = field(default_factory=dict)


class Fit(ABC):
    """A model fitted to a batch. Whatever it gives for a series that `remarks` fails is ignored."""

    history: History
    remarks: Remarks

    @abstractmethod
    def selected(self) -> Texts:
        """What was fitted, in notation that leaves nothing to choose."""

    @abstractmethod
    def forecast(self, future: Future) -> Distribution: ...

    @abstractmethod
    def fitted(self) -> Floats:
        """One-step forecasts of `history.y.flat`; NaN where there is none."""

    def innovations(self) -> Floats:
        """The errors that the model takes to be white noise."""
        return self.history.y.flat - self.fitted()

    @abstractmethod
    def report(self) -> Report: ...

    def report_without_likelihood(self, coefficients: Sequence[Coefficient], period: Floats) -> Report:
        errors, absent = self.history.y.like(self.innovations()), np.full(len(self.history), np.nan)
        sigma2, n = map_series(root_mean_square, errors) ** 2, errors.observed().astype(float)
        return Report(coefficients, sigma2, absent, absent, n, absent, period)

    @abstractmethod
    def estimates(self) -> list[Estimates]:
        """For each series, what the model named by `selected` needs to `restore` this fit."""


class Model(ABC):
    """An immutable specification, built from notation by its line in `registry`."""

    family: ClassVar[str]

    @property
    def takes_regressors(self) -> bool:
        return False

    @property
    def needs_season(self) -> bool:
        """Whether it names a seasonal part. Inside `stl`, any other model is given no periods."""
        return False

    @property
    def core(self) -> Model:
        """The model whose report this one gives: itself, unless it wraps just one."""
        return self

    def outline(self, estimates: Estimates) -> tuple[Model, Estimates]:
        """The same stored fit, with whatever differs by series moved from the model into the estimates.

        Series with equal outlines are restored as one batch, so a model must be hashable.
        """
        return self, estimates

    @abstractmethod
    def fit(self, history: History) -> Fit:
        """Trouble with a series goes into the fit's remarks; it never raises."""

    @abstractmethod
    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        """Apply stored estimates, one set per series, without estimating again.

        Damaged estimates raise KeyError, TypeError or ValueError before they reach a kernel.
        """
