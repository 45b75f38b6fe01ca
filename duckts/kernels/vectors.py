"""Sums over one vector that hold at any scale."""

import math

from duckts.kernels.runtime import Floats, lean_kernel, reassociating_kernel

# Between these a sum of squares has lost nothing to underflow or overflow.
_SMALLEST_SQUARE, _LARGEST_SQUARE = 1e-280, 1e280


@reassociating_kernel
def dot(a: Floats, b: Floats) -> float:
    """Over the length of `a`; `b` may be longer."""
    total = 0.0
    for i in range(a.size):
        total += a[i] * b[i]
    return total


@lean_kernel
def norm(a: Floats) -> float:
    squares = dot(a, a)
    if _SMALLEST_SQUARE < squares < _LARGEST_SQUARE:
        return math.sqrt(squares)
    length = 0.0
    for value in a:
        if value != 0:
            length = math.hypot(length, value)
    return length


@reassociating_kernel
def observed_mean(y: Floats) -> float:
    """The mean of the values that are not missing: exact for a constant, and NaN if there are none."""
    origin = math.nan
    for value in y:
        if not math.isnan(value):
            origin = value
            break
    total, count = 0.0, 0
    for t in range(y.size):
        present = not math.isnan(y[t])
        total += y[t] - origin if present else 0.0
        count += present
    return origin + total / count


@lean_kernel
def standardise(y: Floats, scores: Floats) -> float:
    """Write z-scores, with 0 in gaps, and return the standard deviation (by n). It is 0 for a constant."""
    mean = observed_mean(y)
    count = 0
    for t in range(y.size):
        present = not math.isnan(y[t])
        scores[t] = y[t] - mean if present else 0.0
        count += present
    deviation = norm(scores) / math.sqrt(count)
    if deviation > 0:
        for t in range(y.size):
            scores[t] /= deviation
    return deviation
