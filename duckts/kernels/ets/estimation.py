"""Chooses a series' form by AICc, and estimates it.

The likelihood has local maxima. Every form gets a rough climb from one start, and those close to the
lead from the others too. The winner has thus had just what it would get if asked for by name, so
naming the chosen form gives the same fit.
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
from duckts.kernels.optimiser import sum_of_squares
from duckts.kernels.runtime import Floats, Ints, inlined, kernel, lean_kernel
from duckts.kernels.straight_line import EMPTY_LINE, extend_line, intercept_and_slope

NO_FORM = -1
_ROUGH, _FINE = 1e-2, 1e-5  # tolerances, in log-likelihood
_TIE = 1e-6  # a score must be lower by this to displace an earlier one
_CLOSE = 4.0  # in AICc: a form this near the leader may yet win from another start
_WILD = 2.0  # relative errors this large make the variance explode: additive ones win, if they are on offer
_FIRST_VALUES = 5.0  # the mean of at most these starts a level; of fewer, the faster it moves

# alpha, the shares of beta and gamma, and whether the level and slope start on the overall line.
# The last is the likeliest to keep forecasts positive and weights admissible.
_STARTS = np.array(
    [
        [0.3, 0.05, 0.05, 0.0],
        [0.01, 0.05, 0.01, 1.0],
        [0.6, 0.01, 0.9, 0.0],
        [0.9, 0.5, 0.01, 0.0],
        [0.9, MARGIN, MARGIN, 0.0],
    ]
)


@kernel
def estimate(
    y: Floats,
    searched_from: int,
    forms: Ints,
    penalties: Floats,
    given: Floats,
    additive: Floats,
    proportional: Floats,
    work: Workspace,
    parameters: Floats,
) -> int:
    """Write the parameters of the best form, and return it. An infinite penalty rules a form out.

    The search looks at y[searched_from:], whose classical seasonal indices of both kinds are passed in.
    The final climb sees every value.
    """
    recent, period = y[searched_from:], parameters.size - SEASON
    logs = _sum_of_logs(recent)
    scores, tried = np.full(forms.size, np.inf), np.zeros(forms.size, np.int64)
    points, point = np.empty((forms.size, parameters.size)), np.empty(parameters.size)
    i = _next_form(penalties, scores, tried)
    while i != NO_FORM:
        form = forms[i]
        problem = _pose(recent, form, period)
        _set_weights(form, tried[i], point)
        indices = proportional if form & PROPORTIONAL else additive
        _set_states(recent, problem, indices, _STARTS[tried[i], 3] > 0, point)
        value = climb(recent, problem, given, point, _ROUGH, work)
        if form & ~forms[0] & RELATIVE and sum_of_squares(work.search) > _WILD**2 * problem.observed:
            value = math.inf
        value += logs if form & RELATIVE else problem.observed * math.log(problem.unit)
        if 2.0 * value + penalties[i] < scores[i] - _TIE:
            scores[i] = 2.0 * value + penalties[i]
            _copy(point, points[i])
        tried[i] += 1
        i = _next_form(penalties, scores, tried)
    i = _leader(scores)
    if i == NO_FORM:
        return NO_FORM
    form, point = forms[i], points[i]
    problem = _pose(y, form, period)
    if searched_from:
        indices = proportional if form & PROPORTIONAL else additive
        _set_states(y, problem, indices, False, point)
    if climb(y, problem, given, point, _fine_tolerance(problem), work) == math.inf:
        return NO_FORM
    write_parameters(problem, given, point, work, parameters)
    rescale(parameters, form, problem.period, problem.origin, problem.unit)
    return form


@lean_kernel
def _next_form(penalties: Floats, scores: Floats, tried: Ints) -> int:
    """Any form that has no score yet; then, of those close to the lead, the best with a start left."""
    chosen, lowest = NO_FORM, math.inf
    for i in range(scores.size):
        if penalties[i] < math.inf and tried[i] < len(_STARTS):
            if scores[i] == math.inf:
                return i
            if scores[i] < lowest:
                chosen, lowest = i, scores[i]
    return chosen if lowest < scores[_leader(scores)] + _CLOSE else NO_FORM


@lean_kernel
def _leader(scores: Floats) -> int:
    chosen, lowest = NO_FORM, math.inf
    for i in range(scores.size):
        if scores[i] < lowest - _TIE:
            chosen, lowest = i, scores[i]
    return chosen


@kernel
def estimate_from_states(
    y: Floats, form: int, skipped: int, free_rows: int, given: Floats, work: Workspace, parameters: Floats
) -> None:
    """Estimate the weights that are not given, and the states before row `free_rows`, from y[skipped] on.

    `parameters` brings the states that are held, and a guess at the others.
    """
    rest = y[skipped:]
    _, period, _, observed, origin, unit = _pose(rest, form, parameters.size - SEASON)
    problem = Problem(form, period, free_rows, observed, origin, unit)
    rescale(parameters, form, period, -origin / unit, 1.0 / unit)
    point, lowest = np.empty(parameters.size), math.inf
    for start in range(len(_STARTS)):
        _copy(parameters, point)
        _set_weights(form, start, point)
        value = climb(rest, problem, given, point, _fine_tolerance(problem), work)
        if value < lowest - _TIE:
            lowest = value
            write_parameters(problem, given, point, work, parameters)
    rescale(parameters, form, period, origin, unit)


@lean_kernel
def _pose(y: Floats, form: int, period: int) -> Problem:
    period = period if form & SEASONAL else 1
    observed, origin, unit = measure(y, form)
    free_rows = SEASON + (period - 1 if period <= LONGEST_ESTIMATED_SEASON else 0)
    return Problem(form, period, free_rows, observed, origin, unit)


@lean_kernel
def _set_weights(form: int, start: int, point: Floats) -> None:
    point[ALPHA] = _STARTS[start, 0]
    point[BETA] = _STARTS[start, 1] if form & TREND else 0.0
    point[GAMMA] = _STARTS[start, 2] if form & SEASONAL else 0.0
    point[PHI] = 0.97 if form & DAMPED else 1.0


@lean_kernel
def _set_states(y: Floats, problem: Problem, indices: Floats, on_line: bool, point: Floats) -> None:
    """The level is the mean of the first adjusted values, unless it starts on the line through them all."""
    form, period = problem.form, problem.period
    for season in range(period):
        point[SEASON + season] = indices[season] if form & SEASONAL else 0.0
    sloping, line = on_line and form & (TREND | COMPOUND) == TREND, EMPTY_LINE
    first_values = min(0.9 / point[ALPHA], _FIRST_VALUES) if point[ALPHA] > 0 else _FIRST_VALUES
    for t in range(y.size):
        if not math.isnan(y[t]):
            index = point[SEASON + t % period]
            line = extend_line(line, t + 1.0, y[t] / index if form & PROPORTIONAL else y[t] - index)
            if line.points >= first_values and not sloping:
                break
    level_growth = 1.0 if form & COMPOUND else 0.0
    point[LEVEL], point[SLOPE] = intercept_and_slope(line) if sloping else (line.mean, level_growth)
    rescale(point, form, period, -problem.origin / problem.unit, 1.0 / problem.unit)


@inlined
def _fine_tolerance(problem: Problem) -> float:
    """It grows with a long series, as the rounding in the likelihood does."""
    return _FINE * max(1.0, problem.observed / 1000)


@lean_kernel
def _sum_of_logs(y: Floats) -> float:
    total = 0.0
    for t in range(y.size):
        if y[t] > 0:
            total += math.log(y[t])
    return total


@inlined
def _copy(source: Floats, target: Floats) -> None:
    for row in range(source.size):
        target[row] = source[row]
