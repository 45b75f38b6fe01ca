"""Carries by Fourier terms the seasons that are too long for seasonal ARIMA terms."""

from __future__ import annotations

import math

import numpy as np

from duckts.kernels.fourier import fourier_terms
from duckts.kernels.gaps import interpolate_gaps
from duckts.kernels.least_squares import least_squares
from duckts.kernels.runtime import Each, Floats, Ints, Ragged, Remarks, for_each_series, map_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.models.arima.regression import binary_units
from duckts.models.contract import Fit, History
from duckts.models.notation import spell
from duckts.models.registry import read_model
from duckts.models.routing import Routed

_LONGEST_SEASON = 24  # for seasonal terms
_MOST_HARMONICS = 12
_MOST_CELLS = 20_000_000  # harmonics times steps, to bound the memory of a very long series
_RECENT_STEPS = 20_000  # the harmonics are chosen on these, or on three cycles
_LAGS = 7
_PRICE = 6.0  # of a harmonic, in its two squared t statistics; AIC's 4 would let noise in


def is_long(period: float) -> bool:
    """Seasonal terms need a short season, of about a whole number of steps."""
    return period > _LONGEST_SEASON or abs(period - round(period)) > 0.1


def fit_with_fourier_terms(
    errors: str, history: History, period: int, long_periods: tuple[float, ...]
) -> Fit:
    """`errors` is the notation of the ARIMA part, which carries `period` itself."""
    observed, remarks = history.y.observed(), Remarks(len(history))
    most = np.zeros((len(history), len(long_periods)), np.int64)
    for season, (shorter, longer) in enumerate(zip((period, *long_periods), long_periods, strict=False)):
        # A harmonic as quick as the next shorter season would repeat that one's.
        distinct = min(math.ceil(longer / shorter) - 1, int(longer / 2), _MOST_HARMONICS)
        affordable = np.minimum(observed // 8, _MOST_CELLS // history.y.lengths) // len(long_periods)
        most[:, season] = np.minimum(np.maximum(affordable, 1), distinct) * (history.y.lengths >= 2 * longer)
    if period == 1:
        remarks.note(
            most[:, 0] == 0,
            f"too short for a season of {spell(long_periods[0])}, so the model is not seasonal",
        )

    harmonics = np.zeros_like(most)
    for series in groups_of(*most.T):
        if most[series[0]].any():
            harmonics[series] = _choose_harmonics(
                history.y.take(series), period, long_periods, most[series[0]]
            )
    if period == 1:  # the shortest season always counts
        harmonics[:, 0] = np.maximum(harmonics[:, 0], most[:, 0] > 0)

    routes = []
    for series in groups_of(*harmonics.T):
        carried = {spell(p): k for p, k in zip(long_periods, harmonics[series[0]], strict=True) if k}
        terms = " + ".join(f"fourier({k}, {length})" for length, k in carried.items())
        fit = read_model(f"tslm({terms}, errors = {errors})" if terms else errors).fit(history.take(series))
        fit.remarks.note(bool(terms), f"Fourier terms carry the season of {' and that of '.join(carried)}")
        routes.append((series, fit))
    return Routed(history, routes, remarks)


def _choose_harmonics(y: Ragged, period: int, long_periods: tuple[float, ...], most: Ints) -> Ints:
    """Each season's count, from one regression on them all. Lags of `y` take up the autocorrelation."""
    lengths = np.minimum(y.lengths, max(_RECENT_STEPS, math.ceil(3 * np.array(long_periods)[most > 0].max())))
    y = y.windows(np.arange(len(y)), y.lengths - lengths, lengths)
    y = y.like(y.flat / y.spread(binary_units(y)))
    filled, times = y.like(y.flat.copy()), y.positions()
    for_each_series(interpolate_gaps, filled)
    lags = sorted({*range(1, min(_LAGS, int(min(long_periods) / 4)) + 1), period, period + 1})
    steps = np.arange(lengths.max())
    waves = [fourier_terms(steps, count, length) for count, length in zip(most, long_periods, strict=True)]
    columns = [np.ones(len(times)), times, *(np.roll(filled.flat, lag) for lag in lags)]
    design = np.column_stack([*columns, np.hstack(waves)[times]])
    response = y.like(np.where(np.isnan(design[:, 1 + len(lags)]) | (times < lags[-1]), np.nan, y.flat))

    squares = _squared_statistics(y.like(design), response)[:, len(columns) :]
    harmonics = np.zeros((len(y), len(most)), np.int64)
    for season, own in enumerate(
        np.split(squares, np.cumsum([wave.shape[1] for wave in waves[:-1]], dtype=int), axis=1)
    ):
        if most[season]:
            gains = np.add.reduceat(own, np.arange(0, own.shape[1], 2), axis=1) - _PRICE
            harmonics[:, season] = np.argmax(np.cumsum(np.insert(gains, 0, 0.0, axis=1), axis=1), axis=1)
    return harmonics


def _squared_statistics(design: Ragged, response: Ragged) -> Floats:
    size, width = len(design), design.flat.shape[1]
    coefficients, inverse = np.empty((size, width)), np.empty((size, width, width))
    lengths = map_series(least_squares, design, response, Each(coefficients), Each(inverse))
    variances = lengths**2 / np.maximum(response.observed() - width, 1)
    return np.nan_to_num(coefficients**2 / (variances[:, None] * (inverse**2).sum(axis=2)), posinf=1e300)
