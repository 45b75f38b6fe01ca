"""What kind of series each one is. No test here depends on the units."""

from __future__ import annotations

from enum import IntEnum

import numpy as np

from duckts.kernels.error_sizes import root_mean_square
from duckts.kernels.runtime import Bools, Floats, Ints, Ragged, Remarks, map_series
from duckts.kernels.vectors import observed_mean
from duckts.models.contract import History
from duckts.models.since_launch import launches

FEW_VALUES = 8  # below this, models cannot be told apart
_SPARSE_SHARE = 0.3  # of zeros
_SETTLED = 4  # steps after which a run of sales looks like a launch, and a run of zeros like its absence
_CLOSED_SHARE = 0.9  # a phase of the season with this share of zeros is closed, as a shop is on Sundays


class Kind(IntEnum):
    CONSTANT = 0
    FEW_LEVEL = 1
    FEW_TRENDING = 2
    LEVEL = 3
    TRENDING = 4
    SEASONAL = 5
    SPARSE = 6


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
    # Years mostly grow, so a hint of drift is believed. Part of a season can look like drift.
    trending = (np.abs(_drift_score(y)) > (2.0 if history.periods else 0.5)) & (observed > 3)
    tests = {
        Kind.CONSTANT: (y.reduce(np.fmin, y.flat) == y.reduce(np.fmax, y.flat)) & (observed >= FEW_VALUES),
        Kind.SEASONAL: _has_two_seasons(history) & (observed >= FEW_VALUES),
        Kind.FEW_TRENDING: trending & (observed < FEW_VALUES),
        Kind.FEW_LEVEL: observed < FEW_VALUES,
        Kind.TRENDING: trending,
    }
    return np.select(list(tests.values()), list(tests), Kind.LEVEL)


def _has_two_seasons(history: History) -> Bools:
    return (history.y.observed() >= 2 * history.period) & (history.period > 1)


def _drift_score(y: Ragged) -> Floats:
    """The mean change between successive values, in standard errors."""
    values = Ragged.of(y.flat[~np.isnan(y.flat)], y.observed())
    changes = np.diff(values.flat, prepend=0.0)
    changes[values.offsets[:-1]] = np.nan
    drift = map_series(observed_mean, values.like(changes))
    spread = map_series(root_mean_square, values.like(changes - values.spread(drift)))
    return drift / spread * np.sqrt(values.lengths - 1)


def is_sparse(history: History) -> Bools:
    """Of a series never below 0: zeros that the season does not explain, or a first sale just now."""
    sparse, zeros = np.zeros(len(history), bool), history.y.count(history.y.flat == 0)
    series = np.flatnonzero((zeros > 0) & (zeros < history.y.observed()))
    if not len(series):
        return sparse
    y = history.y.take(series)
    positions, starts = y.positions(), launches(y)
    period = max(1, min(history.period, int(y.lengths.max())))
    cells = y.spread(np.arange(len(y)) * period) + positions % period
    on_offer = (positions >= y.spread(starts)) & ~np.isnan(y.flat)
    seen, unsold = (
        np.bincount(cells[counted], minlength=len(y) * period).reshape(-1, period)
        for counted in (on_offer, on_offer & (y.flat == 0))
    )
    is_open = (unsold < _CLOSED_SHARE * seen) | (seen.sum(axis=1) < 2 * history.period)[:, None]
    frequent = (unsold * is_open).sum(axis=1) >= _SPARSE_SHARE * (seen * is_open).sum(axis=1)
    sparse[series] = frequent | (y.lengths - starts < np.minimum(starts, _SETTLED))
    return sparse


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
        f"a season of {period} needs {2 * period} values, so none was estimated",
    )
