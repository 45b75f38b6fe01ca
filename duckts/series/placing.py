"""Kernels that put one series' sorted times on the grid of a given step, and read times back off it.

A grid point has an index: a day, business day or month number, or for elapsed time a count of steps.
An anchor holds the first point's index, the offset in ticks into each day or step, and the day of the month.
"""

import numpy as np

from duckts.kernels.limits import MAX_GRID
from duckts.kernels.runtime import Ints, inlined, lean_kernel
from duckts.series.civil import business_day_of, day_in, day_of_business_day, first_day_of, month_of, weekday
from duckts.series.units import BUSINESS_DAY, DAY, MONTH, NANOSECONDS_PER_DAY, TICK

INDEX, OFFSET, DAY_OF_MONTH = range(3)
PLACED, SHARED_STEP, OFF_GRID, TOO_LONG = range(4)  # SHARED_STEP: on the grid, but two times at one point
LAST_DAY = 31
_A_MONDAY = 4

# Nanoseconds, roundest first.
ROUND_LENGTHS = np.array(
    [hours * 3600 * 10**9 for hours in (24, 12, 6, 1)]
    + [part * unit for unit in (60 * 10**9, 10**9) for part in (30, 15, 5, 1)]
    + [10**power for power in range(8, -1, -1)]
)


@lean_kernel
def place(ticks: Ints, wall: Ints, per_day: int, unit: int, count: int, positions: Ints, anchor: Ints) -> int:
    """Position each time on the grid that the times themselves anchor."""
    length = count if unit == TICK else per_day
    anchor[OFFSET] = index_by_nearest(ticks if unit == TICK else wall, length, per_day, positions)
    anchor[DAY_OF_MONTH] = 1
    if anchor[OFFSET] < 0:
        return OFF_GRID
    if unit == MONTH:
        anchor[DAY_OF_MONTH] = days_to_months(positions)
        if anchor[DAY_OF_MONTH] == 0:
            return OFF_GRID
    if unit == BUSINESS_DAY:
        for i in range(positions.size):
            if weekday(positions[i]) > 4:
                return OFF_GRID
            positions[i] = business_day_of(positions[i])
    return _count_from_first(ticks, stride(unit, count), positions, anchor)


@lean_kernel
def bucket(
    ticks: Ints, wall: Ints, per_day: int, unit: int, count: int, positions: Ints, anchor: Ints
) -> int:
    """Position each time in the step that contains it. Steps start at midnight, on Monday, on the 1st."""
    anchor[OFFSET] = (ticks[0] - wall[0]) % count if unit == TICK else 0
    anchor[DAY_OF_MONTH] = 1
    start = _A_MONDAY if unit == DAY and count % 7 == 0 else 0
    for i in range(ticks.size):
        index = index_through(ticks[i] if unit == TICK else wall[i], per_day, unit, count, anchor)
        positions[i] = index - (index - start) % stride(unit, count)
        if i:  # a wall clock can be set back across midnight
            positions[i] = max(positions[i], positions[i - 1])
    return _count_from_first(ticks, stride(unit, count), positions, anchor)


@inlined
def stride(unit: int, count: int) -> int:
    """Indices per step."""
    return 1 if unit == TICK else count


@lean_kernel
def index_through(time: int, per_day: int, unit: int, count: int, anchor: Ints) -> int:
    """The last index at or before a time."""
    index = (time - anchor[OFFSET]) // (count if unit == TICK else per_day)
    if unit == MONTH:
        month = month_of(index)
        return month - (index < day_in(month, anchor[DAY_OF_MONTH]))
    return business_day_of(index) if unit == BUSINESS_DAY else index


@lean_kernel
def write_times(anchor: Ints, per_day: int, unit: int, count: int, positions: Ints, times: Ints) -> None:
    """The ticks, or from a day up the wall times, of the positions."""
    first, offset, day_of_month = anchor[INDEX], anchor[OFFSET], anchor[DAY_OF_MONTH]
    if unit == MONTH:
        for i in range(times.size):
            times[i] = day_in(first + positions[i] * count, day_of_month) * per_day + offset
    elif unit == BUSINESS_DAY:
        for i in range(times.size):
            times[i] = day_of_business_day(first + positions[i] * count) * per_day + offset
    else:
        length, indices = count if unit == TICK else per_day, stride(unit, count)
        for i in range(times.size):
            times[i] = (first + positions[i] * indices) * length + offset


