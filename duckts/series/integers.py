"""Whether integer times are a counter or spell the calendar."""

import numpy as np

from duckts.kernels.runtime import Bools, Ints
from duckts.series.clock import CALENDAR_YEARS, Clock
from duckts.series.rows import SourceRows


def calendar_digits(rows: SourceRows, clock: Clock, shared: int | None) -> Ints:
    """For each sorted series, 6 or 8 if it reads like 202403 or 20240315, else 0.

    `shared` is how the rest of the source reads, if that is known.
    """
    digits = np.zeros(len(rows), np.int64)
    times = rows.times
    if not clock.is_counter or (not shared and times.flat.max(initial=0) < 10 * CALENDAR_YEARS[0]):
        return digits
    for size in (6, 8) if shared is None else (shared,) if shared else ():
        dates = _in_years(rows, 10 ** (size - 4))
        if dates.any():
            dates &= times.count(~clock.reading_digits(size).spells_dates(times.flat)) == 0
        digits[dates] = size
    if shared:
        example = {6: "months such as 202403", 8: "days such as 20240315"}[shared]
        unread = (digits == 0) & (times.lengths > 0)
        rows.remarks.fail(unread, f"the source's times are {example}, but one here is not; correct it")
    _refuse_year_parts(rows, digits == 0)
    return digits


def _in_years(rows: SourceRows, per_year: int) -> Bools:
    years = rows.times.flat // per_year
    outside = (years < CALENDAR_YEARS[0]) | (years >= CALENDAR_YEARS[1])
    return (rows.times.count(outside) == 0) & (rows.times.lengths > 0)


def _refuse_year_parts(rows: SourceRows, counters: Bools) -> None:
    """202452 then 202501 is no counter: read as one, it would have a gap every new year."""
    times = rows.times
    for per_year, most, parts in ((10, 4, "quarter"), (100, 53, "week or month"), (10_000, 1231, "date")):
        suspect = counters & _in_years(rows, per_year) & (times.lengths > 4)
        if not suspect.any():
            continue
        year, part = np.divmod(times.flat, per_year)
        first = times.spread(year[np.minimum(times.offsets[:-1], len(year) - 1)])
        suspect &= (times.count((part < 1) | (part > most)) == 0) & (times.count(year != first) > 0)
        suspect &= times.count(np.diff(times.flat, append=0) == 1) > 0
        message = (
            f"the times look like a year and a {parts}, but not as 202403 or 20240315; convert them to dates"
        )
        rows.remarks.fail(suspect, message)
