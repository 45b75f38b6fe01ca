"""Kernels that find the step of one series' sorted times. docs/time.md gives the rules."""

import math

from duckts.kernels.runtime import Ints, lean_kernel
from duckts.series.civil import business_day_of, first_day_of, month_of, weekday
from duckts.series.placing import (
    OFF_GRID,
    PLACED,
    ROUND_LENGTHS,
    bucket,
    days_to_months,
    index_by_nearest,
    place,
)
from duckts.series.units import BUSINESS_DAY, DAY, DAYS_IN_UNIT, MONTH, NANOSECONDS_PER_DAY, NO_UNIT, TICK

UNIT, COUNT, DISTINCT = range(3)  # a finding: the step, and how many different times show it
ENOUGH_TIMES = 12  # so many cannot keep a coarser step by chance


@lean_kernel
def place_on_given_step(
    ticks: Ints, wall: Ints, per_day: int, unit: int, count: int, in_buckets: bool,
    positions: Ints, anchor: Ints, finding: Ints,
) -> int:  # fmt: skip
    finding[UNIT], finding[COUNT], finding[DISTINCT] = unit, count, _distinct(ticks)
    if in_buckets:
        return bucket(ticks, wall, per_day, unit, count, positions, anchor)
    return place(ticks, wall, per_day, unit, count, positions, anchor)


@lean_kernel
def place_on_inferred_step(
    ticks: Ints, wall: Ints, per_day: int, shared_unit: int, shared_count: int, keeps_coarser: bool,
    positions: Ints, anchor: Ints, finding: Ints,
) -> int:  # fmt: skip
    """The step that the source shares if the times fit it, else their own."""
    fits = shared_unit != NO_UNIT
    fits = fits and place(ticks, wall, per_day, shared_unit, shared_count, positions, anchor) == PLACED
    finding[UNIT], finding[COUNT] = shared_unit, shared_count
    finding[DISTINCT] = distinct = _distinct(ticks)
    if fits and (not keeps_coarser or distinct < ENOUGH_TIMES or distinct > positions[-1]):
        return PLACED
    unit, count = _own_step(ticks, wall, per_day, distinct, positions)
    if fits and _length(unit, count, per_day) <= _length(shared_unit, shared_count, per_day):
        unit, count = shared_unit, shared_count
    finding[UNIT], finding[COUNT] = unit, count
    is_shared = unit == shared_unit and count == shared_count
    if unit == NO_UNIT:
        return OFF_GRID
    outcome = place(ticks, wall, per_day, unit, count, positions, anchor)
    if outcome == PLACED and not is_shared and _is_accident(positions, distinct, unit, count, per_day):
        return OFF_GRID
    return outcome


@lean_kernel
def _length(unit: int, count: int, per_day: int) -> float:
    return count * (1.0 if unit == TICK else DAYS_IN_UNIT[unit] * per_day)


@lean_kernel
def _distinct(times: Ints) -> int:
    count = 1
    later = times[1:]
    for i in range(later.size):
        count += later[i] != times[i]
    return count


@lean_kernel
def _gaps(times: Ints) -> tuple[int, int]:
    """The smallest gap between different times, and the gaps' common divisor."""
    smallest, divisor = 2**63 - 1, 0
    later = times[1:]
    for i in range(later.size):
        gap = later[i] - times[i]
        smallest = min(smallest, gap if gap else smallest)
    for i in range(later.size):
        gap = later[i] - times[i]
        if gap > 0 and gap != divisor:
            divisor = math.gcd(divisor, gap)
            if divisor == 1:
                break
    return smallest, divisor


@lean_kernel
def _own_step(ticks: Ints, wall: Ints, per_day: int, distinct: int, scratch: Ints) -> tuple[int, int]:
    smallest, divisor = _gaps(ticks)
    if smallest <= 0:  # a gap overflowed
        return NO_UNIT, 0
    if per_day == 0:
        return TICK, max(divisor, 1)
    if distinct == 1:  # a guess, which `note` owns up to
        day = wall[0] // per_day
        return MONTH if day == first_day_of(month_of(day)) else DAY, 1
    if per_day == 1:
        return _calendar_step(ticks, smallest, divisor, distinct, scratch)
    if smallest > per_day // 2 and index_by_nearest(wall, per_day, per_day, scratch) >= 0:
        smallest_days, divisor_days = _gaps(scratch)
        if _distinct(scratch) == distinct and smallest_days > 0:
            return _calendar_step(scratch, smallest_days, divisor_days, distinct, scratch)
    return TICK, _elapsed_step(ticks, smallest, divisor, per_day, scratch)


@lean_kernel
def _calendar_step(days: Ints, smallest: int, divisor: int, distinct: int, scratch: Ints) -> tuple[int, int]:
    """`scratch` may be `days` itself."""
    on_weekdays = divisor == 1
    for day in days:
        if not on_weekdays:
            break
        on_weekdays = weekday(day) < 5
    business_days = business_day_of(days[-1]) - business_day_of(days[0]) + 1
    skips_weekends = on_weekdays and business_days < days[-1] - days[0] + 1
    if smallest >= 28:
        for i in range(days.size):
            scratch[i] = days[i]
        if days_to_months(scratch):
            return MONTH, _gaps(scratch)[1]
    if skips_weekends and (distinct >= ENOUGH_TIMES or 4 <= distinct == business_days):
        return BUSINESS_DAY, 1
    return DAY, divisor


@lean_kernel
def _elapsed_step(ticks: Ints, smallest: int, divisor: int, per_day: int, scratch: Ints) -> int:
    """The gaps' divisor where the times are exact; else the roundest step that they keep within a tenth."""
    if divisor == smallest or divisor >= per_day // 96:
        return divisor
    total = singles = 0.0
    for i in range(1, ticks.size):
        gap = ticks[i] - ticks[i - 1]
        if 0 < gap <= 1.5 * smallest:
            total, singles = total + gap, singles + 1
    for nanoseconds in ROUND_LENGTHS:
        size = max(nanoseconds // (NANOSECONDS_PER_DAY // per_day), 1)
        step = int(total / singles / size + 0.5) * size
        if 0.8 * step <= smallest <= 1.2 * step and index_by_nearest(ticks, step, per_day, scratch) >= 0:
            return step
    return divisor


@lean_kernel
def _is_accident(positions: Ints, distinct: int, unit: int, count: int, per_day: int) -> bool:
    """Whether the times fit this grid only because it is fine: any dates at all fit a daily one."""
    gaps, steps = distinct - 1, positions[-1]
    if steps == gaps or _gaps_near(positions, 1) >= 0.4 * gaps:
        return False
    if unit == TICK and _gaps_near(positions, 1) < 0.25 * gaps:
        if per_day == 0 and steps > max(100 * gaps, 10_000):
            return True
        if count < per_day // 288 and steps > 10 * gaps:  # irregular events, stamped to the second or minute
            return True
    for probe in range(min(8, positions.size - 1)):  # a coarser rhythm with a few strays
        i = probe * (positions.size - 1) // min(8, positions.size - 1)
        gap = positions[i + 1] - positions[i]
        if gap > 1 and _gaps_near(positions, gap) >= max(0.6 * gaps, 4 if gap >= 6 else 8):
            return True
    return False


@lean_kernel
def _gaps_near(positions: Ints, gap: int) -> int:
    count = 0
    later = positions[1:]
    for i in range(later.size):
        count += 20 * abs(later[i] - positions[i] - gap) <= 3 * gap
    return count
