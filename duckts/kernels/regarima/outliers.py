"""The search for spikes and level shifts, by the Census Bureau's rules, and the values that gaps lack.

The most significant candidate is added until none is left, judged by a robust sigma. Then those
that are no longer significant by the ordinary sigma are dropped, the weakest first.
"""

import math

import numpy as np

from duckts.kernels.regarima.covariance import divide_by_covariance, factored_covariance
from duckts.kernels.regarima.filters import divide_backward, filtered, spectrum_of, spread_back
from duckts.kernels.regarima.regression import (
    POWER,
    SPIKE,
    STEP,
    UNIDENTIFIED,
    Errors,
    Regressors,
    add_shape,
    candidate_squares,
    coefficient_variance,
    put_regressor,
    regress,
    weigh,
)
from duckts.kernels.runtime import Floats, Ints, kernel, lean_kernel
from duckts.kernels.selection import median_in_place
from duckts.kernels.vectors import dot, observed_mean, standardise

# Where a series' search stands.
ADDING, DROPPING, SETTLED, UNFILLABLE = range(4)
NO_POWER = -1

_MOST_OUTLIERS = 100
_VALUES_PER_OUTLIER = 4
_ROUNDING = 1e-9  # innovations below this share of the series' spread are an exact fit
_NORMAL_MEDIAN_DEVIATION = 0.6745
_TIE = 1e-5


