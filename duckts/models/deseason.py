"""`deseason(M)`: M on the series less its seasons, which keep only what repeats from cycle to cycle."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.runtime import Each, Floats, Ints, Remarks, for_each_series, map_series
from duckts.kernels.seasonal_filter import KALMAN, continue_season, filter_seasons
from duckts.models.contract import Fit, Future, History, Model, Report
from duckts.models.distributions import Distribution, Normal
from duckts.models.notation import Call
from duckts.models.routing import fit_sound
from duckts.models.stl import Reseasoned
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model, stored_for


def build(call: Call) -> Model:
    call.allow(arguments=1)
    return Deseason(inner_model(call))


class Deseason(Wrapper):
    family = "deseason"

    @property
    def needs_season(self) -> bool:
        return True

    def wrap(self, history: History, estimates: Stored) -> Fit:
        periods = usable_periods(history)
        remarks, lengths, needed = Remarks(len(history)), history.y.lengths, int(2 * periods.max(initial=0))
        remarks.fail(
            not needed, "deseason needs a season but the series has none; give period, or leave it out"
        )
        remarks.fail(
            lengths < needed,
            lambda i: (
                f"deseason needs two seasons, {needed} points, but the series has {lengths[i]}; leave it out"
            ),
        )

        def fit(series: Ints, sound: History) -> Fit:
            seasons = Seasons.of(sound, periods)
            adjusted = sound.with_values(sound.y.flat - seasons.past)
            if not self.inner.needs_season:
                adjusted = replace(adjusted, periods=())
            own = stored_for(estimates, series)
            return _DeseasonFit(sound, self.fit_inner(adjusted, own, Remarks(len(sound))), seasons)

        return fit_sound(history, remarks, fit)


def usable_periods(history: History) -> Floats:
    return np.array([period for period in history.periods if period >= 2], float)


@dataclass(frozen=True)
class Seasons:
    periods: Floats
    past: Floats  # their sum, laid out as the values
    cycles: list[Floats]  # for each period, (series, phase)
    doubt: Floats  # the standard deviation that they add to a forecast

    @staticmethod
    def of(history: History, periods: Floats) -> Seasons:
        ends = np.ceil(periods).astype(np.int64).cumsum()
        past, cycles = history.y.blank(), np.empty((len(history), ends[-1]))
        start = Each(history.calendar_index)
        doubt = map_series(filter_seasons, history.y, start, periods, KALMAN, past, Each(cycles))
        return Seasons(periods, past.flat, [part.copy() for part in np.hsplit(cycles, ends[:-1])], doubt)

    def forecast(self, start: Ints, horizon: int) -> Normal:
        ahead = np.zeros((len(start), horizon))
        for cycle, period in zip(self.cycles, self.periods.tolist(), strict=True):
            for_each_series(continue_season, Each(cycle), Each(start), period, Each(ahead))
        return Normal(ahead, self.doubt[:, None])


class _DeseasonFit(WrappedFit):
    def __init__(self, history: History, inner: Fit, seasons: Seasons) -> None:
        super().__init__(history, inner, "deseason")
        self.seasons = seasons

    def fitted(self) -> Floats:
        return self.inner.fitted() + self.seasons.past

    def report(self) -> Report:
        return replace(self.inner.report(), period=np.full(len(self.history), self.seasons.periods[0]))

    def forecast(self, future: Future) -> Distribution:
        start = self.history.calendar_index + self.history.y.lengths
        return Reseasoned(self.inner.forecast(future), self.seasons.forecast(start, future.horizon))
