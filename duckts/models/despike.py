"""`despike(M)`: M on the series with its spikes replaced by typical values."""

from __future__ import annotations

import numpy as np

from duckts.kernels.runtime import Floats, Ints, Remarks, for_each_series
from duckts.kernels.spikes import remove_spikes
from duckts.models.contract import Fit, Future, History, Model
from duckts.models.deseason import Seasons, usable_periods
from duckts.models.distributions import Distribution
from duckts.models.notation import Call
from duckts.models.wrapping import Stored, WrappedFit, Wrapper, inner_model

_MOST_SPIKES = 0.04  # beyond this share of the values, spikes are the series' nature, and all stay


def build(call: Call) -> Model:
    call.allow(arguments=1)
    return Despike(inner_model(call))


class Despike(Wrapper):
    family = "despike"

    def wrap(self, history: History, estimates: Stored) -> Fit:
        (cleaned, spikes), remarks = without_spikes(history), Remarks(len(history))
        remarks.note(spikes == 1, "1 spike was replaced by a typical value")
        remarks.note(spikes > 1, lambda i: f"{spikes[i]} spikes were replaced by typical values")
        return _DespikeFit(history, self.fit_inner(cleaned, estimates, remarks), "despike")


def without_spikes(history: History) -> tuple[History, Ints]:
    """The cleaned history, and the number of spikes in each series."""
    y, periods = history.y, usable_periods(history)
    seasonal, rough, cleaned = y.like(np.zeros_like(y.flat)), y.like(y.flat.copy()), y.blank()
    if len(periods) and len(series := np.flatnonzero(y.lengths >= int(2 * periods[-1]))):
        # A huge spike would pass for part of the season, so such ones go first.
        cycles = np.outer(periods, [-2, -1, 1, 2]).ravel()
        lags = np.unique([np.floor(cycles), np.ceil(cycles)]).astype(np.int64)
        for_each_series(remove_spikes, y, seasonal, lags, rough)
        seasons = Seasons.of(history.with_values(rough.flat).take(series), periods)
        seasonal.flat[y.locate(series, 0, y.lengths[series]).flat] = seasons.past
    for_each_series(remove_spikes, y, seasonal, np.empty(0, np.int64), cleaned)
    spikes = y.count(np.abs(cleaned.flat - y.flat) > 0)
    spikes[spikes > np.maximum(_MOST_SPIKES * y.observed(), 1)] = 0
    # A replacement stays within the values seen, so that a positive series stays positive.
    limits = (y.spread(y.reduce(extreme, y.flat)) for extreme in (np.fmin, np.fmax))
    return history.with_values(np.where(y.spread(spikes > 0), np.clip(cleaned.flat, *limits), y.flat)), spikes


class _DespikeFit(WrappedFit):
    def fitted(self) -> Floats:
        return self.inner.fitted()

    def forecast(self, future: Future) -> Distribution:
        return self.inner.forecast(future)
