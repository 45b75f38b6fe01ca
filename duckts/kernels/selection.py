"""Order statistics in linear time. These kernels reorder their argument, which holds no NaN."""

from duckts.kernels.runtime import Floats, lean_kernel


@lean_kernel
def select_in_place(values: Floats, rank: int) -> float:
    """The value of a rank, from 0. Afterwards nothing before it is larger, nor after it smaller."""
    low, high, draw = 0, values.size, 1
    while high - low > 1:
        # Pivots from fixed places would take quadratic time on some periodic series.
        draw = (draw * 1664525 + 1013904223) & 0xFFFFFFFF
        pivot = values[low + (draw * (high - low) >> 32)]
        smaller = low + _partition(values[low:high], pivot, False)
        if rank < smaller:
            high = smaller
        elif smaller > low:
            low = smaller
        else:
            low += _partition(values[low:high], pivot, True)
            if rank < low or pivot != pivot:  # NaN from an overflow must not keep us here
                break
    return values[rank]


@lean_kernel
def _partition(values: Floats, pivot: float, with_ties: bool) -> int:
    """Move the values below the pivot to the front and count them, with no branch to mispredict."""
    front = 0
    for i in range(values.size):
        value = values[i]
        values[i] = values[front]
        values[front] = value
        front += (value < pivot) | (with_ties & (value == pivot))
    return front


@lean_kernel
def median_in_place(values: Floats) -> float:
    """`values` is not empty."""
    middle = values.size // 2
    upper = select_in_place(values, middle)
    if values.size % 2:
        return upper
    lower = values[0]
    for i in range(middle):
        lower = max(lower, values[i])
    return 0.5 * lower + 0.5 * upper
