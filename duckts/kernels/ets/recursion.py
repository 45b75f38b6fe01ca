"""The smoothing recursion, for eight parameter vectors at once.

It runs on (y - origin) / unit. `state` is (rows, WIDTH): a parameter vector in each lane.
"""

import math

from duckts.kernels.ets.forms import (
    ALPHA,
    BETA,
    CLASSICAL,
    COMPOUND,
    DAMPED,
    GAMMA,
    LEVEL,
    MULTIPLICATIVE,
    PHI,
    PROPORTIONAL,
    RELATIVE,
    SEASON,
    SEASONAL,
    SLOPE,
)
from duckts.kernels.lanes import WIDTH, Lanes, lanes_abs, lanes_sqrt, load, splat, store
from duckts.kernels.runtime import Floats, inlined, lean_kernel

PIECE = 128  # steps in one call of `smooth`: few enough that their product stays in range


@lean_kernel
def smooth(
    y: Floats,
    origin: float,
    unit: float,
    form: int,
    period: int,
    season: int,
    state: Floats,
    forecasts: Floats,
    errors: Floats,
) -> Lanes:
    """Move `state` through `y`, whose first value is in `season`. A gap has no error.

    With relative errors, returns the product of forecast / value: NaN unless each is positive.
    """
    alpha, beta, gamma, phi = load(state, ALPHA), load(state, BETA), load(state, GAMMA), load(state, PHI)
    level, slope = load(state, LEVEL), load(state, SLOPE)
    product, negatives, per_unit = splat(1.0), splat(0.0), 1.0 / unit
    for t in range(y.size):
        if form & COMPOUND:
            if form & DAMPED:
                slope = _damp_growth(state, slope)
            base = level * slope
        else:
            slope = phi * slope
            base = level + slope
        index = load(state, SEASON + season)
        forecast = base * index if form & PROPORTIONAL else base + index
        store(forecasts, t, forecast)
        value = (y[t] - origin) * per_unit
        if math.isnan(value):
            level = base
            store(errors, t, 0.0)
        else:
            error = value - forecast
            surprise = value / index - base if form & PROPORTIONAL else error
            slope += beta * (surprise / level if form & COMPOUND else surprise)
            level = base + alpha * surprise
            if form & PROPORTIONAL:
                store(state, SEASON + season, index + gamma * error / (level if form & CLASSICAL else base))
            elif form & SEASONAL:
                store(state, SEASON + season, index + gamma * error)
            if form & RELATIVE:
                error /= forecast
                product *= forecast * (1.0 / value)
                negatives += forecast - lanes_abs(forecast)
            store(errors, t, error)
        season = season + 1 if season + 1 < period else 0
    store(state, LEVEL, level)
    store(state, SLOPE, slope)
    return product + lanes_sqrt(negatives)


@inlined
def _damp_growth(state: Floats, growth: Lanes) -> Lanes:
    store(state, SLOPE, growth)
    for i in range(WIDTH):
        state[SLOPE, i] **= state[PHI, i]
    return load(state, SLOPE)


@lean_kernel
def measure(y: Floats, form: int) -> tuple[int, float, float]:
    """How many values there are, and an origin and a unit that make them about 1."""
    origin = 0.0 if form & MULTIPLICATIVE else y[y.size - 1]
    total, count = 0.0, 0
    for t in range(y.size):
        if not math.isnan(y[t]):
            total += abs(y[t] - origin)
            count += 1
    return count, origin, total / count if total > 0 else 1.0


@lean_kernel
def rescale(parameters: Floats, form: int, period: int, shift: float, factor: float) -> None:
    """Make the states those of y * factor + shift."""
    parameters[LEVEL] = parameters[LEVEL] * factor + shift
    if not form & COMPOUND:
        parameters[SLOPE] *= factor
    if not form & PROPORTIONAL:
        for row in range(SEASON, SEASON + period):
            parameters[row] *= factor


@lean_kernel
def apply(
    y: Floats,
    form: int,
    skipped: int,
    initial: Floats,
    state: Floats,
    pieces: Floats,
    final: Floats,
    fitted: Floats,
) -> float:
    """Run known parameters from y[skipped] on, and return the root of the sum of squared errors.

    The seasons of `final` count from the step after the last.
    """
    period = initial.size - SEASON
    for t in range(min(skipped, y.size)):
        fitted[t] = math.nan
    _, origin, unit = measure(y, form)
    for row in range(initial.size):
        final[row] = initial[row]
    rescale(final, form, period, -origin / unit, 1.0 / unit)
    for row in range(initial.size):
        store(state, row, final[row])
    if form & CLASSICAL:
        store(state, BETA, initial[BETA] * initial[ALPHA])
        store(state, GAMMA, initial[GAMMA] * (1.0 - initial[ALPHA]))
    squares = 0.0
    for start in range(skipped, y.size, PIECE):
        piece = y[start : start + PIECE]
        smooth(piece, origin, unit, form, period, start % period, state, pieces[0], pieces[1])
        for t in range(piece.size):
            fitted[start + t] = origin + unit * pieces[0, t, 0]
            squares += pieces[1, t, 0] * pieces[1, t, 0]
    for row in range(SEASON):
        final[row] = state[row, 0]
    for i in range(period):
        final[SEASON + i] = state[SEASON + (y.size + i) % period, 0]
    rescale(final, form, period, origin, unit)
    return math.sqrt(squares) * (1.0 if form & RELATIVE else unit)