@lean_kernel
def position_through(time: int, anchor: Ints, per_day: int, unit: int, count: int) -> float:
    """The last position at or before a time; a float, which cannot overflow."""
    index = index_through(time, per_day, unit, count, anchor)
    far = float(index) - float(anchor[INDEX])
    return (index - anchor[INDEX]) // stride(unit, count) if abs(far) < 2.0**62 else far


@lean_kernel
def index_by_nearest(times: Ints, length: int, per_day: int, indices: Ints) -> int:
    """Index the times on points `length` apart. Returns their offset, or -1 if a time is too far off."""
    if length == 1:
        for i in range(times.size):
            indices[i] = times[i]
        return 0
    index, base = divmod(times[0], length)
    slack = length // 10 if per_day else 0
    lowest = highest = 0
    for i in range(times.size):
        error = times[i] - (index * length + base)
        if error == length:  # the usual case needs no division
            index, error = index + 1, 0
        elif error != 0:
            index = (times[i] - base + length // 2) // length
            error = times[i] - (index * length + base)
            lowest, highest = min(lowest, error), max(highest, error)
            if highest - lowest > 2 * slack:
                return -1
        indices[i] = index
    if lowest == highest:
        return base
    carry, offset = divmod(_likeliest_offset(times, length, per_day, base + lowest, base + highest), length)
    for i in range(times.size):
        indices[i] += carry
    return offset


@lean_kernel
def _likeliest_offset(times: Ints, length: int, per_day: int, lowest: int, highest: int) -> int:
    """Where times that scatter from `lowest` to `highest` into their step were meant to be."""
    earliest, latest = highest - length // 10, lowest + length // 10
    if length < per_day and latest // length * length >= earliest:
        return latest // length * length
    last = lowest + (times[-1] - lowest) % length
    repeats = 0
    for time in times:
        repeats += (time - last) % length == 0
    if earliest <= last <= latest and repeats >= max(2, times.size // 4):
        return last
    earliest, latest = max(earliest, 2 * lowest - highest), min(latest, 2 * highest - lowest)
    for nanoseconds in ROUND_LENGTHS:
        size = max(nanoseconds // (NANOSECONDS_PER_DAY // per_day), 1)
        nearest = ((earliest + latest) // 2 + size // 2) // size * size
        if earliest <= nearest <= latest:
            return nearest
    return earliest


@lean_kernel
def days_to_months(days: Ints) -> int:
    """Turn day numbers into month numbers. Returns the day of the month that they keep, or 0 if none."""
    month = month_of(days[0]) - 1
    start = end = first_day_of(month + 1)
    fixed_day = latest_month_end = 0
    for i in range(days.size):
        if days[i] >= end:
            month, start, end = month + 1, end, first_day_of(month + 2)
        if days[i] >= end:
            month = month_of(days[i])
            start, end = first_day_of(month), first_day_of(month + 1)
        day = days[i] - start + 1
        if days[i] == end - 1:
            latest_month_end = max(latest_month_end, day)
        elif fixed_day == 0:
            fixed_day = day
        elif day != fixed_day:
            return 0
        days[i] = month
    if fixed_day == 0:
        return LAST_DAY
    return fixed_day if latest_month_end <= fixed_day else 0


@lean_kernel
def _count_from_first(ticks: Ints, indices_per_step: int, positions: Ints, anchor: Ints) -> int:
    """Turn indices into positions."""
    first = anchor[INDEX] = positions[0]
    if (float(positions[-1]) - float(first)) / indices_per_step >= MAX_GRID:
        return TOO_LONG
    outcome, position = PLACED, -1
    for i in range(positions.size):
        distance = positions[i] - first
        if distance == (position + 1) * indices_per_step:
            position += 1
        elif distance % indices_per_step or distance < position * indices_per_step:
            return OFF_GRID
        elif distance > position * indices_per_step:
            position = distance // indices_per_step
        elif ticks[i] != ticks[i - 1]:
            outcome = SHARED_STEP
        positions[i] = position
    return outcome
