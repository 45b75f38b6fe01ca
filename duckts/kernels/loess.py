"""Loess over the steps of a grid: local polynomials under tricube weights.

The data are `points`, whose rows hold the ascending positions, the values and the weights of the
observed steps. A neighbourhood is the nearest `window` of those, so a gap widens it.
"""

import math

import numpy as np

from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel, reassociating_kernel
from duckts.kernels.vectors import dot

POSITION, VALUE, WEIGHT, SCRATCH = 0, 1, 2, 3  # only `loess` needs the last

_TRICUBE_TERMS = 10
_POWERS = _TRICUBE_TERMS + 4  # the normal equations of a quadratic reach the fourth power
_NEGLIGIBLE = 1e-10  # of a sum that running totals give only up to rounding


@kernel
def smooth_by_loess(y: Floats, window: int, degree: int, smooth: Floats) -> None:
    """R's `loess` with a direct surface. `y` begins and ends with a value; lines bridge its gaps."""
    points, count = np.empty((3, y.size)), 0
    for t in range(y.size):
        if not math.isnan(y[t]):
            points[POSITION, count], points[VALUE, count], points[WEIGHT, count] = t, y[t], 1.0
            count += 1
    wide_loess(points, count, window, degree, 0.0, smooth)


@lean_kernel
def loess(points: Floats, count: int, window: int, degree: int, jump: int, fit: Floats) -> None:
    """STL's smoother, of degree 0 or 1: fitted every `jump` steps, with straight lines between."""
    x, left, i, last = points[POSITION], 0, 0, -1
    half, shared = window // 2, points[SCRATCH][:window]
    regular = count > 2 * window and _share_weights(points, count, shared)
    while True:
        if regular and half <= i < count - half:
            left = i - half
            value = dot(shared, points[VALUE][left:])
        else:
            left = _nearest(x, count, window, x[i], left)
            value = _local_line(points, count, window, degree, x[i], left)
        here = int(x[i])
        fit[here] = points[VALUE, i] if math.isnan(value) else value
        if last >= 0:
            _join(fit, last, here)
        if i == count - 1:
            break
        last, i = here, min(i + jump, count - 1) if regular else i + 1
        while i < count - 1 and x[i + 1] <= here + jump:
            i += 1


@lean_kernel
def _share_weights(points: Floats, count: int, shared: Floats) -> bool:
    """Without gaps or weights, every centred neighbourhood has the same weights, and needs no slope."""
    regular = points[POSITION, count - 1] - points[POSITION, 0] == count - 1
    for i in range(count):
        regular &= points[WEIGHT, i] == 1.0
    half, total = shared.size // 2, 0.0
    for j in range(shared.size if regular else 0):
        shared[j] = _tricube(abs(j - half) / half)
        total += shared[j]
    for j in range(shared.size if regular else 0):
        shared[j] /= total
    return regular


@inlined
def _tricube(u: float) -> float:
    root = 1.0 - u * u * u
    return root * root * root


@lean_kernel
def extend_loess(points: Floats, count: int, window: int, degree: int, fit: Floats) -> None:
    """Carry a fit from the first and last points out to the ends of `fit`."""
    for side in range(2):
        end, known = side * (fit.size - 1), int(points[POSITION, side * (count - 1)])
        if end != known:
            left = side * max(count - window, 0)
            value = _local_line(points, count, window, degree, float(end), left)
            fit[end] = fit[known] if math.isnan(value) else value
            _join(fit, min(end, known), max(end, known))


@inlined
def _nearest(x: Floats, count: int, window: int, at: float, left: int) -> int:
    """Where the neighbourhood of `at` starts, given that it is not before `left`."""
    while left + window < count and x[left + window] - at < at - x[left]:
        left += 1
    return left


@inlined
def _radius(x: Floats, count: int, window: int, at: float, left: int) -> float:
    return max(at - x[left], x[min(left + window, count) - 1] - at) + max(window - count, 0) // 2


@inlined
def least_sloped_variance(x: Floats, count: int) -> float:
    """STL fits no slope to a neighbourhood that is narrow beside the whole series."""
    return (0.001 * (x[count - 1] - x[0])) ** 2


@inlined
def _join(fit: Floats, start: int, end: int) -> None:
    slope = (fit[end] - fit[start]) / (end - start)
    for t in range(start + 1, end):
        fit[t] = fit[start] + slope * (t - start)


@reassociating_kernel
def _local_line(points: Floats, count: int, window: int, degree: int, at: float, left: int) -> float:
    """NaN where no neighbour has any weight."""
    x, y, weights = points[POSITION][left:], points[VALUE][left:], points[WEIGHT][left:]
    radius = _radius(points[POSITION], count, window, at, left)
    shrink = 1.0 / radius
    w0 = w1 = w2 = y0 = y1 = 0.0
    for j in range(min(window, count)):
        d = x[j] - at
        w = _tricube(abs(d) * shrink if abs(d) < radius else 1.0) * weights[j]
        w0 += w
        w1 += w * d
        w2 += w * d * d
        y0 += w * y[j]
        y1 += w * d * y[j]
    share = 1.0 / w0
    level, centre = y0 * share, w1 * share
    variance = w2 * share - centre * centre
    if degree > 0 and variance > least_sloped_variance(points[POSITION], count):
        return level - centre * (y1 * share - centre * level) / variance
    return level


