"""Intermittent demand: its size and how often it comes are smoothed apart. A gap is no step at all."""

import math

from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, inlined, lean_kernel

CROSTON, SBA, TSB = range(3)
# A parameter vector. The timing is the interval between demands, or for TSB the chance of one.
ALPHA, BETA, SIZE, TIMING = range(4)
# What a run leaves. The variation is the sizes' error as a share of the size.
LAST_SIZE, LAST_TIMING, CHANCE, VARIATION = range(4)

# Sparse demand says little about a weight, so a finer or wider search would only fit noise.
_WEIGHTS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3)
_USUAL_WEIGHT = 0.1


@lean_kernel
def start(y: Floats, method: int, from_first: bool, parameters: Floats) -> None:
    """The initial size and timing: those of the first demand, or the means over the series."""
    steps, demands, size = 0, 0, 0.0
    for t in range(y.size):
        steps += not math.isnan(y[t])
        if y[t] > 0:
            demands += 1
            size += (y[t] - size) / demands
            if from_first:
                break
    parameters[SIZE] = size
    if method != TSB:
        parameters[TIMING] = steps / max(demands, 1)
    else:
        parameters[TIMING] = (1.0 if y[0] > 0 else 0.0) if from_first else demands / steps


@lean_kernel
def run(y: Floats, method: int, parameters: Floats, fitted: Floats, outcome: Floats) -> float:
    """Returns the sum of squared one-step errors, in units of the largest value."""
    alpha, beta, size, timing = parameters[ALPHA], parameters[BETA], parameters[SIZE], parameters[TIMING]
    per_unit, waited, demands = 1.0 / magnitude(y), 0, 0
    squares = size_errors = sizes = 0.0
    for t in range(y.size):
        fitted[t] = size * _chance(method, beta, timing)
        if math.isnan(y[t]):
            continue
        squares += ((y[t] - fitted[t]) * per_unit) ** 2
        waited += 1
        if method == TSB:
            timing += beta * ((y[t] > 0) - timing)
        if y[t] > 0:
            size_errors += ((y[t] - size) * per_unit) ** 2
            sizes += (size * per_unit) ** 2
            size += alpha * (y[t] - size)
            if method != TSB:
                timing += beta * (waited - timing)
            waited, demands = 0, demands + 1
    outcome[LAST_SIZE], outcome[LAST_TIMING], outcome[CHANCE] = size, timing, _chance(method, beta, timing)
    # A lone demand shows no spread, so it is given that of an exponential distribution.
    outcome[VARIATION] = math.sqrt(size_errors / sizes * demands / (demands - 1)) if demands > 1 else 1.0
    return squares


@inlined
def _chance(method: int, beta: float, timing: float) -> float:
    if method == TSB:
        return timing
    return (1.0 - beta / 2 if method == SBA else 1.0) / timing


@lean_kernel
def choose_weights(y: Floats, method: int, parameters: Floats, fitted: Floats, outcome: Floats) -> None:
    """Give each weight that is NaN, in turn, the value with the least squared error."""
    free = (math.isnan(parameters[ALPHA]), math.isnan(parameters[BETA]))
    for weight in (ALPHA, BETA):
        if free[weight]:
            parameters[weight] = _USUAL_WEIGHT
    for weight in (BETA, ALPHA):
        if free[weight]:
            best, least = _USUAL_WEIGHT, math.inf
            for value in _WEIGHTS:
                parameters[weight] = value
                squares = run(y, method, parameters, fitted, outcome)
                if squares < least * (1 - 1e-9) - 1e-20:  # rounding must not decide
                    best, least = value, squares
            parameters[weight] = best
