"""In-place steps that ready a regression for the likelihood."""

from __future__ import annotations

import math

from duckts.kernels.arima.layout import DIFFERENCES, PERIOD, SEASONAL_DIFFERENCES
from duckts.kernels.runtime import Floats, Ints, lean_kernel


@lean_kernel
def difference(table: Floats, order: Ints) -> None:
    """Difference each column. The rows that this uses up become NaN."""
    for taken in range(order[DIFFERENCES] + order[SEASONAL_DIFFERENCES]):
        lag = 1 if taken < order[DIFFERENCES] else order[PERIOD]
        for t in range(len(table) - 1, -1, -1):
            for j in range(table.shape[1]):
                table[t, j] = table[t, j] - table[t - lag, j] if t >= lag else math.nan


@lean_kernel
def change_basis(columns: Floats, basis: Floats) -> None:
    """Multiply `columns` by the upper triangular `basis`."""
    for t in range(len(columns)):
        for j in range(len(basis) - 1, -1, -1):
            total = 0.0
            for i in range(j + 1):
                total += columns[t, i] * basis[i, j]
            columns[t, j] = total
