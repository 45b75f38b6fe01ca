"""A model for small counts and sparse sales: a level times a season, with a variance that follows the mean.

Here each value is predicted from all the others. Values are in multiples of `Counts.unit`.
"""

import math
from typing import NamedTuple

import numpy as np

from duckts.kernels.anomalies.count_band import Prediction, tamed
from duckts.kernels.gaps import count_observed
from duckts.kernels.runtime import Floats, Ints, inlined, kernel, lean_kernel
from duckts.kernels.selection import select_in_place

DISCOUNTS = (1.0, 0.97, 0.9, 0.75, 0.4)  # of a value's weight in the level, for each step away
_PRIOR_CYCLES = (8.0, 1.0, 0.1)  # how hard a season's index is drawn towards 1
_PRIOR_STEPS = 0.1  # and the level towards the mean
_SMALL = 25  # events in a mean, from which a normal band serves
_FAR, _FEW = 1.5, 5  # a lone value is left out past this multiple of its edge, given this many events
_ROUNDS = 8
TIE = 1e-9  # between losses, so that rounding, and with it the units, makes no choice
KEPT, MEAN, LEVERAGE = 0, 1, 2


class Counts(NamedTuple):
    suits: bool
    unit: float  # negative where the values are
    lattice: float  # the values are multiples of it; 0 if of nothing
    steps: Floats  # rows: each value with outliers tamed or missing, its mean, and that mean's leverage
    period: int  # 1 for no season
    prior_cycles: float
    totals: tuple[float, float, float]  # see `evidence`


