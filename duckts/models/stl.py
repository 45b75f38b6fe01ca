"""`stl(M)`: M on the seasonally adjusted series, with the last cycle of each season added back."""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.limits import MAX_GRID
from duckts.kernels.mstl import PERIODIC, decompose_stl
from duckts.kernels.runtime import CallError, Floats, Ints, Remarks, for_each_series, map_series
from duckts.kernels.vectors import dot, standardise
from duckts.models.benchmarks import WalkFit
from duckts.models.contract import Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution, Normal
from duckts.models.notation import Call, Node, flag, whole
from duckts.models.routing import fit_sound
from duckts.models.unseen import note_unseen_seasons
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model, stored_for


def build(call: Call) -> Model:
    call.allow(arguments=1, keywords=("seasonal_window", "trend_window", "seasonal_degree", "robust"))
    given = call.keywords
    periodic = given.get("seasonal_window") == Call("periodic")
    return Stl(
        inner_model(call),
        PERIODIC if periodic else _window(given.get("seasonal_window"), "seasonal_window, unless periodic,"),
        _window(given.get("trend_window"), "trend_window"),
        whole(given.get("seasonal_degree", 0.0), "seasonal_degree", 0, 1),
        flag(given.get("robust", Call("false")), "robust"),
    )


def _window(node: Node | None, what: str) -> int | None:
    if node is None:
        return None
    if (window := whole(node, what, 3, MAX_GRID)) % 2 == 0:
        raise CallError(f"{what} must be odd")
    return window


@dataclass(frozen=True)
class Stl(Wrapper):
    seasonal_window: int | None
    trend_window: int | None
    seasonal_degree: int
    robust: bool
    family = "stl"

    @property
    def needs_season(self) -> bool:
        return True

    def wrap(self, history: History, estimates: Stored) -> Fit:
        # Halves round down, so that two cycles of a season that counts are never more than the series.
        periods = sorted({math.ceil(period - 0.5) for period in history.periods})
        remarks, lengths, needed = Remarks(len(history)), history.y.lengths, 2 * max(periods, default=0)
        remarks.fail(not periods, "stl needs a season but the series has none; give period, or leave stl out")
        remarks.fail(
            lengths < needed,
            lambda i: (
                f"stl needs two seasons, {needed} points, but the series has {lengths[i]}; leave stl out"
            ),
        )

        def fit(series: Ints, sound: History) -> Fit:
            return self._adjust(sound, periods, stored_for(estimates, series))

        return fit_sound(history, remarks, fit)

    def _adjust(self, history: History, periods: list[int], estimates: Stored) -> Fit:
        y, remarks = history.y, Remarks(len(history))
        windows = None if self.seasonal_window is None else [self.seasonal_window] * len(periods)
        seasonals = decompose_stl(y, periods, windows, self.seasonal_degree, self.trend_window, self.robust)[
            1
        ]
        seasonal = seasonals.sum(axis=1)
        remarks.fail(
            y.count(~np.isfinite(seasonal)) > 0, "the decomposition is not finite; rescale the values"
        )
        note_unseen_seasons(y, periods[0], True, remarks)
        adjusted = history.with_values(y.flat - seasonal)
        if not self.inner.needs_season:
            adjusted = replace(adjusted, periods=())
        seasons = [
            WalkFit(History.plain(y.like(np.ascontiguousarray(component))), "snaive", period, None)
            for period, component in zip(periods, seasonals.T, strict=True)
        ]
        return _StlFit(history, self.fit_inner(adjusted, estimates, remarks), self._settings(), seasons)

    def _settings(self) -> str:
        settings = {
            "seasonal_window": "periodic" if self.seasonal_window == PERIODIC else self.seasonal_window,
            "trend_window": self.trend_window,
            "seasonal_degree": self.seasonal_degree,
            "robust": self.robust and "true",
        }
        return "".join(f", {name} = {value}" for name, value in settings.items() if value)


class _StlFit(WrappedFit):
    def __init__(self, history: History, inner: Fit, settings: str, seasons: Sequence[WalkFit]) -> None:
        super().__init__(history, inner, "stl", settings)
        self.seasons = seasons

    def fitted(self) -> Floats:
        return functools.reduce(np.add, (season.fitted() for season in self.seasons), self.inner.fitted())

    def innovations(self) -> Floats:
        return self.history.y.flat - self.fitted()

    def report(self) -> Report:
        return replace(self.inner.report(), period=np.full(len(self.history), float(self.seasons[0].lag)))

    def forecast(self, future: Future) -> Distribution:
        parts = [season.forecast(future) for season in self.seasons]
        location = functools.reduce(np.add, (part.location for part in parts))
        scale = functools.reduce(np.hypot, (part.scale for part in parts))
        return Reseasoned(self.inner.forecast(future), Normal(location, scale), self._correlation()[:, None])

    def _correlation(self) -> Floats:
        """Between the residuals of the adjusted series and those of the seasons; 0 where they cannot tell."""
        y = self.history.y
        seasonal = functools.reduce(np.add, (season.innovations() for season in self.seasons))
        adjusted = self.inner.history.y.flat - self.inner.fitted()
        unpaired = np.isnan(seasonal + adjusted)
        scores = y.blank(), y.blank()
        for residuals, own in zip((seasonal, adjusted), scores, strict=True):
            for_each_series(standardise, y.like(np.where(unpaired, np.nan, residuals)), own)
        pairs = y.lengths - y.count(unpaired)
        return np.where(pairs > 2, np.nan_to_num(map_series(dot, *scores) / pairs).clip(-1, 1), 0)


@dataclass(frozen=True)
class Reseasoned(Distribution):
    """The sum of two forecasts whose errors have a correlation."""

    adjusted: Distribution
    seasonal: Normal
    correlation: Floats | float = 0.0

    def mean(self) -> Floats:
        return self.adjusted.mean() + self.seasonal.location

    def std_dev(self) -> Floats:
        return self._add(self.adjusted.std_dev(), self.seasonal.scale)

    def quantile(self, probability: float) -> Floats:
        """Distances from the median add as spreads do: exact for a normal, and it keeps another's skew."""
        median = self.adjusted.quantile(0.5)
        distance = self._add(
            self.adjusted.quantile(probability) - median,
            self.seasonal.quantile(probability) - self.seasonal.location,
        )
        return median + self.seasonal.location + np.copysign(distance, probability - 0.5)

    def _add(self, a: Floats, b: Floats) -> Floats:
        """The root of a² + b² + 2ρab, without the squares."""
        return np.hypot(a + self.correlation * b, np.sqrt(1 - self.correlation**2) * b)