@kernel
def revise_outliers(
    y: Floats,
    ar: Floats,
    ma: Floats,
    differences: Floats,
    constant_power: int,
    stage: int,
    changes: int,
    on_trial: int,
    marks: Ints,
    cleaned: Floats,
    shifts: Floats,
) -> tuple[int, float, float]:
    """Make up to `changes` changes to `marks`, which holds SPIKE and STEP as bits.

    The first `on_trial` candidates are taken even if they are not significant.
    `shifts` is the effect of the steps, and `cleaned` the series without outliers or gaps.
    Returns the next stage, the mean or drift, and a score for comparing searches of the series: about -2 log
    likelihood, in which each outlier costs what it must gain to be significant.
    """
    errors = Errors(ar, differences, factored_covariance(ar, spectrum_of(ma), y.size - differences.size + 1))
    scores = np.zeros(y.size)
    spread = standardise(y, scores)
    room = 1 + changes
    for t in range(y.size):
        room += math.isnan(y[t]) + (marks[t] & SPIKE > 0) + (marks[t] & STEP > 0)
    regressors = Regressors(
        np.zeros(room, np.int64), np.zeros(room, np.int64), np.zeros((room, y.size)), np.zeros((room, room))
    )

    fixed = 0
    for t in range(y.size):
        if math.isnan(y[t]):
            if not put_regressor(errors, regressors, fixed, SPIKE, t):
                return UNFILLABLE, 0.0, math.inf
            fixed += 1
    if constant_power != NO_POWER:
        fixed += put_regressor(errors, regressors, fixed, POWER, constant_power)
    count = _put_marked(errors, regressors, fixed, marks)
    freedom = len(errors.factor) - fixed
    on_trial = min(on_trial, freedom // (_VALUES_PER_OUTLIER - 1))
    most = fixed + min(max(freedom // _VALUES_PER_OUTLIER, on_trial), _MOST_OUTLIERS)
    critical = critical_value(y.size)

    changed = 0
    coefficients, rest = regress(regressors, count, scores)
    while stage != SETTLED and changed < changes:
        if stage == ADDING:
            sigma = _robust_sigma(errors, ma, rest, y) if count < most else 0.0
            shape, place, strength = _strongest(errors, regressors, count, rest)
            significant = sigma > 0 and (strength > critical * sigma or changed < on_trial)
            if significant and put_regressor(errors, regressors, count, shape, place):
                marks[place] |= shape
                count += 1
            elif changed:
                break  # a model fitted without the new ones may show more
            else:
                stage = DROPPING if count > fixed else SETTLED
                continue
        else:
            sigma = _sigma(errors, rest, freedom)
            weakest, strength = _weakest(regressors, fixed, coefficients)
            if strength > critical * sigma:
                stage = DROPPING if changed else SETTLED
                break
            marks[regressors.places[weakest]] ^= regressors.shapes[weakest]
            count = _put_marked(errors, regressors, fixed, marks)
        changed += 1
        coefficients, rest = regress(regressors, count, scores)

    score = 2 * freedom * math.log(_sigma(errors, rest, freedom)) + (count - fixed) * critical * critical
    return stage, _write_effects(y, regressors, coefficients, spread, cleaned, shifts), score


@kernel
def _put_marked(errors: Errors, regressors: Regressors, count: int, marks: Ints) -> int:
    for t in range(marks.size):
        for shape in (SPIKE, STEP):
            if marks[t] & shape:
                if put_regressor(errors, regressors, count, shape, t):
                    count += 1
                else:
                    marks[t] ^= shape
    return count


@lean_kernel
def critical_value(size: int) -> float:
    """The Census Bureau's default: about the 5% point of the largest of `size` t statistics."""
    root = math.sqrt(2 * math.log(size))
    return 8.5672 - 0.06849 * root - 6.8039 * math.log(4 * math.pi * math.log(size)) / (2 * root)


@kernel
def _sigma(errors: Errors, rest: Floats, freedom: int) -> float:
    return math.sqrt(max(dot(rest, weigh(errors, rest)) / freedom, _ROUNDING * _ROUNDING))


@kernel
def _robust_sigma(errors: Errors, ma: Floats, rest: Floats, y: Floats) -> float:
    """From the median size of the innovations, each estimated from the whole series. 0 for an exact fit."""
    weights = filtered(errors.differences, rest)
    divide_by_covariance(weights, errors.ar, errors.factor)
    divide_backward(weights, errors.ar)
    innovations = spread_back(ma, weights)[ma.size - 1 :]
    if dot(innovations, innovations) <= innovations.size * _ROUNDING * _ROUNDING:
        return 0.0
    count, lost = 0, y.size - innovations.size
    for t in range(innovations.size):
        if not math.isnan(y[lost + t]):
            innovations[count] = abs(innovations[t])
            count += 1
    return max(median_in_place(innovations[:count]) / _NORMAL_MEDIAN_DEVIATION, _ROUNDING)


@kernel
def _strongest(errors: Errors, regressors: Regressors, count: int, rest: Floats) -> tuple[int, int, float]:
    """The shape and time of the best candidate, and its t statistic times sigma."""
    squares, explained = candidate_squares(errors), np.zeros((2, rest.size))
    for j in range(count):
        onward = 0.0
        for t in range(rest.size - 1, -1, -1):
            weight = regressors.weighted[j, t]
            onward += weight
            explained[0, t] += weight * weight
            explained[1, t] += onward * onward
    products = weigh(errors, rest)
    best, best_shape, best_place, best_smoothing = 0.0, SPIKE, 0, 0.0
    for row, shape in enumerate((SPIKE, STEP)):
        product = 0.0
        for t in range(rest.size - 1, -1 if shape == SPIKE else 0, -1):
            product = products[t] if shape == SPIKE else product + products[t]
            left = squares[row, t] - explained[row, t]
            if left > 10 * UNIDENTIFIED * squares[row, t] and product * product > (1 - _TIE) * best * left:
                # Some candidates are one regressor once differenced: in three years, a step up after the
                # first and a step down after the second. The wrong one would leave a sawtooth for a season.
                square, smoothing = product * product / left, _smoothing(rest, shape, t, product / left)
                if square > (1 + _TIE) * best or smoothing > best_smoothing + _TIE * abs(best_smoothing):
                    best, best_shape, best_place, best_smoothing = square, shape, t, smoothing
    return best_shape, best_place, math.sqrt(best)


@lean_kernel
def _smoothing(y: Floats, shape: int, t: int, size: float) -> float:
    """How far the squares of the changes from step to step fall when this outlier is taken out."""
    fall = size * (2 * (y[t] - y[t - 1]) - size) if t > 0 else 0.0
    if shape == SPIKE and t + 1 < y.size:
        fall += size * (2 * (y[t] - y[t + 1]) - size)
    return fall


@kernel
def _weakest(regressors: Regressors, fixed: int, coefficients: Floats) -> tuple[int, float]:
    """The least significant outlier, and its t statistic times sigma."""
    weakest, least = 0, math.inf
    for j in range(fixed, coefficients.size):
        strength = abs(coefficients[j]) / math.sqrt(coefficient_variance(regressors, coefficients.size, j))
        if strength < least:
            weakest, least = j, strength
    return weakest, least


@lean_kernel
def _write_effects(
    y: Floats, regressors: Regressors, coefficients: Floats, spread: float, cleaned: Floats, shifts: Floats
) -> float:
    """Returns the mean or drift, which stays in `cleaned`."""
    mean, level = observed_mean(y), 0.0
    for t in range(y.size):
        cleaned[t] = mean if math.isnan(y[t]) else y[t]
        shifts[t] = 0.0
    for j in range(coefficients.size):
        shape, place = regressors.shapes[j], regressors.places[j]
        if shape == POWER:
            level = spread * coefficients[j] + (0.0 if place else mean)
        else:
            add_shape(cleaned, shape, place, -spread * coefficients[j])
        if shape == STEP:
            add_shape(shifts, shape, place, spread * coefficients[j])
    return level
