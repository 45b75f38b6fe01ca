"""Which of a step's seasons count for a series, and how well its values cover them."""

import numpy as np

from duckts.kernels.runtime import Ints, Ragged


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


def fewest_in_a_season(y: Ragged, period: int) -> Ints:
    """How many values the season's worst covered step has."""
    fewest = y.lengths // period
    if len(gappy := np.flatnonzero((y.observed() < y.lengths) & (fewest > 0))):
        part = y.take(gappy)
        cells = part.spread(np.arange(len(part)) * period) + part.positions() % period
        counts = np.bincount(cells[~np.isnan(part.flat)], minlength=len(part) * period)
        fewest[gappy] = counts.reshape(-1, period).min(axis=1)
    return fewest
