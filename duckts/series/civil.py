"""The Gregorian calendar on day numbers (0 is 1970-01-01) and month numbers (0 is January 1970)."""

import numpy as np

from duckts.kernels.runtime import inlined

# The calendar repeats every 400 years.
_CYCLE_MONTHS, _CYCLE_DAYS = 4800, 146_097
_FIRST_DAYS = np.arange(_CYCLE_MONTHS).astype("M8[M]").astype("M8[D]").astype(np.int32)
_MONDAY_BEFORE_EPOCH = -3


@inlined
def first_day_of(month: int) -> int:
    if 0 <= month < _CYCLE_MONTHS:
        return _FIRST_DAYS[month]
    return month // _CYCLE_MONTHS * _CYCLE_DAYS + _FIRST_DAYS[month % _CYCLE_MONTHS]


@inlined
def month_of(day: int) -> int:
    month = day * _CYCLE_MONTHS // _CYCLE_DAYS  # by the mean month, so at most one out
    if day < first_day_of(month):
        return month - 1
    return month + (day >= first_day_of(month + 1))


@inlined
def day_in(month: int, day_of_month: int) -> int:
    """That day of the month, or its last if it is shorter."""
    day = first_day_of(month) + day_of_month - 1
    return day if day_of_month <= 28 else min(day, first_day_of(month + 1) - 1)


@inlined
def weekday(day: int) -> int:
    """Monday is 0."""
    return (day - _MONDAY_BEFORE_EPOCH) % 7


@inlined
def business_day_of(day: int) -> int:
    """The number of the last weekday at or before this day. Mondays are multiples of 5."""
    return 5 * ((day - _MONDAY_BEFORE_EPOCH) // 7) + min(weekday(day), 4)


@inlined
def day_of_business_day(business_day: int) -> int:
    return 7 * (business_day // 5) + business_day % 5 + _MONDAY_BEFORE_EPOCH
