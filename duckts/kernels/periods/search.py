"""The search: take the likeliest cycle, test it, remove it, and look again."""

import math

import numpy as np

from duckts.kernels.gaps import count_observed
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.periods.cycles import fit_pattern, fit_wave, refine_frequency
from duckts.kernels.periods.spectrum import (
    NEIGHBOURS,
    Complexes,
    evidence,
    lagged_products,
    most_prominent,
    periodogram,
    power_at,
    prominence,
    unit_roots,
)
from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel
from duckts.kernels.vectors import standardise

MOST_PERIODS = 12
FEWEST_VALUES = 8

_FALSE_ALARMS = 0.002  # for a series, over all the periods that it could have
_COST_OF_COEFFICIENT = 4.0  # in deviance
_COST_OF_FREE_PERIOD = 10.0  # beside that of a whole or a calendar one
_FAIR = 5.0  # as a prominence: enough for a line that another one points to
_FAINT = 1e-3  # of the strongest cycle's variance: what an imperfect fit to it may leave behind


@kernel
def find_periods(y: Floats, calendar: Floats, periods: Floats, strengths: Floats) -> int:
    """Fill the two outputs, which have `MOST_PERIODS` places, and return how many were found.

    The periods of the `calendar` are named in advance, and so need less evidence than one searched for.
    """
    n, x, scratch = y.size, np.empty(y.size), np.empty(2 * NEIGHBOURS)
    memory = _whiten(y, x)
    if count_observed(y) < FEWEST_VALUES or math.isnan(memory):
        return 0
    roots = unit_roots(n)
    before, after = np.empty(roots.size + 1), np.empty(roots.size + 1)
    variances, rest = np.empty(MOST_PERIODS), np.empty(n)
    periodogram(x, roots, before)
    found, strongest = 0, 0.0
    for _ in range(MOST_PERIODS):
        period, harmonics = _likeliest_cycle(x, before, roots, calendar, scratch)
        accepted = False
        for choice in range(1 + calendar.size):
            if choice:
                period = calendar[choice - 1]
                harmonics = int(period) // 2 if period == int(period) else 1
            if accepted or 2 * period > n:
                continue
            _remove(x, period, harmonics, rest)
            periodogram(rest, roots, after)
            tries = 2 * calendar.size if _is_among(period, calendar) else n
            accepted = evidence(before, after, n, period, harmonics, scratch) > math.log(
                tries / _FALSE_ALARMS
            )
            if accepted:
                periods[found] = period
                variances[found] = _variance(before, memory, period) - _variance(after, memory, period)
        if not accepted:
            break
        strongest = max(strongest, variances[found])
        found += variances[found] > _FAINT * strongest
        x, rest, before, after = rest, x, after, before

    found = _merge_harmonics(periods, variances, found, n)
    for i in range(found):
        strengths[i] = variances[i] / (variances[i] + _variance(before, memory, periods[i]))
    return found


@lean_kernel
def _whiten(y: Floats, x: Floats) -> float:
    """Take out the line, then a share of each value's predecessor, so that a random walk becomes noise.

    Returns that share, or NaN if nothing but the line is there.
    """
    deviation = standardise(y, x)
    count, centre, spread, slope = count_observed(y), 0.0, 0.0, 0.0
    for t in range(y.size):
        centre += 0.0 if math.isnan(y[t]) else t / count
    for t in range(y.size):
        spread += 0.0 if math.isnan(y[t]) else (t - centre) ** 2
        slope += (t - centre) * x[t]
    squares = products = last = 0.0
    for t in range(y.size):
        x[t] = math.nan if math.isnan(y[t]) else x[t] - slope / spread * (t - centre)
        if not math.isnan(x[t]):
            squares, products, last = squares + x[t] ** 2, products + x[t] * last, x[t]
    if not math.sqrt(squares / count) > ROUNDING * (magnitude(y) / deviation + count):
        return math.nan
    memory, last = max(products / squares, 0.0), x[0]
    for t in range(1, y.size):
        if not math.isnan(x[t]):
            x[t], last = x[t] - memory * last, x[t]
    x[0] = math.nan
    mean = 0.0
    for t in range(y.size):
        mean += 0.0 if math.isnan(x[t]) else x[t] / (count - 1)
    for t in range(y.size):
        x[t] = (x[t] - mean) * math.sqrt(count / squares)
    return memory


