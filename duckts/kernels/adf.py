"""The augmented Dickey-Fuller regression: each change on the level before it and on earlier changes.

Its columns are the deterministic terms (none, a constant, or that and time), the lagged changes,
the level, and last the response. A row is used if its `lags + 2` values are all present.
"""

import math

import numpy as np

from duckts.kernels.least_squares import BLOCK_ROWS, absorb_rows, solve_triangle
from duckts.kernels.magnitude import ROUNDING, magnitude
from duckts.kernels.runtime import Floats, kernel, lean_kernel, reassociating_kernel
from duckts.kernels.vectors import dot, observed_mean

# Cross-products lose twice the digits that QR does. They serve while every column keeps this
# share of its sum of squares, which leaves about ten digits.
_WELL_CONDITIONED = 1e-5
_SHORT_GAP = 0.02  # as a share of the rows


@lean_kernel
def usable_rows(y: Floats, lags: int) -> int:
    rows = run = 0
    for value in y:
        run = 0 if math.isnan(value) else run + 1
        rows += run >= lags + 2
    return rows


@lean_kernel
def most_lags(y: Floats, lags: int, fewest_rows: int) -> int:
    """The most, up to `lags`, that keep `fewest_rows` and half of the rows that no lag would."""
    wanted = max(fewest_rows, usable_rows(y, 0) // 2)
    while lags > 0 and usable_rows(y, lags) < wanted:
        lags -= 1
    return lags


@lean_kernel
def seen_share(y: Floats, lags: int, rows: float) -> float:
    """How much of a random walk's spread comes from steps that are rows of the regression; 1 without gaps.

    A step adds to the spread in proportion to the rows before it times the rows after it. A long gap
    is one jump, not many small ones that average out, so only its first steps are counted.
    """
    seen = total = before = 0.0
    run = gap = 0
    for value in y:
        run, gap = (0, gap + 1) if math.isnan(value) else (run + 1, 0)
        weight = before * (rows - before) if gap <= 2 + _SHORT_GAP * rows else 0.0
        total += weight
        if run >= lags + 2:
            seen += weight
            before += 1
    return seen / total


@kernel
def adf_statistic(y: Floats, lags: int, terms: int, wanted: bool) -> float:
    """The level's t ratio. NaN where the regression is exact, or the level adds nothing to it."""
    if not wanted:
        return math.nan
    width = terms + lags + 1
    levels, changes = np.empty(y.size), np.empty(y.size)
    _prepare(y, terms, levels, changes)
    triangle = np.zeros((width + 1, width + 1))
    _sum_products(levels, changes, lags, terms, np.empty(y.size), triangle)
    if not _cholesky(triangle):
        triangle = np.zeros((width + 1, width + 1))
        _factor_rows(levels, changes, lags, terms, np.empty((width + 1, BLOCK_ROWS)), triangle)
    coefficients, inverse = np.empty(width), np.empty((width, width))
    residual = solve_triangle(triangle, coefficients, inverse)
    freedom = usable_rows(y, lags)
    for j in range(width):
        freedom -= inverse[j, j] != 0
    sigma = residual / math.sqrt(freedom)
    if not sigma > ROUNDING or inverse[-1, -1] == 0:
        return math.nan
    return coefficients[-1] / abs(inverse[-1, -1]) / sigma


@lean_kernel
def _prepare(y: Floats, terms: int, levels: Floats, changes: Floats) -> None:
    """Rescale, and take out what the deterministic terms would: the ratio is the same, and better posed."""
    unit = math.ldexp(1.0, math.frexp(magnitude(y))[1] - 1)  # a power of two divides exactly
    changes[0] = math.nan
    for t in range(y.size):
        levels[t] = y[t] / unit
        if t > 0:
            changes[t] = levels[t] - levels[t - 1]
    if terms == 0:
        return
    mean, drift = observed_mean(levels), observed_mean(changes)
    slope = (levels[-1] - levels[0]) / (y.size - 1) if terms == 2 else 0.0
    for t in range(y.size):
        levels[t] = levels[t] - mean - slope * (t - y.size / 2)
        changes[t] -= drift


@lean_kernel
def _factor_rows(
    levels: Floats, changes: Floats, lags: int, terms: int, block: Floats, triangle: Floats
) -> None:
    count = run = 0
    for t in range(levels.size):
        run = 0 if math.isnan(levels[t]) else run + 1
        if run < lags + 2:
            continue
        for j in range(terms):
            block[j, count] = t - levels.size / 2 if j else 1.0
        for j in range(lags):
            block[terms + j, count] = changes[t - lags + j]
        block[-2, count], block[-1, count] = levels[t - 1], changes[t]
        count += 1
        if count == BLOCK_ROWS:
            absorb_rows(triangle, block, count)
            count = 0
    absorb_rows(triangle, block, count)


@lean_kernel
def _sum_products(
    levels: Floats, changes: Floats, lags: int, terms: int, scratch: Floats, products: Floats
) -> None:
    """Add the upper half of the columns' cross-products, one unbroken run of rows at a time."""
    start = 0
    for stop in range(levels.size + 1):
        if stop < levels.size and not math.isnan(levels[stop]):
            continue
        first, rows = start + lags + 1, stop - start - lags - 1
        if rows > 0:
            window, level, time = changes[start + 1 : stop], levels[first - 1 : stop - 1], scratch[:rows]
            _add_change_products(window, lags, terms, products)
            _add_column_products(level, window, terms + lags, terms, products)
            products[-2, -2] += dot(level, level)
            for j in range(terms):
                for i in range(rows):
                    time[i] = first + i - levels.size / 2 if j else 1.0
                _add_column_products(time, window, j, terms, products)
                products[j, -2] += dot(time, level)
                products[j, j] += dot(time, time)
            if terms == 2:
                products[0, 1] += rows * (time[0] + time[-1]) / 2
        start = stop + 1


@lean_kernel
def _add_change_products(window: Floats, lags: int, terms: int, products: Floats) -> None:
    """The columns are shifts of one window, so along a diagonal each sum is the last with its ends moved."""
    rows = window.size - lags
    for gap in range(lags + 1):
        total = dot(window[:rows], window[gap:])
        for i in range(lags + 1 - gap):
            if i > 0:
                total += (
                    window[i - 1 + rows] * window[i - 1 + rows + gap] - window[i - 1] * window[i - 1 + gap]
                )
            products[_column_of(i, lags, terms), _column_of(i + gap, lags, terms)] += total


@lean_kernel
def _add_column_products(column: Floats, window: Floats, place: int, terms: int, products: Floats) -> None:
    lags = window.size - column.size
    for shift in range(lags + 1):
        other = _column_of(shift, lags, terms)
        products[min(place, other), max(place, other)] += dot(column, window[shift:])


@lean_kernel
def _column_of(shift: int, lags: int, terms: int) -> int:
    """The last shift of the changes is the response, which comes after the level."""
    return terms + shift + (shift == lags)


@reassociating_kernel
def _cholesky(products: Floats) -> bool:
    """Turn the upper half into its R factor, unless that would be ill-conditioned."""
    for j in range(len(products)):
        row, squares = products[j][j:], products[j, j]
        for i in range(j):
            earlier = products[i][j:]
            weight = earlier[0]
            for m in range(row.size):
                row[m] -= weight * earlier[m]
        if not row[0] > _WELL_CONDITIONED * squares:
            return False
        pivot = math.sqrt(row[0])
        for m in range(row.size):
            row[m] /= pivot
    return True
