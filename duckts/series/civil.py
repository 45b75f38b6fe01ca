"""The Gregorian calendar on day numbers (0 is 1970-01-01) and month numbers (0 is January 1970)."""

from duckts.kernels.runtime import inlined

_DAYS_IN_400_YEARS = 146_097
_EPOCH_FROM_MARCH_OF_YEAR_0 = 719_468
_MONDAY_BEFORE_EPOCH = -3


@inlined
def first_day_of(month: int) -> int:
    # Years that start in March put the leap day last, and their months repeat every 153 days.
    year, from_march = divmod(month + 1970 * 12 - 2, 12)
    leap_days = year // 4 - year // 100 + year // 400
    return 365 * year + leap_days + (153 * from_march + 2) // 5 - _EPOCH_FROM_MARCH_OF_YEAR_0


@inlined
def month_of(day: int) -> int:
    month = day * 4800 // _DAYS_IN_400_YEARS  # by the mean month, so at most one out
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
