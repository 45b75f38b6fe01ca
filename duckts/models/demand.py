"""`demand` and `demand[7]`: sparse demand with a season, as a chance of a sale and a size."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from duckts.kernels import demand
from duckts.kernels.limits import MAX_PERIOD
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Bools, Each, Floats, Ragged, Remarks, Texts, for_each_series, map_series
from duckts.models.contract import Coefficient, Estimates, Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.estimates import store, stored
from duckts.models.notation import Call, whole
from duckts.models.routing import fit_sound
from duckts.models.wrapping import Stored, stored_for

_WEIGHTS = len(demand.SMOOTHING_WEIGHTS)
_FADED = 1e-6  # of the largest sale; a level below this is 0


def build(call: Call) -> Model:
    call.allow(parts=("period",))
    return Demand(None if call.period is None else whole(call.period, "demand's period", 1, MAX_PERIOD))


def sells_more_than_is_returned(y: Ragged) -> Bools:
    return y.reduce(np.add, np.nan_to_num(y.flat)) > 0


@dataclass(frozen=True)
class Demand(Model):
    period: int | None
    family = "intermittent"

    @property
    def needs_season(self) -> bool:
        return (self.period or 1) > 1

    def fit(self, history: History) -> Fit:
        return self._fit(history, None)

    def restore(self, history: History, estimates: Sequence[Estimates]) -> Fit:
        return self._fit(history, estimates)

    def _fit(self, history: History, estimates: Stored) -> Fit:
        y, remarks, period = history.y, Remarks(len(history)), self.period or history.period
        has_returns = y.count(y.flat < 0) > 0
        remarks.fail(
            has_returns & ~sells_more_than_is_returned(y),
            "demand needs sales that outweigh the negative values; use another model",
        )
        remarks.note(has_returns, "negative values were taken as returns of the sales before them")
        if period > 1 and estimates is None:
            remarks.fail(
                y.lengths < 2 * period,
                f"demand[{period}] needs two seasons, {2 * period} points; use demand[1]",
            )
        return fit_sound(
            history,
            remarks,
            lambda series, sound: DemandFit(sound, period, stored_for(estimates, series)),
        )


class DemandFit(Fit):
    """The volume sold and whether anything sold are smoothed alike, each with its own season."""

    def __init__(self, history: History, period: int, estimates: Stored) -> None:
        self.history, self.period, self.remarks = history, period, Remarks(len(history))
        y, phase = history.y.blank(), Each(history.calendar_index % period)
        for_each_series(demand.net_of_returns, history.y, y)
        self.unit = map_series(magnitude, y)
        volume, sale = y.like(y.flat / y.spread(self.unit)), y.like(np.sign(y.flat))
        self._fitted, chance = y.like(np.zeros_like(y.flat)), y.blank()
        if estimates is None:
            self.volume_season, self.sale_season = self._season(volume, phase), self._season(sale, phase)
            self.shares = np.empty((len(y), _WEIGHTS))
            for_each_series(
                demand.estimate_shares,
                volume,
                phase,
                Each(self.volume_season),
                Each(self.shares),
                self._fitted,
            )
        else:
            self.volume_season = stored(estimates, "volume_season", period, low=0)
            self.sale_season = stored(estimates, "sale_season", period, low=0)
            self.shares = stored(estimates, "shares", _WEIGHTS, low=0)
        shares = Each(self.shares)
        self.volume = map_series(
            demand.mixed_level, volume, phase, Each(self.volume_season), shares, self._fitted
        )
        self.chance = map_series(demand.mixed_level, sale, phase, Each(self.sale_season), shares, chance)
        if estimates is None:
            self.variation = map_series(demand.size_variation, volume, self._fitted, chance)
        else:
            self.variation = stored(estimates, "size_variation", low=0)

    def _season(self, y: Ragged, phase: Each) -> Floats:
        indices = np.empty((len(y), self.period))
        for_each_series(demand.estimate_indices, y, phase, Each(indices))
        return indices

    def selected(self) -> Texts:
        return np.full(len(self.history), f"demand[{self.period}]", object)

    def fitted(self) -> Floats:
        return self._fitted.flat * self.history.y.spread(self.unit)

    def forecast(self, future: Future) -> Distribution:
        ends = self.history.calendar_index + self.history.y.lengths
        seasons = (ends[:, None] + np.arange(future.horizon)) % self.period
        volume = self.volume[:, None] * np.take_along_axis(self.volume_season, seasons, 1)
        volume[volume < _FADED] = 0
        chance = self.chance[:, None] * np.take_along_axis(self.sale_season, seasons, 1)
        # The volume is a share of the largest sale, which the expected size should not exceed.
        chance = np.clip(np.maximum(chance, volume), 1e-12, 1)
        return _Sparse(self.unit[:, None] * volume, chance, self.variation[:, None])

    def report(self) -> Report:
        size, unknown = len(self.history), np.full(len(self.history), np.nan)
        terms = {"level": self.unit * self.volume, "chance": self.chance, "size_variation": self.variation}
        coefficients = [Coefficient(term, estimate, unknown) for term, estimate in terms.items()]
        return self.report_without_likelihood(coefficients, np.full(size, float(self.period)))

    def estimates(self) -> list[Estimates]:
        return store(
            volume_season=self.volume_season,
            sale_season=self.sale_season,
            shares=self.shares,
            size_variation=self.variation,
        )


@dataclass(frozen=True)
class _Sparse(Distribution):
    """0, or with some chance a size from a Weibull distribution."""

    volume: Floats
    chance: Floats
    variation: Floats  # the size's standard deviation over its mean

    def mean(self) -> Floats:
        return self.volume

    def std_dev(self) -> Floats:
        return self.volume * np.sqrt((1 + self.variation**2) / self.chance - 1)

    def quantile(self, probability: float) -> Floats:
        exponent = np.minimum(self.variation, 10) ** 1.086  # Justus' approximation of 1 / shape
        scale = self.volume / self.chance / np.vectorize(math.gamma)(1 + exponent)
        quantile = scale * np.log(np.maximum(self.chance / (1 - probability), 1)) ** exponent
        # For a very rare sale even a high quantile is 0. The usual intervals should still hold the forecast.
        return np.maximum(quantile, self.volume) if probability >= 0.9 else quantile
