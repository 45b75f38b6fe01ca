"""Seasonal filters, which average each month or quarter across the years, and the choice among them."""

import math

import numpy as np

from duckts.kernels.runtime import Floats, inlined, kernel, lean_kernel
from duckts.kernels.x11.arithmetic import change, remove, without
from duckts.kernels.x11.trend import yearly_average

# A 3 × k filter is known by how many years it reaches to each side.
FILTERS = {"3x1": 1, "3x3": 2, "3x5": 3, "3x9": 5, "3x15": 8, "stable": 0}
THREE_BY_3, THREE_BY_5, THREE_BY_9, THREE_BY_15, STABLE = (
    FILTERS[name] for name in ("3x3", "3x5", "3x9", "3x15", "stable")
)
LEAST_MOVING_YEARS = 5
LEAST_3X15_YEARS = 20
# Values read to choose a filter. One year less hardly moves the ratio of a series long enough to reach this.
_MOST_RATIO_WORK = 1_000_000

# In proportion, from the end of the series inward: for the last year, the one before it, and so on.
_END_WEIGHTS: dict[str, list[list[int]]] = {
    "3x1": [[61, 39]],
    "3x3": [[11, 11, 5], [7, 10, 7, 3]],
    "3x5": [[17, 17, 17, 9], [15, 15, 15, 11, 4], [9, 13, 13, 13, 8, 4]],
    "3x9": [
        [246, 221, 197, 173, 112, 51],
        [208, 192, 176, 160, 144, 92, 28],
        [173, 163, 154, 143, 133, 123, 79, 32],
        [141, 137, 132, 128, 123, 117, 113, 75, 34],
        [84, 120, 118, 117, 116, 114, 113, 111, 73, 34],
    ],
    "3x15": [
        [16000] * 5 + [6667] * 2 + [4444, 2222],
        [14667] * 5 + [6667] * 3 + [4444, 2220],
        [13333] * 5 + [6667] * 4 + [4444, 2223],
        [12000] * 5 + [6667] * 5 + [4444, 2221],
        [10667] * 5 + [6667] * 6 + [4444, 2219],
        [9333] * 5 + [6667] * 7 + [4444, 2222],
        [8000] * 5 + [6667] * 8 + [4444, 2220],
        [4889] + [7111] * 4 + [6667] * 9 + [4444, 2220],
    ],
}


def _weight_table() -> Floats:
    """By filter, by years from the nearer end (the symmetric weights come last), and by term."""
    table = np.zeros((THREE_BY_15 + 1, THREE_BY_15 + 1, 2 * THREE_BY_15 + 1))
    for name, ends in _END_WEIGHTS.items():
        reach = FILTERS[name]
        for inset, weights in enumerate(ends):
            table[reach, inset, : len(weights)] = np.divide(weights, sum(weights))
        terms = 2 * reach - 1
        table[reach, reach, : terms + 2] = np.convolve(np.full(3, 1 / 3), np.full(terms, 1 / terms))
    return table


_WEIGHTS = _weight_table()


@kernel
def seasonal_factors(si: Floats, period: int, reach: int, multiplicative: bool, seasonal: Floats) -> None:
    """Smooth the detrended values `si` across the years, and centre the result within each year."""
    for first in range(period):
        years = (si.size - 1 - first) // period + 1
        mean = season_mean(si, first, period)
        stable = reach == STABLE or si.size < LEAST_MOVING_YEARS * period
        stable |= reach == THREE_BY_15 and years < LEAST_3X15_YEARS
        for year in range(years):
            t = first + year * period
            inset = min(year, years - 1 - year, reach)
            terms = inset + reach + 1
            if stable or terms > years:
                seasonal[t] = mean
                continue
            inward = period if year == inset else -period
            total = 0.0
            for term in range(terms):
                total += _WEIGHTS[reach, inset, term] * si[t + (term - inset) * inward]
            seasonal[t] = total
    level = np.empty(si.size)
    yearly_average(seasonal, period, level)
    remove(seasonal, level, multiplicative, seasonal)


@inlined
def season_mean(si: Floats, first: int, period: int) -> float:
    total, years = 0.0, 0
    for t in range(first, si.size, period):
        total += si[t]
        years += 1
    return total / years


@lean_kernel
def chosen_filter(si: Floats, period: int, first_season: int, multiplicative: bool) -> int:
    """By the moving seasonality ratio of whole calendar years. While it is unclear, a year is dropped."""
    end = si.size - (first_season + si.size) % period
    for _ in range(1 + _MOST_RATIO_WORK // si.size):
        if end < LEAST_MOVING_YEARS * period:
            break
        ratio = _moving_seasonality_ratio(si[:end], period, multiplicative)
        if ratio <= 2.5:
            return THREE_BY_3
        if 3.5 <= ratio <= 5.5:
            return THREE_BY_5
        if ratio >= 6.5:
            return THREE_BY_9
        end -= period
    return THREE_BY_5


@lean_kernel
def _moving_seasonality_ratio(si: Floats, period: int, multiplicative: bool) -> float:
    """The irregular's movement from year to year over the seasonal's, which is a 7-year average."""
    irregular_movement = seasonal_movement = 0.0
    for first in range(period):
        changes = (si.size - 1 - first) // period
        last = first + changes * period
        before = (si[first] + si[first + period] + si[first + 2 * period]) / 3
        after = (si[last] + si[last - period] + si[last - 2 * period]) / 3
        irregular_scale, seasonal_scale = _length_corrections(changes)
        seasonal = irregular = 0.0
        for t in range(first, last + 1, period):
            last_seasonal, last_irregular = seasonal, irregular
            seasonal = 0.0
            for s in range(t - 3 * period, t + 4 * period, period):
                seasonal += before if s < first else after if s > last else si[s]
            seasonal /= 7
            irregular = without(si[t], seasonal, multiplicative)
            if t > first:
                irregular_movement += irregular_scale * change(last_irregular, irregular, multiplicative)
                seasonal_movement += seasonal_scale * change(last_seasonal, seasonal, multiplicative)
    return irregular_movement / seasonal_movement if seasonal_movement else math.inf


@inlined
def _length_corrections(changes: int) -> tuple[float, float]:
    """Lothian's factors, which undo the damping of both movements by the padding at the ends."""
    if changes == 4:
        return 1.01779, 1.55291
    if changes == 5:
        return 1.01383, 1.30095
    inner = changes - 6
    return changes / (73.239334 / 12.247449 + inner), changes / (8.485281 / 1.732051 + inner)
