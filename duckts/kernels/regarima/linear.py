"""Linear equations, solved in place.

A band matrix is positive definite. `band[i, -1]` is its diagonal, and `band[i, -1 - k]` is k to the left.
"""

from duckts.kernels.runtime import Floats, lean_kernel, reassociating_kernel


@reassociating_kernel
def factorise_band(band: Floats) -> None:
    """Overwrite the matrix with L and D of L D L'; the diagonal holds 1 / D."""
    size, width = len(band), band.shape[1] - 1
    for i in range(size):
        first = max(width - i, 0)
        for place in range(first, width):
            above = i - width + place
            total = band[i, place]
            for k in range(first, place):
                total -= band[i, k] * band[above, k + width - place]
            band[i, place] = total
        diagonal = band[i, width]
        for place in range(first, width):
            multiplier = band[i, place] * band[i - width + place, width]
            diagonal -= multiplier * band[i, place]
            band[i, place] = multiplier
        band[i, width] = 1 / diagonal


@reassociating_kernel
def solve_band(factor: Floats, x: Floats) -> None:
    """Divide `x` by a factorised matrix."""
    size, width = len(factor), factor.shape[1] - 1
    for i in range(size):
        total = x[i]
        for place in range(max(width - i, 0), width):
            total -= factor[i, place] * x[i - width + place]
        x[i] = total
    for i in range(size - 1, -1, -1):
        total = x[i] * factor[i, width]
        for below in range(min(width, size - 1 - i), 0, -1):
            total -= factor[i + below, width - below] * x[i + below]
        x[i] = total


@lean_kernel
def solve_square(matrix: Floats, x: Floats) -> None:
    """Divide `x` by the matrix, which is spoilt. Unlike least squares, this never drops a column."""
    size = x.size
    for j in range(size):
        pivot = j
        for i in range(j + 1, size):
            if abs(matrix[i, j]) > abs(matrix[pivot, j]):
                pivot = i
        x[j], x[pivot] = x[pivot], x[j]
        for k in range(j, size):
            matrix[j, k], matrix[pivot, k] = matrix[pivot, k], matrix[j, k]
        for i in range(size):
            if i != j:
                multiplier = matrix[i, j] / matrix[j, j]
                x[i] -= multiplier * x[j]
                for k in range(j + 1, size):
                    matrix[i, k] -= multiplier * matrix[j, k]
    for j in range(size):
        x[j] /= matrix[j, j]
