"""Counts for each time in the season."""

from __future__ import annotations

import numpy as np

from duckts.kernels.runtime import Bools, Ints, Ragged


def count_by_phase(y: Ragged, flags: Bools, period: int) -> Ints:
    """(series, phase), where phase 0 is that of the series' first value."""
    cells = y.spread(np.arange(len(y)) * period) + y.positions() % period
    return np.bincount(cells[flags], minlength=len(y) * period).reshape(-1, period)
