"""Least squares by Householder QR, a block of rows at a time.

For k columns the whole state is `triangle`, the (k + 1, k + 1) R factor of [design, response].
`least_squares` takes a stored design. Where that would be large, start from a zero triangle,
call `absorb_rows` on each block as it is made, then `solve_triangle`.
"""

import math

import numpy as np

from duckts.kernels.runtime import Floats, kernel, lean_kernel, reassociating_kernel
from duckts.kernels.vectors import dot, norm

BLOCK_ROWS = 256

# A column is collinear if what is new in it is below this share of its spread (R's tolerance),
_COLLINEAR = 1e-7
# or below this share of its size, which is as much as rounding can leave.
_ROUNDING = 1e-11


@kernel
def least_squares(design: Floats, response: Floats, coefficients: Floats, inverse: Floats) -> float:
    """Regress on the columns of `design` (n, k), skipping rows whose response is missing.

    The results are those of `solve_triangle`. `design` may have more rows than `response`.
    """
    width = coefficients.size
    triangle = np.zeros((width + 1, width + 1))
    block = np.empty((width + 1, BLOCK_ROWS))
    count = 0
    for t in range(response.size):
        if math.isnan(response[t]):
            continue
        for j in range(width):
            block[j, count] = design[t, j]
        block[width, count] = response[t]
        count += 1
        if count == BLOCK_ROWS:
            absorb_rows(triangle, block, count)
            count = 0
    absorb_rows(triangle, block, count)
    return solve_triangle(triangle, coefficients, inverse)


@reassociating_kernel
def absorb_rows(triangle: Floats, block: Floats, count: int) -> None:
    """Add `count` rows, and spoil them. `block[j, i]` is column j of row i; the response comes last."""
    for j in range(len(triangle)):
        reflector = block[j][:count]
        length = norm(reflector)
        if length < 1e-300:  # its reciprocal would overflow
            continue
        head = triangle[j, j]
        diagonal = -math.copysign(math.hypot(head, length), head)
        triangle[j, j] = diagonal
        # The reflector is scaled to a head of 1, so that no product below squares the data's units.
        shrink, weight = 1 / (head - diagonal), (diagonal - head) / diagonal
        for i in range(count):
            reflector[i] *= shrink
        for later in range(j + 1, len(triangle)):
            column = block[later]
            step = weight * (triangle[j, later] + dot(reflector, column))
            triangle[j, later] -= step
            for i in range(count):
                column[i] -= step * reflector[i]


@lean_kernel
def solve_triangle(triangle: Floats, coefficients: Floats, inverse: Floats) -> float:
    """Write the coefficients (k) and R's inverse (k, k), and return the root of the residual sum of squares.

    A column that earlier ones explain is dropped: its coefficient and `inverse[j, j]` are 0. So put
    the intercept first. Coefficient j has the standard error `sigma * norm(inverse[j])`.
    """
    width = coefficients.size
    for j in range(width):
        if _is_collinear(triangle, j):
            _drop_column(triangle, j)
    for j in range(width - 1, -1, -1):
        for m in range(width):
            inverse[j, m] = 0.0
        coefficients[j] = 0.0
        if triangle[j, j] == 0:
            continue
        inverse[j, j] = 1.0
        unexplained = triangle[j, width]
        for later in range(j + 1, width):
            unexplained -= triangle[j, later] * coefficients[later]
            for m in range(later, width):
                inverse[j, m] -= triangle[j, later] * inverse[later, m]
        coefficients[j] = unexplained / triangle[j, j]
        for m in range(j, width):
            inverse[j, m] /= triangle[j, j]
    return abs(triangle[width, width])


@lean_kernel
def leverage(row: Floats, inverse: Floats) -> float:
    """x'(X'X)⁻¹x: a fitted row's leverage, or the variance of a new row's mean in units of sigma²."""
    total = 0.0
    for m in range(len(inverse)):
        coordinate = 0.0
        for j in range(m + 1):
            coordinate += row[j] * inverse[j, m]
        total += coordinate * coordinate
    return total


@lean_kernel
def _is_collinear(triangle: Floats, j: int) -> bool:
    # The spread leaves out the first column's share, so that beside an intercept the origin is irrelevant.
    spread = 0.0
    for i in range(1, j + 1):
        spread = max(spread, abs(triangle[i, j]))
    return abs(triangle[j, j]) <= max(_COLLINEAR * spread, _ROUNDING * abs(triangle[0, j]))


@lean_kernel
def _drop_column(triangle: Floats, j: int) -> None:
    """Empty row j by rotating it into the rows below."""
    triangle[j, j] = 0.0
    for i in range(j + 1, len(triangle)):
        length = math.hypot(triangle[i, i], triangle[j, i])
        if length == 0:
            continue
        cosine, sine = triangle[i, i] / length, triangle[j, i] / length
        for m in range(i, len(triangle)):
            kept, emptied = triangle[i, m], triangle[j, m]
            triangle[i, m] = cosine * kept + sine * emptied
            triangle[j, m] = cosine * emptied - sine * kept
