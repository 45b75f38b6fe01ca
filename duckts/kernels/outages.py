"""Outages: short runs of zeros that break into steady values, as when an item is out of stock."""

import math

from duckts.kernels.runtime import Floats, lean_kernel

SETTLED = 12  # earlier values other than 0, which show what is usual
_STEADY = 0.5  # of their mean. Lower values show that the series was fading, or that 0 is within its noise.
_RECOVERED = 4  # a run that has ended may be this many times as long as one that has not
_MOST_RUNS = 0.03  # for each step, beyond the first two. More runs are the series' nature, and all stay.


@lean_kernel
def blank_outages(y: Floats, unexplained: Floats, longest: int, cleaned: Floats) -> None:
    """`unexplained` is 1 at each zero that may be part of an outage, else 0."""
    runs = start = zeros = suspects = 0
    for t in range(y.size + 1):
        if t < y.size and (y[t] == 0 or math.isnan(y[t])):
            zeros, suspects = zeros + (y[t] == 0), suspects + (unexplained[t] > 0)
            continue
        runs += suspects > 0
        is_short = zeros <= (longest if t == y.size else _RECOVERED * longest)
        is_outage = (
            suspects > 0 and is_short and _was_steady(cleaned, unexplained, start, longest, suspects == 1)
        )
        for s in range(start, min(t + 1, y.size)):
            cleaned[s] = math.nan if is_outage and unexplained[s] > 0 else y[s]
        start, zeros, suspects = t + 1, 0, 0
    if runs > 2 + _MOST_RUNS * y.size:
        for t in range(y.size):
            cleaned[t] = y[t]


@lean_kernel
def _was_steady(y: Floats, unexplained: Floats, end: int, longest: int, lone: bool) -> bool:
    """A lone zero may be chance, so it is held to the lowest earlier value; a run, to the last three."""
    count, total, lowest, latest = 0, 0.0, math.inf, 0.0
    while end > 0 and count < max(SETTLED, longest):
        end -= 1
        if y[end] == 0 and unexplained[end] > 0:  # an earlier zero that was no outage
            return False
        if abs(y[end]) > 0:
            count, total, lowest = count + 1, total + y[end], min(lowest, y[end])
            latest += y[end] / 3 if count <= 3 else 0.0
    return count >= SETTLED and lowest > 0 and (lowest if lone else latest) >= _STEADY * total / count
