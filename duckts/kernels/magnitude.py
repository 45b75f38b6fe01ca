"""The size of a series' values, and what is mere rounding beside it."""

from duckts.kernels.runtime import Floats, lean_kernel

ROUNDING = 1e-14  # a standard deviation below this share of the magnitude is no variation


@lean_kernel
def magnitude(y: Floats) -> float:
    """The largest absolute value, gaps aside. It is never so small that its reciprocal overflows."""
    a = b = 1e-300  # two, so that neither waits for the other
    for t in range((y.size + 1) // 2):
        first, last = abs(y[t]), abs(y[y.size - 1 - t])
        a, b = first if first > a else a, last if last > b else b
    return max(a, b)
