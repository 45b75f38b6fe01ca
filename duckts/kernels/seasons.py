"""Which of a step's seasons count for a series."""

import numpy as np

from duckts.kernels.runtime import Ints


def counted_seasons(periods: tuple[float, ...], lengths: Ints) -> Ints:
    """How many of the ascending periods count: the shortest always, a longer one given two cycles."""
    longer = np.searchsorted(2 * np.array(periods[1:]), lengths, side="right")
    return longer + min(len(periods), 1)


def shortest_season(periods: tuple[float, ...]) -> int:
    """The period that a method with one whole season takes; 1 where there is none."""
    return round(periods[0]) if periods else 1


def whole_seasons(periods: tuple[float, ...]) -> list[int]:
    """The periods that a method with several whole seasons takes, ascending."""
    return sorted({round(period) for period in periods} - {1})
