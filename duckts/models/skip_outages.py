"""`skip_outages(M)`: M on the series without its outages. A stock-out is no measure of demand."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from duckts.kernels.outages import blank_outages
from duckts.kernels.runtime import Bools, Floats, Ints, Remarks, for_each_series
from duckts.models.contract import Fit, Future, History, Model
from duckts.models.cropping import CroppedFit, cropped
from duckts.models.distributions import Distribution
from duckts.models.notation import Call
from duckts.models.wrapping import Stored, Wrapper, inner_model

_LONGEST = 3  # steps at the end; or a whole season, if that is a week of days or a day of hours
_LASTING = 0.1  # the chance allowed that an outage at the end goes on


def build(call: Call) -> Model:
    call.allow(arguments=1)
    return SkipOutages(inner_model(call))


class SkipOutages(Wrapper):
    family = "skip_outages"

    def wrap(self, history: History, estimates: Stored) -> Fit:
        cleaned, remarks = without_outages(history), Remarks(len(history))
        skipped = history.y.observed() - cleaned.y.observed()
        remarks.note(skipped == 1, "1 zero was skipped as a stock-out or an outage")
        remarks.note(skipped > 1, lambda i: f"{skipped[i]} zeros were skipped as a stock-out or an outage")
        remarks.note(
            cleaned.y.lengths < history.y.lengths, "the forecast assumes that the series comes back from 0"
        )
        return _SkippingFit(history, self.fit_inner(cleaned, estimates, remarks), "skip_outages", 0)


def without_outages(history: History) -> History:
    """Outages become gaps, and one at the end is cut off."""
    y, period = history.y, history.period
    if not (y.flat == 0).any():
        return history
    longest, cleaned = period if period in (5, 7) or period % 24 == 0 else _LONGEST, y.blank()
    for_each_series(blank_outages, y, y.like(_unexplained_zeros(history).astype(float)), longest, cleaned)
    lengths = y.reduce(np.maximum, np.where(np.isnan(cleaned.flat), 0, y.positions() + 1))
    return cropped(history.with_values(cleaned.flat), 0, lengths)


def _unexplained_zeros(history: History) -> Bools:
    """Zeros that recur in no other run a season away, and that no unusual regressor accounts for."""
    y, positions = history.y, history.y.positions()
    zero = y.flat == 0
    unexplained, runs = zero.copy(), np.cumsum(np.abs(y.flat) > 0)
    for lag in {int(rounded(period)) for period in history.periods for rounded in (np.floor, np.ceil)}:
        recurs = zero[lag:] & zero[:-lag] & (positions[lag:] >= lag) & (runs[lag:] != runs[:-lag])
        unexplained[lag:] &= ~recurs
        unexplained[:-lag] &= ~recurs
    for x in history.regressors.flat.T:
        usual = np.where(np.abs(y.flat) > 0, x, np.nan)
        unexplained &= (y.spread(y.reduce(np.fmin, usual)) <= x) & (x <= y.spread(y.reduce(np.fmax, usual)))
    return unexplained


class _SkippingFit(CroppedFit):
    """The inner fit may end early. Its forecast then starts with the steps that were cut off."""

    @property
    def _cut(self) -> Ints:
        return self.history.y.lengths - self.inner.history.y.lengths

    def _forecast_from_cut(self, future: Future) -> tuple[Distribution, Bools]:
        """And which of its steps lie within the history."""
        cut, (size, horizon, width) = self._cut[:, None], future.regressors.shape
        steps = np.arange(cut.max() + horizon)
        past, regressors = steps < cut, np.zeros((size, len(steps), width))
        regressors[past] = np.nan_to_num(self.history.regressors.flat[~self.kept])
        regressors[np.arange(size)[:, None], cut + np.arange(horizon)] = future.regressors
        return self.inner.forecast(Future(regressors)), past

    def forecast(self, future: Future) -> Distribution:
        return _Resumed(self._forecast_from_cut(future)[0], self._cut[:, None], future.horizon)

    def fitted(self) -> Floats:
        fitted = super().fitted()
        if self._cut.any():
            no_future = Future(np.empty((len(self.history), 0, len(self.history.regressor_names))))
            forecast, past = self._forecast_from_cut(no_future)
            fitted[~self.kept] = forecast.mean()[past]
        return fitted


@dataclass(frozen=True)
class _Resumed(Distribution):
    inner: Distribution
    cut: Ints  # (series, 1)
    horizon: int

    def _ahead(self, values: Floats) -> Floats:
        return np.take_along_axis(values, self.cut + np.arange(self.horizon), 1)

    def mean(self) -> Floats:
        return self._ahead(self.inner.mean())

    def std_dev(self) -> Floats:
        return self._ahead(self.inner.std_dev())

    def quantile(self, probability: float) -> Floats:
        quantile = self._ahead(self.inner.quantile(probability))
        return np.where((self.cut > 0) & (probability <= _LASTING), np.minimum(quantile, 0), quantile)