@kernel
def fit_counts(y: Floats, periods: Ints) -> Counts:
    steps, observed = np.empty((3, y.size)), count_observed(y)
    kept, events, balance = steps[KEPT], 0, 0
    for value in y:
        if abs(value) > 0:
            kept[events] = abs(value)
            events, balance = events + 1, balance + (1 if value > 0 else -1)
    if abs(balance) < 0.8 * events:  # a few returns among sales are no reason for another model
        return Counts(False, 1.0, 0.0, steps, 1, 1.0, (0.0, 0.0, 0.0))
    unit = math.copysign(select_in_place(kept[:events], (events - 1) * 9 // 10), balance) if events else 1.0
    for t in range(y.size):
        # Large values start low and climb only as others bear them out, so that spikes hide no spikes.
        kept[t] = math.nan if math.isnan(y[t]) else min(max(y[t] / unit, 0.0), 3.0)
    lattice = _common_divisor(kept)
    if events > 0.98 * observed and lattice * 8 * _SMALL < 1:
        return Counts(False, 1.0, 0.0, steps, 1, 1.0, (0.0, 0.0, 0.0))

    for again in range(_ROUNDS):
        period, prior_cycles = _predict_best(steps, periods, observed)
        totals, moved = _totals(steps), False
        for t in range(y.size * (again + 1 < _ROUNDS)):
            prediction = from_others(steps, t, totals, lattice)
            if prediction[2] > 0 and not math.isnan(y[t]):
                value = tamed(y[t] / unit, prediction)
                if y[t] / unit > _FAR * value > 0 and prediction[3] >= _FEW and _stands_alone(y, t, periods):
                    kept[t], moved = math.nan, moved or not math.isnan(kept[t])
                elif not abs(value - kept[t]) <= 0.05 * value:
                    kept[t], moved = value, True
        if not moved:
            break
    suits = _are_counts(steps, totals, lattice)
    return Counts(suits, unit, lattice, steps, period, prior_cycles, totals)


@lean_kernel
def _are_counts(steps: Floats, totals: tuple[float, float, float], lattice: float) -> bool:
    squares, total, events = totals
    small, squared_means = 0, 0.0
    for t in range(steps.shape[1]):
        small += 0 < steps[KEPT, t] < _SMALL * squares / total
        squared_means += steps[MEAN, t] ** 2
    # Counts vary by at least their mean. What varies clearly less is a measurement that was rounded.
    least = lattice * (0.6 - 1.7 * math.sqrt(squared_means) / total)
    return events == 0 or (small >= events / 4 and squares >= least * total)


@inlined
def evidence(value: float, mean: float, leverage: float) -> tuple[float, float, float]:
    """A value's part in the totals that give the dispersion: squared errors, values and events."""
    if math.isnan(value):
        return 0.0, 0.0, 0.0
    return (value - mean) ** 2 / (1.0 + leverage), value, 1.0 if value > 0 else 0.0


@inlined
def predicted(mean: float, leverage: float, totals: tuple[float, float, float], lattice: float) -> Prediction:
    squares, total, events = totals
    return mean, leverage, max(squares / total, lattice) if events > 0.5 and total > 0 else 0.0, events


@lean_kernel
def from_others(steps: Floats, t: int, totals: tuple[float, float, float], lattice: float) -> Prediction:
    mean, leverage = steps[MEAN, t], steps[LEVERAGE, t]
    own = evidence(steps[KEPT, t], mean, leverage)
    return predicted(mean, leverage, (totals[0] - own[0], totals[1] - own[1], totals[2] - own[2]), lattice)


@inlined
def seasonal_index(total: float, cycles: float, mean: float, prior_cycles: float) -> float:
    return (max(total, 0.0) / mean + prior_cycles) / (cycles + prior_cycles) if mean > 0 else 1.0


@inlined
def level_of(total: float, exposure: float, mean: float) -> tuple[float, float]:
    """From discounted sums of the values and of their indices. Also the leverage at an index of 1."""
    share = 1.0 / (exposure + _PRIOR_STEPS)
    return (total + _PRIOR_STEPS * mean) * share, share


@inlined
def poisson_loss(value: float, mean: float) -> float:
    return mean - value * math.log(mean) if value > 0 and mean > 0 else mean


@lean_kernel
def _stands_alone(y: Floats, t: int, periods: Ints) -> bool:
    """Nothing of half its size is a cycle away, and it is in no run of three."""
    half, alike = abs(y[t]) / 2, 0
    for other in range(max(t - 2, 0), min(t + 3, y.size)):
        alike += abs(y[other]) >= half
    for period in periods:
        for other in (t - period, t + period):
            if 0 <= other < y.size and abs(y[other]) >= half:
                return False
    return alike < 3


@lean_kernel
def _common_divisor(kept: Floats) -> float:
    """Of the values up to 1, by Euclid's algorithm."""
    divisor = 0.0
    for value in kept:
        while 1e-6 < value <= 1:
            divisor, value = value, abs(divisor - value * math.floor(divisor / value + 0.5))
        if 0 < divisor < 1e-3:
            return 0.0
    return divisor


@lean_kernel
def _totals(steps: Floats) -> tuple[float, float, float]:
    squares = total = events = 0.0
    for t in range(steps.shape[1]):
        own = evidence(steps[KEPT, t], steps[MEAN, t], steps[LEVERAGE, t])
        squares, total, events = squares + own[0], total + own[1], events + own[2]
    return squares, total, events


@kernel
def _predict_best(steps: Floats, periods: Ints, observed: int) -> tuple[int, float]:
    """Choose the season under a middling discount, and then the discount."""
    period, prior_cycles, discount = 1, 1.0, DISCOUNTS[2]
    least = _predict(steps, period, prior_cycles, discount)
    for candidate in periods:
        for prior in _PRIOR_CYCLES:
            loss = _predict(steps, candidate, prior, discount) if observed >= 2 * candidate else math.inf
            if loss < least - TIE:
                least, period, prior_cycles = loss, candidate, prior
    least = math.inf
    for other in DISCOUNTS:
        loss = _predict(steps, period, prior_cycles, other)
        if loss < least - TIE:
            least, discount = loss, other
    _predict(steps, period, prior_cycles, discount)
    return period, prior_cycles


@kernel
def _predict(steps: Floats, period: int, prior_cycles: float, discount: float) -> float:
    """Fill each step's mean and leverage from the other values, and return the loss."""
    kept, means, leverages = steps[KEPT], steps[MEAN], steps[LEVERAGE]
    sums, cycles, indices = np.zeros(period), np.zeros(period), np.empty(kept.size)
    overall = observed = 0.0
    for season in range(period):
        for t in range(season, kept.size, period):
            if not math.isnan(kept[t]):
                sums[season] += kept[t]
                cycles[season] += 1
        overall, observed = overall + sums[season], observed + cycles[season]
    overall /= observed
    for season in range(period):
        index = seasonal_index(sums[season], cycles[season], overall, prior_cycles)
        for t in range(season, kept.size, period):
            indices[t] = index

    total = exposure = loss = 0.0
    for t in range(kept.size - 1, -1, -1):
        means[t], leverages[t] = total, exposure  # of the later values, for now
        if not math.isnan(kept[t]):
            total, exposure = discount * (total + kept[t]), discount * (exposure + indices[t])
    total = exposure = 0.0
    for t in range(kept.size):
        level, share = level_of(total + means[t], exposure + leverages[t], overall)
        present, index, doubt = not math.isnan(kept[t]), 1.0, 0.0
        if period > 1 and overall > 0:
            others, rest = cycles[t % period] - present, sums[t % period] - (kept[t] if present else 0.0)
            index = seasonal_index(rest, others, overall, prior_cycles)
            doubt = level / overall / (others + prior_cycles)
        means[t], leverages[t] = level * index, share * index + doubt
        if present:
            loss += poisson_loss(kept[t], means[t])
            total, exposure = discount * (total + kept[t]), discount * (exposure + indices[t])
    return loss
