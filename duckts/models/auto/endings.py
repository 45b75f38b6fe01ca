"""Histories that end in a break. Only the user knows whether it will last, so the forecast says so."""

from __future__ import annotations

import numpy as np

from duckts.kernels.runtime import Bools, Ragged, Remarks

_SETTLED = 12  # earlier values, which show what is usual
_LEAP = 3.0  # times the largest earlier change


def note_abrupt_endings(y: Ragged, period: int, dense: Bools, remarks: Remarks) -> None:
    last = y.flat[y.offsets[1:] - 1]
    stopped = np.zeros(len(y), bool)
    if len(series := np.flatnonzero((last == 0) & dense)):
        stopped[series] = _ends_in_its_only_zeros(y.take(series), period)
    remarks.note(
        stopped,
        "the series ends in its first zeros, and the forecast follows them; if they are a stock-out or an "
        "outage, set them to NULL",
    )
    remarks.note(
        _ends_in_a_leap(y, period) & dense & ~stopped,
        "the last value is far from the earlier ones, and the forecast partly follows it; if it is an error "
        "or a one-off, set it to NULL",
    )


def _ends_in_its_only_zeros(y: Ragged, period: int) -> Bools:
    """Zeros that have lasted over a season are taken for the end of the item."""
    positions, sold = y.positions(), y.count(y.flat > 0)
    since_sale = y.lengths - 1 - y.reduce(np.maximum, np.where(y.flat > 0, positions, -1))
    unsold = y.count(y.flat <= 0)
    return (sold >= _SETTLED) & (unsold <= since_sale) & (since_sale <= max(period, 3))


def _ends_in_a_leap(y: Ragged, period: int) -> Bools:
    changes, lasts = np.abs(np.diff(y.flat, prepend=0.0)), y.offsets[1:] - 1
    latest = changes[lasts]
    changes[y.offsets[:-1]] = changes[lasts] = 0.0
    return (y.lengths > max(_SETTLED, period + 1)) & (latest > _LEAP * y.reduce(np.fmax, changes))
