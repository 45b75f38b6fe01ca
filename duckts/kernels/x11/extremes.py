"""Weights for extreme irregular values, and what takes their place."""

import math

import numpy as np

from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.x11.arithmetic import neutral
from duckts.kernels.x11.seasonal import season_mean

_NEIGHBOURS = 4


@kernel
def extreme_weights(
    irregular: Floats, period: int, first_season: int, multiplicative: bool, lower: float, upper: float
) -> Floats:
    """1 within `lower` sigmas, falling to 0 at `upper`. Each calendar year has its own five-year sigma.

    Sigma is measured twice, the second time without the values that the first put past `upper`.
    """
    size, centre = irregular.size, neutral(multiplicative)
    weights, counted = np.empty(size), np.empty(size)
    for t in range(size):
        weights[t] = counted[t] = 1.0
    for second in (False, True):
        for year_start in range(-first_season, size, period):
            start, stop = _sigma_span(year_start, size, period, first_season)
            squares = count = 0.0
            for t in range(start, stop):
                squares += counted[t] * (irregular[t] - centre) * (irregular[t] - centre)
                count += counted[t]
            if squares == 0:
                continue
            sigma = math.sqrt(squares / count)
            for t in range(max(year_start, 0), min(year_start + period, size)):
                sigmas = abs(irregular[t] - centre) / sigma
                if sigmas > upper:
                    weights[t] = 0.0
                elif second and sigmas > lower:
                    weights[t] = (upper - sigmas) / (upper - lower)
        for t in range(size):
            counted[t] = weights[t]
    return weights


@lean_kernel
def _sigma_span(year_start: int, size: int, period: int, first_season: int) -> tuple[int, int]:
    """The five years around this one; near an end, five whole years and the broken one beyond them."""
    whole_start, whole_stop = -first_season % period, size - (first_season + size) % period
    if whole_stop - whole_start < 5 * period:
        return 0, size
    start, stop = year_start - 2 * period, year_start + 3 * period
    if start <= 0:
        return 0, whole_start + 5 * period
    if stop >= size:
        return whole_stop - 5 * period, size
    return start, stop


@lean_kernel
def replace_extremes(si: Floats, weights: Floats, period: int) -> None:
    """Average each down-weighted value with four of full weight from its season, two a side if possible."""
    for first in range(period):
        mean = season_mean(si, first, period)
        full_before = full_in_all = 0
        for t in range(first, si.size, period):
            full_in_all += weights[t] == 1
        for t in range(first, si.size, period):
            if weights[t] == 1:
                full_before += 1
            elif full_in_all < _NEIGHBOURS:
                si[t] = mean
            else:
                earlier = min(full_before, max(_NEIGHBOURS // 2, _NEIGHBOURS - (full_in_all - full_before)))
                total = _sum_of_nearest(si, weights, t, -period, earlier)
                total += _sum_of_nearest(si, weights, t, period, _NEIGHBOURS - earlier)
                si[t] = (total + weights[t] * si[t]) / (_NEIGHBOURS + weights[t])


@lean_kernel
def _sum_of_nearest(si: Floats, weights: Floats, t: int, step: int, count: int) -> float:
    total = 0.0
    while count:
        t += step
        if weights[t] == 1:
            total += si[t]
            count -= 1
    return total


@lean_kernel
def damp_extremes(
    y: Floats, irregular: Floats, weights: Floats, multiplicative: bool, damped: Floats
) -> None:
    """The series with only each weight's share of its irregular."""
    for t in range(y.size):
        if multiplicative:
            damped[t] = y[t] / irregular[t] * (1 - weights[t] + weights[t] * irregular[t])
        else:
            damped[t] = y[t] - (1 - weights[t]) * irregular[t]
