"""Chooses a series' form by AICc, and estimates it.

Each candidate gets one rough climb. The winner then gets a climb from every start, just as if it had
been asked for by name, so naming the chosen form gives the same fit.
"""

import math

import numpy as np

from duckts.kernels.ets.forms import (
    ALPHA,
    BETA,
    COMPOUND,
    DAMPED,
    GAMMA,
    LEVEL,
    PHI,
    PROPORTIONAL,
    RELATIVE,
    SEASON,
    SEASONAL,
    SLOPE,
    TREND,
)
from duckts.kernels.ets.likelihood import (
    LONGEST_ESTIMATED_SEASON,
    MARGIN,
    Problem,
    Workspace,
    climb,
    write_parameters,
)
from duckts.kernels.ets.recursion import measure, rescale
from duckts.kernels.ets.starts import sketch_states
from duckts.kernels.runtime import Floats, Ints, kernel, lean_kernel

NO_FORM = -1
_ROUGH, _FINE = 2e-2, 1e-5  # tolerances, in log-likelihood
_TIE = 1e-6  # an AICc must be lower by this to displace an earlier form

# alpha, the shares of beta and gamma, and how far the initial level and slope follow the overall line.
# The last is the likeliest to keep forecasts positive and weights admissible.
_STARTS = np.array(
    [
        [0.3, 0.05, 0.05, 0.0],
        [0.01, 0.05, 0.01, 1.0],
        [0.6, 0.15, 0.7, 0.0],
        [0.9, MARGIN, MARGIN, 0.0],
    ]
)


@kernel
def estimate(
    y: Floats,
    window: int,
    forms: Ints,
    penalties: Floats,
    given: Floats,
    work: Workspace,
    parameters: Floats,
) -> int:
    """Write the parameters of the best form, and return it. An infinite penalty rules a form out.

    The search looks at the last `window` values; the final climb sees them all.
    """
    period = parameters.size - SEASON
    sketch, point, best = np.empty(parameters.size), np.empty(parameters.size), np.empty(parameters.size)
    recent, observed = _last_values(y, window)
    form = _choose(recent, observed, forms, penalties, period, given, work, sketch, point)
    if form == NO_FORM:
        return NO_FORM
    problem = _pose(recent, observed, form, period)
    first = sketch_states(recent, form, problem.period, sketch)
    lowest = math.inf
    for start in range(len(_STARTS)):
        _set_weights(form, start, point)
        _set_states(problem, sketch, first, _STARTS[start, 3], point)
        value = climb(recent, problem, given, point, _ROUGH, work)
        if value < lowest - _TIE:
            lowest, best, point = value, point, best
    if recent.size < y.size:
        problem = _pose(y, _last_values(y, y.size)[1], form, period)
        first = sketch_states(y[:window], form, problem.period, sketch)
        _set_states(problem, sketch, first, 0.0, best)
    if climb(y, problem, given, best, _FINE * max(1.0, problem.observed / 1000), work) == math.inf:
        return NO_FORM
    write_parameters(problem, given, best, work, parameters)
    rescale(parameters, form, problem.period, problem.origin, problem.unit)
    return form


@kernel
def estimate_from_states(
    y: Floats,
    form: int,
    skipped: int,
    free_rows: int,
    given: Floats,
    work: Workspace,
    parameters: Floats,
) -> None:
    """Estimate the weights that are not given, and the states before row `free_rows`, from y[skipped] on.

    `parameters` brings the states that are held, and a guess at the others.
    """
    period, rest = parameters.size - SEASON, y[skipped:]
    if rest.size == 0:
        return
    origin, unit = measure(y, form)
    problem = Problem(form, period, free_rows, _last_values(rest, rest.size)[1], origin, unit)
    rescale(parameters, form, period, -origin / unit, 1.0 / unit)
    point, lowest = np.empty(parameters.size), math.inf
    for start in range(len(_STARTS)):
        for row in range(parameters.size):
            point[row] = parameters[row]
        _set_weights(form, start, point)
        value = climb(rest, problem, given, point, _FINE * max(0.01, rest.size / 1000), work)
        if value < lowest - _TIE:
            lowest = value
            write_parameters(problem, given, point, work, parameters)
    rescale(parameters, form, period, origin, unit)


@kernel
def _choose(
    y: Floats,
    observed: int,
    forms: Ints,
    penalties: Floats,
    period: int,
    given: Floats,
    work: Workspace,
    sketch: Floats,
    point: Floats,
) -> int:
    """Forms with the same kind of season are neighbours, and share a sketch."""
    chosen, candidates = NO_FORM, 0
    for i in range(forms.size):
        if penalties[i] < math.inf:
            chosen, candidates = forms[i], candidates + 1
    if candidates < 2:
        return chosen
    logs = 0.0
    for t in range(y.size):
        if y[t] > 0:
            logs += math.log(y[t])
    chosen, lowest, sketched, first = NO_FORM, math.inf, NO_FORM, 0.0
    for i in range(forms.size):
        if penalties[i] == math.inf:
            continue
        form = forms[i]
        problem = _pose(y, observed, form, period)
        if sketched != form & (SEASONAL | PROPORTIONAL):
            sketched = form & (SEASONAL | PROPORTIONAL)
            first = sketch_states(y, form, problem.period, sketch)
        for start in (0, len(_STARTS) - 1):
            _set_weights(form, start, point)
            _set_states(problem, sketch, first, _STARTS[start, 3], point)
            value = climb(y, problem, given, point, _ROUGH, work)
            if value < math.inf:
                break
        value += logs if form & RELATIVE else observed * math.log(problem.unit)
        if 2.0 * value + penalties[i] < lowest - _TIE:
            chosen, lowest = form, 2.0 * value + penalties[i]
    return chosen


@kernel
def _last_values(y: Floats, most: int) -> tuple[Floats, int]:
    """The shortest end of `y` that has this many values, and how many it has."""
    start, count = y.size, 0
    while start > 0 and count < most:
        start -= 1
        count += not math.isnan(y[start])
    return y[start:], count


@lean_kernel
def _pose(y: Floats, observed: int, form: int, period: int) -> Problem:
    period = period if form & SEASONAL else 1
    origin, unit = measure(y, form)
    free_rows = SEASON + (period - 1 if period <= LONGEST_ESTIMATED_SEASON else 0)
    return Problem(form, period, free_rows, observed, origin, unit)


@lean_kernel
def _set_weights(form: int, start: int, point: Floats) -> None:
    point[ALPHA] = _STARTS[start, 0]
    point[BETA] = _STARTS[start, 1] if form & TREND else 0.0
    point[GAMMA] = _STARTS[start, 2] if form & SEASONAL else 0.0
    point[PHI] = 0.97 if form & DAMPED else 1.0


@lean_kernel
def _set_states(problem: Problem, sketch: Floats, first: float, trust: float, point: Floats) -> None:
    form = problem.form
    for row in range(SEASON, SEASON + problem.period):
        point[row] = sketch[row]
    if form & TREND and not form & COMPOUND:
        point[LEVEL], point[SLOPE] = first + trust * (sketch[LEVEL] - first), trust * sketch[SLOPE]
    else:
        point[LEVEL], point[SLOPE] = first, 1.0 if form & COMPOUND else 0.0
    rescale(point, form, problem.period, -problem.origin / problem.unit, 1.0 / problem.unit)
