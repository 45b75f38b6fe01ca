"""Correlations between a series and its past, or another's, over the pairs that gaps leave."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from duckts.kernels.magnitude import ROUNDING
from duckts.kernels.runtime import (
    Each,
    Floats,
    Ints,
    Ragged,
    for_each_series,
    kernel,
    lean_kernel,
    map_series,
)
from duckts.kernels.vectors import dot, standardise

MOST_DIRECT_LAGS = 512  # past this an FFT is quicker
_CACHED_POINTS = 2048


@dataclass(frozen=True)
class Scores:
    """Series as z-scores, with 0 in their gaps."""

    values: Ragged
    scores: Ragged
    deviations: Floats  # by n; 0 for a constant
    observed: Ints

    @staticmethod
    def of(values: Ragged) -> Scores:
        scores = values.blank()
        deviations = map_series(_standardise_past_rounding, values, scores)
        return Scores(values, scores, deviations, values.observed())


@lean_kernel
def _standardise_past_rounding(y: Floats, scores: Floats) -> float:
    """What varies only by rounding, as the differences of a line do, is a constant."""
    deviation = standardise(y, scores)
    return 0.0 if deviation <= ROUNDING * abs(y[0]) else deviation


@dataclass(frozen=True)
class LaggedProducts:
    """For each series and each of its lags: Σ a[t + lag] b[t], and how many pairs that sum has."""

    lags: Ragged
    sums: Floats
    pairs: Floats

    @staticmethod
    def of(a: Scores, b: Scores, counts: Ints, first_lag: int = 1) -> LaggedProducts:
        """`counts` lags of each series, from `first_lag`. The two batches have one layout."""
        sums = _lagged_sums(a.scores, b.scores, counts, first_lag)
        lags = sums.like(sums.positions() + first_lag)
        lengths = a.values.lengths
        pairs = np.maximum(sums.spread(lengths) - lags.flat, 0.0)
        if len(gappy := np.flatnonzero(np.minimum(a.observed, b.observed) < lengths)):
            a_present, b_present = (_presence(side.values.take(gappy)) for side in (a, b))
            counted = _lagged_sums(a_present, b_present, counts[gappy], first_lag)
            pairs[sums.locate(gappy, 0, counts[gappy]).flat] = np.rint(counted.flat)
        return LaggedProducts(lags, sums.flat, pairs)

    @property
    def divisors(self) -> Floats:
        """R's: pairs + lag, which is n where there are no gaps. NaN where there is no pair."""
        return np.where(self.pairs > 0, self.pairs + self.lags.flat, np.nan)

    @property
    def correlations(self) -> Floats:
        return np.clip(self.sums / self.divisors, -1, 1)


def autocorrelations(values: Ragged, lags: int) -> Floats:
    """(series, lag), from lag 1. NaN for a constant series, and at a lag with no pair."""
    scores = Scores.of(values)
    products = LaggedProducts.of(scores, scores, np.full(len(values), lags))
    return np.where(scores.deviations[:, None] > 0, products.correlations.reshape(len(values), lags), np.nan)


def _presence(values: Ragged) -> Ragged:
    return values.like(1.0 - np.isnan(values.flat))


def _lagged_sums(a: Ragged, b: Ragged, counts: Ints, first_lag: int) -> Ragged:
    sums = Ragged.empty(counts)
    direct = counts <= MOST_DIRECT_LAGS
    for_each_series(_sum_directly, a, b, first_lag, Each(direct), sums)
    for series in np.flatnonzero(~direct).tolist():
        later = a[series]
        sums[series][:] = lagged_sums_by_fft(later, later if a is b else b[series], first_lag, counts[series])
    return sums


@lean_kernel
def _sum_directly(a: Floats, b: Floats, first_lag: int, wanted: bool, sums: Floats) -> None:
    if not wanted:
        return
    for k in range(sums.size):
        sums[k] = 0.0
    for start in range(0, a.size, _CACHED_POINTS):
        for k in range(sums.size):
            later = start + first_lag + k
            sums[k] += dot(a[later : later + _CACHED_POINTS], b[start:])


def lagged_sums_by_fft(a: Floats, b: Floats, first_lag: int, count: int) -> Floats:
    from scipy import fft

    size = fft.next_fast_len(int(len(a) + first_lag + count), real=True)
    spectrum = fft.rfft(a, size)
    spectrum *= (spectrum if b is a else fft.rfft(b, size)).conj()
    return fft.irfft(spectrum, size, overwrite_x=True)[first_lag : first_lag + count]


@kernel
def durbin_levinson(acf: Floats, pacf: Floats) -> None:
    """Partial autocorrelations, both from lag 1. NaN from the first lag that no process could have."""
    # The predictor is kept in both directions, so that every loop runs forwards and vectorises.
    size = acf.size
    forwards, backwards = np.empty(size), np.empty(size)
    variance = 1.0
    for k in range(size):
        ahead, behind = forwards[:k], backwards[size - k :]
        partial = (acf[k] - dot(behind, acf)) / variance
        if not abs(partial) <= 1:
            partial = math.nan
        for j in range(k):
            ahead[j], behind[j] = ahead[j] - partial * behind[j], behind[j] - partial * ahead[j]
        pacf[k] = forwards[k] = backwards[size - 1 - k] = partial
        variance *= 1 - partial * partial
