"""Between instants and a time zone's wall clock, both in ticks since 1970."""

from __future__ import annotations

from datetime import datetime, tzinfo

import numpy as np

from duckts.kernels.runtime import Ints

_DAY = 86_400
_DATETIME_RANGE = (-62_135_000_000, 253_402_000_000)  # seconds; the years 1 to 9999


def offsets_at(zone: tzinfo, instants: Ints, ticks_per_second: int) -> Ints:
    """The zone is asked twice per distinct day, and a few more times on a day when its clocks change."""
    seconds = np.clip(instants // ticks_per_second, *_DATETIME_RANGE)
    days, day_of_row = np.unique(seconds // _DAY, return_inverse=True)
    table = np.array([_offsets_in(zone, day) for day in days.tolist()], np.int64).reshape(-1, 3)
    before, change, after = table.T[:, day_of_row]
    return np.where(seconds < change, before, after) * ticks_per_second


def instants_of(zone: tzinfo, wall: Ints, ticks_per_second: int) -> Ints:
    """A wall time that occurs twice is its first occurrence; one that is skipped moves forward."""
    day = _DAY * ticks_per_second
    before, after = (offsets_at(zone, wall + shift, ticks_per_second) for shift in (-day, day))
    holds_before = offsets_at(zone, wall - before, ticks_per_second) == before
    holds_after = offsets_at(zone, wall - after, ticks_per_second) == after
    return wall - np.where(holds_after & ~holds_before, after, before)


def _offsets_in(zone: tzinfo, day: int) -> tuple[int, int, int]:
    """The offset as a UTC day begins, the second at which it changes, and the offset from then."""
    low, high = day * _DAY, (day + 1) * _DAY
    before, after = _offset(zone, low), _offset(zone, high)
    while before != after and high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if _offset(zone, middle) == before else (low, middle)
    return before, high, after


def _offset(zone: tzinfo, second: int) -> int:
    offset = datetime.fromtimestamp(second, zone).utcoffset()
    return int(offset.total_seconds()) if offset else 0