@kernel
def _likeliest_cycle(
    x: Floats, power: Floats, roots: Complexes, calendar: Floats, scratch: Floats
) -> tuple[float, int]:
    """A period and its number of harmonics: 1 for a wave, and all of them for a pattern."""
    n, count, squares = x.size, count_observed(x), 0.0
    for t in range(n):
        squares += 0.0 if math.isnan(x[t]) else x[t] ** 2
    peak = 1.0 / refine_frequency(x, most_prominent(power, n, scratch))
    best, harmonics = peak, 1
    least = _deviance(fit_wave(x, 1.0 / peak, False), squares, count, 2) + _COST_OF_FREE_PERIOD

    # The peak may be a harmonic: of the calendar, of a few times itself, or of a lag that repeats.
    multiples = 6 if peak < 5 else 3
    for choice in range(calendar.size + multiples + 1):
        if choice < calendar.size:
            period = calendar[choice]
        elif choice < calendar.size + multiples:
            period = float(round((choice - calendar.size + 1) * peak))
        else:
            period = float(_repeating_lag(power, roots, n))
        if 2 * period > n or (
            8 < peak < period / 1.5 and prominence(power, n, 1.0 / period, scratch) < _FAIR
        ):
            continue  # twice 30.4 is whole, but no period
        favour = _COST_OF_COEFFICIENT if choice < calendar.size else 0.0
        if abs(n / period - n / peak) < 1:
            deviance = _deviance(fit_wave(x, 1.0 / period, False), squares, count, 2) - favour
            if deviance < least:
                best, harmonics, least = period, 1, deviance
        if period == int(period):
            explained = fit_pattern(x, int(period), False)
            deviance = _deviance(explained, squares, count, int(period) - 1) - favour
            if deviance < least:
                best, harmonics, least = period, int(period) // 2, deviance
    if harmonics > 1:
        best = float(_inner_period(power, n, int(best), scratch))
        harmonics = int(best) // 2
    return best, harmonics


@inlined
def _deviance(explained: float, squares: float, count: int, coefficients: int) -> float:
    if 3 * coefficients > 2 * count:
        return math.inf
    return count * math.log(max(1.0 - explained / squares, 1e-9)) + _COST_OF_COEFFICIENT * coefficients


@kernel
def _repeating_lag(power: Floats, roots: Complexes, n: int) -> int:
    """The first peak of the autocorrelation that comes near the highest."""
    products, highest = np.empty(power.size), 0.0
    lagged_products(power, roots, products)
    for lag in range(2, n // 2 + 1):
        if products[lag] > products[lag - 1]:
            highest = max(highest, products[lag])
    for lag in range(2, n // 2 + 1):
        if products[lag] >= max(0.8 * highest, products[lag - 1], products[lag + 1]):
            return lag
    return 2


@lean_kernel
def _inner_period(power: Floats, n: int, period: int, scratch: Floats) -> int:
    """A period within this one, as a day is within a week, whose line dwarfs the harmonics beside it."""
    for times in range(4, period // 5 + 1):
        if period % times == 0:
            line = power_at(power, times / period)
            beside = max(power_at(power, (times - 1) / period), power_at(power, (times + 1) / period))
            if line > 20.0 * beside and prominence(power, n, times / period, scratch) > math.log(
                n / _FALSE_ALARMS
            ):
                return period // times
    return period


@kernel
def _remove(x: Floats, period: float, harmonics: int, rest: Floats) -> None:
    for t in range(x.size):
        rest[t] = x[t]
    if harmonics > 1:
        fit_pattern(rest, int(period), True)
    else:
        fit_wave(rest, 1.0 / period, True)


@inlined
def _is_among(period: float, calendar: Floats) -> bool:
    among = False
    for known in calendar:
        among |= period == known
    return among


@lean_kernel
def _variance(power: Floats, memory: float, period: float) -> float:
    """Of the series before whitening, less whatever is slower than two periods: that is trend."""
    total, size = 0.0, power.size - 1
    turn = complex(math.cos(math.pi / size), math.sin(math.pi / size))
    phase = -1.0 + 0j
    for k in range(size, int(size / period), -1):
        total += power[k] * (0.5 if k == size else 1.0) / (1.0 - 2.0 * memory * phase.real + memory**2)
        phase *= turn
    return total / size


@lean_kernel
def _merge_harmonics(periods: Floats, variances: Floats, found: int, n: int) -> int:
    """Count each harmonic or side line with the period that it belongs to, and put the strongest first."""
    for i in range(found):
        for j in range(found):
            if (
                i != j
                and variances[i] > 0
                and variances[j] > 0
                and _belongs(periods[i], periods[j], i > j, n)
            ):
                variances[j], variances[i] = variances[j] + variances[i], 0.0
    for place in range(found):
        for i in range(place + 1, found):
            if variances[i] > variances[place]:
                periods[place], periods[i] = periods[i], periods[place]
                variances[place], variances[i] = variances[i], variances[place]
        if not variances[place] > 0:
            return place
    return found


@inlined
def _belongs(period: float, longer: float, found_later: bool, n: int) -> bool:
    times = round(longer / period)
    if times == 0 or (times == 1 and not found_later):
        return False
    # A season that changes spreads each of its lines over a cycle or two of the whole series.
    apart = abs(n / period - times * n / longer)
    if period == int(period) and times > 1:
        return apart < 0.5 and (times <= 3 or period < 5)
    return apart < (1.6 if found_later else 0.5) and (found_later or times <= 12)
