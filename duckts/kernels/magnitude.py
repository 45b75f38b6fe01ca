"""The size of a series' values, and what is mere rounding beside it."""

from duckts.kernels.runtime import Floats, lean_kernel

ROUNDING = 1e-14  # a standard deviation below this share of the magnitude is no variation


@lean_kernel
def magnitude(y: Floats) -> float:
    """The largest absolute value, gaps aside. It is never so small that its reciprocal overflows."""
    largest = 1e-300
    for t in range(y.size):
        if abs(y[t]) > largest:
            largest = abs(y[t])
    return largest
