"""What kind of series each one is. No test here depends on the units."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.runtime import Bools, Floats, Ints, Ragged, Remarks, map_series
from duckts.kernels.vectors import observed_mean
from duckts.models.contract import History
from duckts.models.demand import sells_more_than_is_returned
from duckts.models.phases import count_by_phase
from duckts.models.since_launch import launches

FEW_VALUES = 8  # below this, models cannot be told apart
_SPARSE_SHARE = 0.3  # of zeros
_SETTLED = 4  # steps after which a run of sales looks like a launch, and a run of zeros like its absence
_CLOSED_SHARE = 0.9  # a phase of the season with this share of zeros is closed, as a shop is on Sundays
_RETURNS = 0.25  # negative values for each sale, up to which they are returns
# The sum of squared changes over the variance is about 6 for a random walk, and twice the length for noise.
_REVERTING = 13.0
_ECHO = 0.5  # a season is clear when the changes over it have a mean square under this share of the variance
_STRAIGHT = 0.07  # logs are straight when they stray from their line by under this share of their spread
_STRAIGHTER = 0.6  # and by under this share of what the roots do


class Kind(IntEnum):
    CONSTANT = 0
    FEW_LEVEL = 1
    FEW_TRENDING = 2
    LEVEL = 3
    TRENDING = 4
    SEASONAL = 5
    SPARSE = 6
    EXPONENTIAL = 7
    ONE_SEASON = 8
    ONE_CLEAR_SEASON = 9


class Sign(IntEnum):
    ANY = 0
    NONNEGATIVE = 1
    POSITIVE = 2


def signs(history: History) -> Ints:
    if history.zero_is_arbitrary:
        return np.full(len(history), Sign.ANY)
    return np.sign(history.y.reduce(np.fmin, history.y.flat)).astype(np.int64) + 1


def classify(history: History) -> Ints:
    """Any kind but sparse."""
    y, observed = history.y, history.y.observed()
    few, drift = observed < FEW_VALUES, np.abs(_drift_score(y))
    # Years mostly grow, so a hint of drift is believed. Part of a season can look like drift.
    trending = (drift > (2.0 if history.periods else 0.5)) & (observed > 3)
    wandering = trending if history.periods else _change_ratio(y, 1) * (observed - 1) < _REVERTING
    sign = signs(history)
    on_offer = y.lengths - np.where(sign == Sign.NONNEGATIVE, launches(y), 0)
    one_season = (on_offer >= history.period) & (history.period > 1)
    echoes = (observed >= history.period + 3) & (_change_ratio(y, history.period) < _ECHO)
    tests = {
        Kind.CONSTANT: (y.reduce(np.fmin, y.flat) == y.reduce(np.fmax, y.flat)) & ~few,
        Kind.EXPONENTIAL: (sign == Sign.POSITIVE) & _is_exponential(y),
        Kind.FEW_TRENDING: few & trending,
        Kind.FEW_LEVEL: few,
        Kind.SEASONAL: _has_two_seasons(history),
        Kind.ONE_CLEAR_SEASON: one_season & echoes,
        Kind.ONE_SEASON: one_season,
        Kind.TRENDING: wandering,
    }
    return np.select(list(tests.values()), list(tests), Kind.LEVEL)


def _size(y: Ragged, flat: Floats) -> Floats:
    return map_series(root_mean_square, y.like(flat))


def _centred(y: Ragged, flat: Floats) -> Floats:
    return flat - y.spread(map_series(observed_mean, y.like(flat)))


def _change_ratio(y: Ragged, lag: int) -> Floats:
    """The mean square of the changes over `lag` steps, divided by the variance."""
    changes = np.where(y.positions() < lag, np.nan, y.flat - np.roll(y.flat, lag))
    return (_size(y, changes) / _size(y, _centred(y, y.flat))) ** 2


def _is_exponential(y: Ragged) -> Bools:
    """Real growth that merely looks so goes on to slow down. It bends smoothly, so bends count extra."""
    logs, roots = (_about_line(y, values) for values in (np.log(y.flat), np.sqrt(y.flat)))
    bending = 2 / np.minimum(_change_ratio(y.like(logs), 1), 2)
    stray, observed = _size(y, logs), y.observed()
    bearable = _STRAIGHT * np.minimum((observed - 4) / 12, 1)  # few values are straight by chance
    return (np.where(stray < 1e-6, 0, stray * bending) < bearable) & (stray < _STRAIGHTER * _size(y, roots))


def _about_line(y: Ragged, flat: Floats) -> Floats:
    """The residuals from a least-squares line, in standard deviations of the values."""
    time, values = (_centred(y, each) for each in (np.where(np.isnan(flat), np.nan, y.positions()), flat))
    time, values = time / y.spread(_size(y, time)), values / y.spread(_size(y, values))
    return values - time * y.spread(map_series(observed_mean, y.like(time * values)))


def _has_two_seasons(history: History) -> Bools:
    return (history.y.observed() >= 2 * history.period) & (history.period > 1)


def _drift_score(y: Ragged) -> Floats:
    """The mean change between successive values, in standard errors."""
    values = Ragged.of(y.flat[~np.isnan(y.flat)], y.observed())
    changes = np.diff(values.flat, prepend=0.0)
    changes[values.offsets[:-1]] = np.nan
    drift = map_series(observed_mean, values.like(changes))
    return drift / _size(values, changes - values.spread(drift)) * np.sqrt(values.lengths - 1)


def is_sparse(history: History) -> Bools:
    """Sales with zeros that the season does not explain, or with a first sale just now."""
    sparse, zeros = np.zeros(len(history), bool), history.y.count(history.y.flat == 0)
    series = np.flatnonzero((zeros > 0) & (zeros < history.y.observed()) & _could_be_sales(history))
    if not len(series):
        return sparse
    y = history.y.take(series)
    positions, starts = y.positions(), launches(y)
    period = max(1, min(history.period, int(y.lengths.max())))
    on_offer = (positions >= y.spread(starts)) & ~np.isnan(y.flat)
    seen, unsold = (count_by_phase(y, counted, period) for counted in (on_offer, on_offer & (y.flat == 0)))
    is_open = (unsold < _CLOSED_SHARE * seen) | (seen.sum(axis=1) < 2 * history.period)[:, None]
    frequent = (unsold * is_open).sum(axis=1) >= _SPARSE_SHARE * (seen * is_open).sum(axis=1)
    sparse[series] = frequent | (y.lengths - starts < np.minimum(starts, _SETTLED))
    return sparse


def _could_be_sales(history: History) -> Bools:
    y = history.y
    few_returns = y.count(y.flat < 0) <= np.maximum(_RETURNS * y.count(y.flat > 0), 1)
    return few_returns & sells_more_than_is_returned(y) & (not history.zero_is_arbitrary)


def is_launched_late(history: History) -> Bools:
    """Of a series with no negative value: a season or more of zeros, and then steady sales."""
    starts = launches(history.y)
    late = (starts >= max(history.period, _SETTLED)) & (history.y.lengths - starts >= _SETTLED)
    if len(series := np.flatnonzero(late)):
        late[series] = ~is_sparse(history.take(series))
    return late


def explain(history: History, kinds: Ints, remarks: Remarks) -> None:
    """Say where a series was too short for the full method."""
    observed, period = history.y.observed(), history.period
    remarks.note(observed == 1, "one value shows no spread, so it is repeated with no interval")
    remarks.note(
        (kinds == Kind.FEW_LEVEL) & (observed > 1),
        lambda i: f"{observed[i]} values allow only a simple model, a blend of naive and mean",
    )
    remarks.note(
        kinds == Kind.FEW_TRENDING, lambda i: f"{observed[i]} values allow only a simple model, drift"
    )
    remarks.note(
        ~_has_two_seasons(history) & (observed > 1) & (period > 1),
        lambda i: (
            f"a season of {period} needs {2 * period} values, so "
            + (
                "it rests on a single cycle"
                if kinds[i] in (Kind.ONE_SEASON, Kind.ONE_CLEAR_SEASON)
                else "none was estimated"
            )
        ),
    )
