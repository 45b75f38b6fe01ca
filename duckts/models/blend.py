"""`blend(M, M, ...)`: a trimmed mean of the models that suit a series, with calibrated intervals."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np

from duckts.kernels.limits import MAX_MODELS
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Bools, CallError, Floats, Remarks, Texts, map_series
from duckts.models.average import Average, AverageFit, history_for, read_members
from duckts.models.contract import Coefficient, Estimates, Fit, History, Model, Report
from duckts.models.distributions import Distribution
from duckts.models.notation import Call
from duckts.models.phases import count_by_phase
from duckts.models.wrapping import notation_of

_MISFIT = 4.0  # a model is left out when its recent errors are this many times the best one's
_EXACT = 1e-9  # errors below this share of the values are all equally good
_RESIDUE = 1e-6  # of the least value other than 0; a result below this is 0 but for rounding
_CLOSED_CYCLES = 4  # a time in the season with this many values, all 0, is closed
_TRIMMED_FROM = 5  # from this many models on, the highest and the lowest are dropped
_RUNAWAY = 10.0  # and the farthest from the rest counts as at most this many times as far as the next
_EDGE = 0.975  # the quantile at which the models' intervals are read
# A mean errs less than its members. These shares of their reach gave 95% coverage in backtests of years
# and quarters, and of shorter steps.
_SHARE_OF_SLOW, _SHARE_OF_FAST = 0.95, 0.85


def build(call: Call) -> Model:
    call.allow(arguments=MAX_MODELS)
    members, weights = read_members(call)
    if weights:
        raise CallError("blend takes no weights; use average")
    return Blend(members, None)


@dataclass(frozen=True)
class Blend(Average):
    quiet: bool = False  # `auto` answers for its own choice of members, so their notes are not passed on
    family = "blend"

    def fit(self, history: History) -> Fit:
        fits = [member.fit(history_for(member, history)) for member in self.members]
        sound = np.array([~fit.remarks.failed for fit in fits])
        errors = np.where(sound, [_recent_error(fit) for fit in fits], np.nan)
        bearable = _MISFIT * np.fmin.reduce(errors) + _EXACT * map_series(magnitude, history.y)
        return self._blend(history, fits, sound & ~(errors > bearable))

    def combine(self, history: History, fits: Sequence[Fit]) -> Fit:
        """A frozen blend judges its members no further."""
        return self._blend(history, fits, np.array([~fit.remarks.failed for fit in fits]))

    def _blend(self, history: History, fits: Sequence[Fit], kept: Bools) -> Fit:
        blend = BlendFit(history, fits, kept)
        if not self.quiet:
            self._explain(blend)
        return blend

    def _explain(self, blend: BlendFit) -> None:
        for place, (fit, kept) in enumerate(zip(blend.fits, blend.kept, strict=True), 1):
            series = np.flatnonzero(kept)
            blend.remarks.absorb(fit.remarks.take(series), series)
            blend.remarks.note(fit.remarks.failed, f"model {place} could not be fitted and was left out")
            blend.remarks.note(~kept & ~fit.remarks.failed, f"model {place} fits badly and was left out")
        if blend.history.regressor_names and not all(member.takes_regressors for member in self.members):
            blend.remarks.note(True, "only the models that can use the regressors were given them")


def _recent_error(fit: Fit) -> Floats:
    """The mean absolute one-step error over the later half. NaN where there are fewer than four."""
    y = fit.history.y
    errors = np.abs(y.flat - fit.fitted())
    counted = (y.positions() >= y.spread(y.lengths // 2)) & ~np.isnan(errors)
    count = y.count(counted)
    return y.reduce(np.add, np.where(counted, errors, 0)) / np.where(count < 4, np.nan, count)


class BlendFit(AverageFit):
    def __init__(self, history: History, fits: Sequence[Fit], kept: Bools) -> None:
        self.history, self.fits, self.remarks = history, fits, Remarks(len(history))
        self.kept = kept  # (member, series)
        self.remarks.fail(kept.sum(axis=0) == 0, lambda i: fits[0].remarks.errors[i])

    def selected(self) -> Texts:
        listed: Texts = np.full(len(self.history), "", object)
        for fit, kept, follows in zip(self.fits, self.kept, self.kept.cumsum(axis=0) > 1, strict=True):
            listed += np.where(kept, np.where(follows, ", ", "").astype(object) + notation_of(fit), "")
        return "blend(" + listed + ")"

    def combine(self, forecasts: Sequence[Distribution]) -> Distribution:
        return _Blended(forecasts, self.kept[:, :, None], self.history)

    def fitted(self) -> Floats:
        kept = self.history.y.spread(self.kept.T).T
        return _trimmed_mean(np.where(kept, [fit.fitted() for fit in self.fits], np.nan))

    def estimates(self) -> list[Estimates]:
        by_series = zip(*(fit.estimates() for fit in self.fits), strict=True)
        return [
            {"models": list(itertools.compress(own, kept))}
            for own, kept in zip(by_series, self.kept.T.tolist(), strict=True)
        ]

    def report(self) -> Report:
        """The coefficients are numbered by their model's place in `selected`."""
        reports, places = [fit.report() for fit in self.fits], self.kept.cumsum(axis=0) * self.kept
        coefficients = [
            Coefficient(f"model{place}.{c.term}", np.where(own == place, c.estimate, np.nan), c.std_error)
            for report, own in zip(reports, places, strict=True)
            for place in np.unique(own[own > 0]).tolist()
            for c in report.coefficients
        ]
        return replace(super().report(), coefficients=coefficients)