@kernel
def wide_loess(
    points: Floats, count: int, window: int, degree: int, least_variance: float, fit: Floats
) -> None:
    """Loess of degree up to 2 at every point, in time that does not depend on the window.

    On each side of a point the tricube is a polynomial, so the normal equations follow from running
    sums of powers. Those are taken about an origin that is renewed often enough to keep them small.
    """
    x, size = points[POSITION], min(window, count)
    sums = np.empty((2, 2, _POWERS))  # by side of the point; of the weights and the weighted values
    tricube, normal = np.empty(_TRICUBE_TERMS), np.empty((2, 5))
    left, origin, unit = 0, 0.0, 0.0
    for i in range(count):
        before, left = left, _nearest(x, count, window, x[i], left)
        radius = max(_radius(x, count, window, x[i], left), 1.0)
        if i == 0 or x[i] - origin > 0.4 * unit or x[i] - x[i - 1] > size or left >= i:
            origin, unit = x[i], radius
            sums.fill(0.0)
            _add_powers(points, left, i, origin, unit, 1.0, sums[0])
            _add_powers(points, i, left + size, origin, unit, 1.0, sums[1])
        else:
            _add_powers(points, before, left, origin, unit, -1.0, sums[0])
            _add_powers(points, i - 1, i, origin, unit, 1.0, sums[0])
            _add_powers(points, i - 1, i, origin, unit, -1.0, sums[1])
            _add_powers(points, before + size, left + size, origin, unit, 1.0, sums[1])
        at = (x[i] - origin) / unit
        normal.fill(0.0)
        for side in range(2):
            _expand_tricube(at, (2 * side - 1) * unit / radius, tricube)
            _weigh(tricube, sums[side], normal)
        value = _solve_at(normal, degree, least_variance / (unit * unit), at)
        fit[int(x[i])] = value if normal[0, 0] > _NEGLIGIBLE else points[VALUE, i]
        if i > 0:
            _join(fit, int(x[i - 1]), int(x[i]))


@inlined
def _add_powers(
    points: Floats, start: int, end: int, origin: float, unit: float, sign: float, sums: Floats
) -> None:
    for j in range(start, end):
        t, term, value = (points[POSITION, j] - origin) / unit, sign * points[WEIGHT, j], points[VALUE, j]
        for power in range(_POWERS):
            sums[0, power] += term
            sums[1, power] += term * value
            term *= t


@inlined
def _expand_tricube(at: float, stretch: float, terms: Floats) -> None:
    """The coefficients in t of (1 - u³)³, where u = stretch (t - at)."""
    cube = stretch * stretch * stretch
    terms[0], terms[1], terms[2] = 1.0, 0.0, 0.0
    terms[3], terms[4], terms[5] = -3.0 * cube, 0.0, 0.0
    terms[6], terms[7], terms[8] = 3.0 * cube * cube, 0.0, 0.0
    terms[9] = -cube * cube * cube
    for low in range(_TRICUBE_TERMS - 1):  # Horner's shift of the origin
        for k in range(_TRICUBE_TERMS - 2, low - 1, -1):
            terms[k] -= at * terms[k + 1]


@reassociating_kernel
def _weigh(tricube: Floats, sums: Floats, normal: Floats) -> None:
    for row in range(2):
        for power in range(5):
            total = 0.0
            for k in range(_TRICUBE_TERMS):
                total += tricube[k] * sums[row, k + power]
            normal[row, power] += total


@inlined
def _solve_at(normal: Floats, degree: int, least_variance: float, at: float) -> float:
    """By orthogonal polynomials, leaving out any that the points do not determine."""
    share = 1.0 / normal[0, 0]
    m1, m2, m3, m4 = normal[0, 1] * share, normal[0, 2] * share, normal[0, 3] * share, normal[0, 4] * share
    level, y1, y2 = normal[1, 0] * share, normal[1, 1] * share, normal[1, 2] * share
    variance = m2 - m1 * m1
    if degree == 0 or variance <= max(least_variance, _NEGLIGIBLE * m2):
        return level
    slope = (y1 - m1 * level) / variance
    line = level + slope * (at - m1)
    tilt = (m3 - m1 * m2) / variance  # of t² on t
    spread = m4 - m2 * m2 - tilt * tilt * variance
    if degree == 1 or spread <= _NEGLIGIBLE * m4:
        return line
    curvature = (y2 - m2 * level - tilt * slope * variance) / spread
    return line + curvature * (at * at - m2 - tilt * (at - m1))
