"""Linear regression on a design that comes a block of rows at a time."""

import math

import numpy as np

from duckts.kernels.least_squares import BLOCK_ROWS, absorb_rows, leverage
from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.vectors import dot


@kernel
def absorb_observed(design: Floats, response: Floats, origin: float, triangle: Floats) -> None:
    """Add the rows that have a response. Measuring it from `origin` keeps a constant exact."""
    width = design.shape[1]
    block = np.empty((width + 1, min(BLOCK_ROWS, response.size)))
    count = 0
    for t in range(response.size):
        if not math.isnan(response[t]):
            for j in range(width):
                block[j, count] = design[t, j]
            block[width, count] = response[t] - origin
            count += 1
        if count == BLOCK_ROWS or t == response.size - 1:
            absorb_rows(triangle, block, count)
            count = 0


@lean_kernel
def predict(design: Floats, coefficients: Floats, means: Floats) -> None:
    for t in range(means.size):
        means[t] = dot(coefficients, design[t])


@lean_kernel
def leverages(design: Floats, inverse: Floats, out: Floats) -> None:
    for t in range(out.size):
        out[t] = leverage(design[t], inverse)


@lean_kernel
def durbin_watson(residuals: Floats, scale: float) -> float:
    """Successive residuals are paired across a gap, as R pairs them. `scale` keeps the squares in range."""
    changes = squares = 0.0
    previous = math.nan
    for residual in residuals:
        if not math.isnan(residual):
            squares += (residual / scale) ** 2
            if not math.isnan(previous):
                changes += ((residual - previous) / scale) ** 2
            previous = residual
    return changes / squares