def _trimmed_mean(values: Floats) -> Floats:
    """Over the first axis, where NaN is absent."""
    ordered = np.sort(values, axis=0)
    count = (~np.isnan(ordered)).sum(axis=0)
    trim = count >= _TRIMMED_FROM
    rank = np.arange(len(ordered)).reshape(-1, *[1] * count.ndim)
    inner = (rank >= trim) & (rank < count - trim)
    # Summed about the lowest, so that the mean of equal values is exact.
    lowest = np.where(trim, ordered[min(1, len(ordered) - 1)], ordered[0])
    return lowest + sum(np.where(inner, ordered - lowest, 0)) / np.maximum(count - 2 * trim, 1)


@dataclass(frozen=True)
class _Blended(Distribution):
    """Student's t with 4 degrees of freedom, with a scale of its own on each side of the median."""

    members: Sequence[Distribution]
    kept: Bools
    history: History

    def _stack(self, arrays: Iterable[Floats]) -> Floats:
        return np.where(self.kept, list(arrays), np.nan)

    @functools.cached_property
    def _medians(self) -> Floats:
        return self._stack(member.quantile(0.5) for member in self.members)

    @functools.cached_property
    def _median(self) -> Floats:
        return self._centre(self._medians)

    def _centre(self, stacked: Floats) -> Floats:
        return np.where(_closed(self.history, stacked.shape[2]), 0.0, _trimmed_mean(stacked))

    @functools.cached_property
    def _least(self) -> Floats:
        y = self.history.y
        return y.reduce(np.fmin, np.where(y.flat == 0, np.nan, np.abs(y.flat)))[:, None]

    def _rounded(self, values: Floats) -> Floats:
        return np.where(np.abs(values) < _RESIDUE * self._least, 0.0, values)

    @functools.cached_property
    def _eased_median(self) -> Floats:
        """In a series never below 0, a fall past the lowest value so far may level off as it nears 0."""
        y, median = self.history.y, self._median
        lowest = y.reduce(np.fmin, y.flat)[:, None]
        eases = (median < lowest) & (lowest >= 0) & (not self.history.zero_is_arbitrary)
        return np.where(eases, lowest / (2 - median / lowest), median)

    @functools.cached_property
    def _scales(self) -> tuple[Floats, Floats]:
        distances = np.abs(self._medians - self._median)
        if len(distances) >= _TRIMMED_FROM:
            runner_up = -np.sort(-distances, axis=0)[1]
            cap = np.where(self.kept.sum(axis=0) >= _TRIMMED_FROM, _RUNAWAY * runner_up, np.inf)
            distances = np.minimum(distances, cap)
        disagreement = sum(np.where(np.isnan(distances), 0, distances)) / self.kept.sum(axis=0)
        doubt = NormalDist().inv_cdf(_EDGE) * disagreement
        # The members' intervals take their estimates to be exact.
        steps = np.arange(1, doubt.shape[1] + 1)
        share = _SHARE_OF_SLOW if self.history.period <= 4 else _SHARE_OF_FAST
        widening = share * np.sqrt(1 + (8 + steps) / np.maximum(self.history.y.observed()[:, None] - 2, 0.25))
        below, above = ((widening * self._reach(edge) + doubt) / _t4(_EDGE) for edge in (1 - _EDGE, _EDGE))
        return below, above

    def _reach(self, edge: float) -> Floats:
        """The trimmed geometric mean of the distances from the members' medians to their quantiles."""
        reaches = np.abs(self._stack(member.quantile(edge) for member in self.members) - self._medians)
        # A member with no spread, such as one resting on a floor of 0, counts only if all are like it.
        typical = np.exp(_trimmed_mean(np.log(np.where(reaches > 0, reaches, np.nan))))
        return np.where(np.isnan(typical), np.fmax.reduce(reaches), typical)

    def mean(self) -> Floats:
        return self._rounded(self._centre(self._stack(member.mean() for member in self.members)))

    def std_dev(self) -> Floats:
        return self._rounded(np.hypot(*self._scales))

    def quantile(self, probability: float) -> Floats:
        if probability == 0.5:
            return self._rounded(self._median)
        start = self._eased_median if probability > 0.5 else self._median
        return self._rounded(start + _t4(probability) * self._scales[probability > 0.5])


def _closed(history: History, horizon: int) -> Bools:
    """The steps ahead at whose time in the season the series has always been 0, as a shop is on Sundays."""
    y, period = history.y, history.period
    if not 1 < period <= y.lengths.max() / (_CLOSED_CYCLES - 1) or not (y.flat == 0).any():
        return np.zeros((len(y), horizon), bool)
    closed = (count_by_phase(y, y.flat == 0, period) >= _CLOSED_CYCLES) & (
        count_by_phase(y, np.abs(y.flat) > 0, period) == 0
    )
    return np.take_along_axis(closed, (y.lengths[:, None] + np.arange(horizon)) % period, 1)


def _t4(probability: float) -> float:
    """The quantile of Student's t with 4 degrees of freedom, which has a closed form."""
    root = math.sqrt(4 * probability * (1 - probability))
    return math.copysign(2 * math.sqrt(max(math.cos(math.acos(root) / 3) / root - 1, 0)), probability - 0.5)
