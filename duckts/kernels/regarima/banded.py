"""Positive definite band matrices. `band[i, -1]` is the diagonal, and `band[i, -1 - k]` is k to its left."""

from duckts.kernels.runtime import Floats, reassociating_kernel


@reassociating_kernel
def factorise(band: Floats) -> None:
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
def solve(factor: Floats, x: Floats) -> None:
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
