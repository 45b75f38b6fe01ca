"""Bands and scores of counts: in hindsight, and one step ahead."""

import math

import numpy as np

from duckts.kernels.anomalies.count_band import Prediction, count_band, mean_and_deviation, tamed
from duckts.kernels.anomalies.counts import (
    DISCOUNTS,
    KEPT,
    TIE,
    Counts,
    evidence,
    from_others,
    level_of,
    poisson_loss,
    predicted,
    seasonal_index,
)
from duckts.kernels.anomalies.verdicts import NEW_NORMAL, Verdicts, record, streak_after
from duckts.kernels.gaps import count_observed
from duckts.kernels.runtime import Floats, kernel, lean_kernel

_LOSS_MEMORY, _DISPERSION_MEMORY = 0.95, 0.99  # what each step, and each event, leaves of the past
_LONG_SILENCE = 0.0495  # zeros, times the share outside the band: 50 of them at the level 99.9


@lean_kernel
def review_counts(y: Floats, fit: Counts, outside: float, verdicts: Verdicts) -> None:
    others = count_observed(y) - 1
    for t in range(y.size):
        _judge(y[t], t, from_others(fit.steps, t, fit.totals, fit.lattice), others, fit, outside, verdicts)


@kernel
def watch_counts(y: Floats, known: int, fit: Counts, outside: float, verdicts: Verdicts) -> None:
    """Learn from every step in turn, and judge those from `known` on by the discount that lately did best."""
    size, period = len(DISCOUNTS), fit.period
    sums, cycles = np.zeros(period), np.zeros(period)
    totals, exposures, losses = np.zeros(size), np.zeros(size), np.zeros(size)
    overall, observed, best, streak = 0.0, 0, 0, 0
    squares = total = events = 0.0
    for t in range(y.size):
        season, index = t % period, 1.0
        level, leverage = level_of(totals[best], exposures[best], overall)
        if period > 1 and overall > 0:
            index = seasonal_index(sums[season], cycles[season], overall, fit.prior_cycles)
            leverage = leverage * index + level / overall / (cycles[season] + fit.prior_cycles)
        prediction = predicted(level * index, leverage, (squares, total, events), fit.lattice)
        if t >= known:
            _judge(y[t], t, prediction, observed, fit, outside, verdicts)
        value = fit.steps[KEPT, t] if t < known else y[t] / fit.unit
        if math.isnan(value):
            continue

        value = max(value, 0.0)
        if t >= known and prediction[2] > 0:
            streak = streak_after(streak, value - tamed(value, prediction))
            if abs(streak) < NEW_NORMAL:
                value = tamed(value, prediction)
        own, memory = evidence(value, level * index, leverage), _DISPERSION_MEMORY if value > 0 else 1.0
        if abs(streak) == NEW_NORMAL:
            streak = 0
            totals.fill(0.0)
            exposures.fill(0.0)
        else:
            squares, total, events = (
                memory * squares + own[0],
                memory * total + own[1],
                memory * events + own[2],
            )
        for k in range(size):
            mean = index * level_of(totals[k], exposures[k], overall)[0]
            losses[k] = _LOSS_MEMORY * losses[k] + poisson_loss(value, mean)
            totals[k], exposures[k] = (
                DISCOUNTS[k] * (totals[k] + value),
                DISCOUNTS[k] * (exposures[k] + index),
            )
            best = k if k == 0 or losses[k] < losses[best] - TIE else best
        sums[season] += value
        cycles[season] += 1
        observed += 1
        overall += (value - overall) / observed


@lean_kernel
def _judge(
    value: float, t: int, prediction: Prediction, seen: int, fit: Counts, outside: float, verdicts: Verdicts
) -> None:
    if prediction[2] == 0 and seen * outside < _LONG_SILENCE:  # only zeros, and too few to rule out more
        record(verdicts, t, (0.0, math.nan, math.nan), 0.0 if value == 0 else math.nan)
        return
    low, high = count_band(prediction, fit.lattice, outside)
    mean = prediction[0] if prediction[2] > 0 else 0.0
    error = value / fit.unit - mean
    score = error / mean_and_deviation(prediction)[1] if error != 0 else 0.0
    if fit.unit < 0:
        low, high, score = high, low, -score
    record(verdicts, t, (mean * fit.unit, low * fit.unit, high * fit.unit), score)
