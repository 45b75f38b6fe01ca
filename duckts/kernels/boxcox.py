"""The Box-Cox transform, its inverse, and Guerrero's choice of its power.

The transforms are NumPy, whose logarithm and exponential are vectorised. Powers broadcast.
"""

import math

import numpy as np

from duckts.kernels.magnitude import ROUNDING
from duckts.kernels.runtime import Floats, Ragged, kernel, lean_kernel, map_series, reassociating_kernel

LOWEST_POWER, HIGHEST_POWER = -0.9, 2.0  # feasts' range
LOWEST_POWER_WITH_ZEROS = 0.1  # towards power 0, a zero is sent to minus infinity

# Scaling a logarithm by this, and back, gives the limit at power 0 to the last bit.
_NEARLY_ZERO = 2.0**-200


def boxcox(y: Floats, power: Floats | float) -> Floats:
    """(y^power - 1) / power, or the logarithm at power 0.

    As in R, a positive power keeps the sign of a negative value. Other powers send a value that
    is not positive to minus infinity.
    """
    power = np.where(np.abs(power) < _NEARLY_ZERO, _NEARLY_ZERO, power)
    with np.errstate(all="ignore"):
        result = np.log(y)
        result *= power
        np.expm1(result, out=result)
        result /= power
        if (not_positive := y <= 0).any():
            mirrored = -(np.abs(y) ** power + 1) / power
            result = np.where(not_positive, np.where(power > _NEARLY_ZERO, mirrored, -np.inf), result)
    return result


def inverse_boxcox(x: Floats, power: Floats | float) -> Floats:
    """Undo `boxcox`. Past the ceiling of a negative power, -1 / power, the result is infinite."""
    power = np.where(np.abs(power) < _NEARLY_ZERO, _NEARLY_ZERO, power)
    with np.errstate(all="ignore"):
        excess = x * power
        result = np.exp(np.log1p(excess) / power)
        if (beyond := excess < -1).any():
            mirrored = -(np.abs(excess + 1) ** (1 / power))
            result = np.where(beyond, np.where(power > _NEARLY_ZERO, mirrored, np.exp(x * np.inf)), result)
    return result


def guerrero_powers(values: Ragged, period: int) -> Floats:
    """The power that best evens out each series' spread from one season to the next.

    NaN where the series cannot tell: it has a negative value, or lacks two seasons that vary
    and differ in level. Gaps are skipped. Without a season, pairs of points stand for one.
    """
    return map_series(guerrero_power, values, max(period, 2))


@kernel
def guerrero_power(y: Floats, period: int) -> float:
    negatives = zeros = 0
    for t in range(y.size):
        negatives += y[t] < 0
        zeros += y[t] == 0
    if negatives:
        return math.nan
    lowest = LOWEST_POWER_WITH_ZEROS if zeros else LOWEST_POWER
    levels, spreads = np.empty(y.size // period), np.empty(y.size // period)
    count = _describe_seasons(y, period, levels, spreads)
    if count < 2:
        return math.nan
    return _steadiest_power(levels[:count], spreads[:count], lowest)


@reassociating_kernel
def _describe_seasons(y: Floats, period: int, levels: Floats, spreads: Floats) -> int:
    """Write the log mean and the coefficient of variation of whole seasons, counted back from the end.

    A flat season is left out: it adds the same to the criterion at every power.
    """
    count = 0
    for start in range(y.size % period, y.size, period):
        season = y[start : start + period]
        total = present = squares = 0.0
        for t in range(period):
            total += 0.0 if math.isnan(season[t]) else season[t]
            present += not math.isnan(season[t])
        share = present / total
        for t in range(period):
            squares += 0.0 if math.isnan(season[t]) else (season[t] * share - 1) ** 2
        if squares > ROUNDING**2 * present:
            levels[count], spreads[count] = -math.log(share), math.sqrt(squares / (present - 1))
            count += 1
    return count


@lean_kernel
def _steadiest_power(levels: Floats, spreads: Floats, low: float) -> float:
    """Minimise log(Σr² / (Σr)²), where r = sd / mean^(1 - power), by Newton's method in a bracket."""
    least, most = levels[0], levels[0]
    for level in levels:
        least, most = min(least, level), max(most, level)
    if most - least < 1e-9:
        return math.nan
    high = HIGHEST_POWER
    power = low + 0.382 * (high - low)  # where R starts, in case there are two minima
    low_tried = high_tried = False
    for _ in range(60):
        slope, curvature = _criterion_derivatives(levels, spreads, power, most if power > 0 else least)
        if slope > 0:
            high, high_tried = power, True
        else:
            low, low_tried = power, True
        proposal = power - slope / curvature if curvature > 0 else power - math.copysign(0.25, slope)
        if proposal < low:
            proposal = (low + high) / 2 if low_tried else low
        elif proposal > high:
            proposal = (low + high) / 2 if high_tried else high
        if abs(proposal - power) < 1e-4:  # the error that a Newton step leaves is about its square
            return proposal
        power = proposal
    return power


@lean_kernel
def _criterion_derivatives(
    levels: Floats, spreads: Floats, power: float, origin: float
) -> tuple[float, float]:
    """They are differences of the levels' means and variances, weighted by r² and by r."""
    r0 = r1 = r2 = s0 = s1 = s2 = 0.0
    for i in range(levels.size):
        level = levels[i] - origin  # keeps the exponent at or below 0
        r = spreads[i] * math.exp(power * level)
        r0, r1, r2 = r0 + r, r1 + r * level, r2 + r * level * level
        s = r * r
        s0, s1, s2 = s0 + s, s1 + s * level, s2 + s * level * level
    r_mean, s_mean = r1 / r0, s1 / s0
    return s_mean - r_mean, 2 * (s2 / s0 - s_mean * s_mean) - (r2 / r0 - r_mean * r_mean)
