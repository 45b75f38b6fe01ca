"""Kernels that put one series' values on its grid."""

import math

from duckts.kernels.runtime import Floats, Ints, lean_kernel

AGGREGATES = ("sum", "mean", "min", "max", "last")
SUM, MEAN, MIN, MAX, LAST = range(5)
FIRST_VALUE, LAST_VALUE, FIRST_INFINITY = range(3)


@lean_kernel
def scatter(positions: Ints, values: Floats, aggregate: int, fill: float, filled: int, grid: Floats) -> None:
    """Aggregate the values in each step. Absent steps before position `filled` get `fill`."""
    for position in range(grid.size):
        grid[position] = fill if position < filled else math.nan
    total, count = math.nan, 0
    for i in range(positions.size):
        if i and positions[i] != positions[i - 1]:
            total, count = math.nan, 0
        value = values[i]
        if not math.isnan(value):
            count += 1
            if count == 1 or aggregate == LAST:
                total = value
            elif aggregate <= MEAN:
                total = total + value if math.isfinite(value) else math.inf  # inf - inf would pass as missing
            else:
                total = min(total, value) if aggregate == MIN else max(total, value)
        grid[positions[i]] = total / count if aggregate == MEAN else total


@lean_kernel
def find_extent(values: Floats, extent: Ints) -> None:
    """The positions of the first and last values and of an infinite one; each -1 if there is none."""
    first, last = 0, values.size - 1
    while last >= 0 and math.isnan(values[last]):
        last -= 1
    while first < last and math.isnan(values[first]):
        first += 1
    infinities = 0
    for i in range(values.size):
        infinities += abs(values[i]) == math.inf
    infinite = first if infinities else -1
    while infinities and not math.isinf(values[infinite]):
        infinite += 1
    extent[FIRST_VALUE], extent[LAST_VALUE], extent[FIRST_INFINITY] = min(first, last), last, infinite
