"""The recursions of control charts. Each carries its state over a gap, where it writes NaN."""

import math

import numpy as np

from duckts.kernels.runtime import Floats, lean_kernel
from duckts.kernels.vectors import observed_mean

_SETTLED = 20  # after this many times 1 / weight values, the start is lost in rounding
_EXPECTED_RANGE = 1.128  # of two standard normal values, as the tables round it


@lean_kernel
def leading_mean(y: Floats, steps: int) -> float:
    return observed_mean(y[:steps])


@lean_kernel
def moving_range_sigma(y: Floats, steps: int) -> float:
    """From the ranges between successive values in the first steps. NaN without two values."""
    previous, total, count = math.nan, 0.0, 0
    for value in y[:steps]:
        if math.isnan(value):
            continue
        if not math.isnan(previous):
            total += abs(value - previous)
            count += 1
        previous = value
    return total / count / _EXPECTED_RANGE


@lean_kernel
def outside_limits(y: Floats, lower: float, upper: float, alarms: Floats) -> None:
    for t in range(y.size):
        alarms[t] = math.nan if math.isnan(y[t]) else (y[t] < lower) | (y[t] > upper)


@lean_kernel
def cusum(
    y: Floats,
    target: float,
    sigma: float,
    slack: float,
    threshold: float,
    reset: bool,
    uppers: Floats,
    lowers: Floats,
    alarms: Floats,
) -> None:
    upper = lower = 0.0
    for t in range(y.size):
        if math.isnan(y[t]):
            uppers[t] = lowers[t] = alarms[t] = math.nan
            continue
        score = (y[t] - target) / sigma
        upper, lower = max(0.0, upper + (score - slack)), min(0.0, lower + (score + slack))
        alarm = max(upper, -lower) > threshold
        uppers[t], lowers[t], alarms[t] = upper, lower, alarm
        if reset and alarm:
            upper = lower = 0.0


def ewma_widths(threshold: float, weight: float, longest: int) -> Floats:
    """The limits' distance from the target at each value, in sigmas, until it stops growing."""
    seen = np.arange(1, min(longest, _SETTLED / weight) + 1)
    with np.errstate(divide="ignore"):  # at a weight of 1
        return threshold * math.sqrt(weight / (2 - weight)) * np.sqrt(-np.expm1(2 * seen * np.log1p(-weight)))


@lean_kernel
def ewma(
    y: Floats,
    target: float,
    sigma: float,
    weight: float,
    widths: Floats,
    averages: Floats,
    lowers: Floats,
    uppers: Floats,
    alarms: Floats,
) -> None:
    """`widths` is from `ewma_widths`; its last entry serves for all later values."""
    deviation, seen = 0.0, 0
    for t in range(y.size):
        if math.isnan(y[t]):
            averages[t] = lowers[t] = uppers[t] = alarms[t] = math.nan
            continue
        deviation = weight * (y[t] - target) + (1 - weight) * deviation
        width, seen = sigma * widths[seen], min(seen + 1, widths.size - 1)
        averages[t], lowers[t], uppers[t] = target + deviation, target - width, target + width
        alarms[t] = abs(deviation) > width


@lean_kernel
def tracking_signals(errors: Floats, weight: float, cumulative: Floats, smoothed: Floats) -> None:
    """The errors' sum, and their smoothed value, over their smoothed size, which starts at its mean."""
    size, count = 0.0, 0
    for error in errors:
        if not math.isnan(error):
            size += abs(error)
            count += 1
    size /= count
    total = average = 0.0
    for t in range(errors.size):
        if math.isnan(errors[t]):
            cumulative[t] = smoothed[t] = math.nan
            continue
        total += errors[t]
        average = weight * errors[t] + (1 - weight) * average
        size = weight * abs(errors[t]) + (1 - weight) * size
        cumulative[t] = total / size if total != 0 else 0.0
        smoothed[t] = average / size if size != 0 else 0.0
