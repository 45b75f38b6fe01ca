"""Minimises  n/2 log(sum of squared errors) + penalty  over parameters in a box.

That is a Gaussian likelihood with its variance profiled out; the penalty holds its log-determinant.
Steps are Levenberg-Marquardt's at first, and the curvature takes BFGS updates once they gain little.
Derivatives are forward differences: lane 0 of block 0 holds the point itself, and lane `i + 1`,
counted across blocks, the point with parameter `i` nudged. Scale parameters and errors to about 1.

The caller keeps the loop, because Numba cannot cache a kernel that is passed a function:

    search[TRIAL, i], search[LOW, i], search[HIGH, i] = ...  # for each of k parameters
    begin(search, k, n, tolerance, reach, update_below)
    going = True
    while going:
        for block in range(blocks_for(k)):
            spread(search, block, parameters)
            add_penalty(search, block, run_model(parameters, errors[block]))
        add_errors(search, errors, n)
        going = advance(search)
    search[BEST, :k], minimum(search)

`add_errors` and `add_penalty` accumulate, so a long series can go through a short buffer in pieces.
To refuse a point, add an infinite or NaN penalty.
"""

from __future__ import annotations

import math

from duckts.kernels.lanes import WIDTH, Lanes, aligned_zeros, load, splat, store
from duckts.kernels.runtime import Floats, inlined, lean_kernel

NUDGE = 1e-7
MAX_EVALUATIONS = 200
EXACT_FIT = 1e-28  # a mean squared error that is only rounding

# The rows of a search. Three square matrices follow them.
TRIAL, LOW, HIGH, BEST, SLOPE, _STATUS, _PENALTY, _STEP, _FREE, _FIRST_TEMP, _SECOND_TEMP = range(11)
_MATRICES = 11
_PRODUCTS, _CURVATURE, _FACTOR = range(3)
# The entries of the status row.
_K, _N, _TOLERANCE, _REACH, _UPDATE_BELOW, _MINIMUM, _SQUARES, _DAMPING, _PROMISE, _EVALUATIONS = range(10)


def new_search(most_parameters: int) -> Floats:
    """Room for any number of searches, one after another. Call it from Python."""
    width = max(most_parameters // WIDTH + 1, 2) * WIDTH
    return aligned_zeros(_MATRICES + 3 * width, width)


@inlined
def blocks_for(parameters: int) -> int:
    return parameters // WIDTH + 1


@inlined
def minimum(search: Floats) -> float:
    """The objective at `search[BEST]`; infinite if the start was refused."""
    return search[_STATUS, _MINIMUM]


@inlined
def sum_of_squares(search: Floats) -> float:
    """The sum of squared errors at `search[BEST]`."""
    return search[_STATUS, _SQUARES]


@lean_kernel
def begin(search: Floats, k: int, n: int, tolerance: float, reach: float, update_below: float) -> None:
    """Start from `search[TRIAL]`, to stop when a step promises less than `tolerance`.

    A step goes at most the share `reach` of the way to a bound. After a step that gains less than
    `update_below`, the curvature is updated rather than replaced: 0 is plain Levenberg-Marquardt.
    """
    status = search[_STATUS]
    status[_K], status[_N], status[_TOLERANCE] = k, n, tolerance
    status[_REACH], status[_UPDATE_BELOW] = reach, update_below
    status[_MINIMUM], status[_DAMPING], status[_EVALUATIONS] = math.inf, 0.1 * n, 0.0
    _clear_sums(search, k)


@lean_kernel
def spread(search: Floats, block: int, parameters: Floats) -> None:
    """Row `i` of the (rows, WIDTH) buffer becomes parameter `i` in each of this block's lanes."""
    for i in range(int(search[_STATUS, _K])):
        store(parameters, i, search[TRIAL, i])
        if (i + 1) // WIDTH == block:
            parameters[i, (i + 1) % WIDTH] += NUDGE


@inlined
def add_penalty(search: Floats, block: int, penalty: Lanes) -> None:
    at = _PENALTY * (search.shape[1] // WIDTH) + block
    store(search, at, load(search, at) + penalty)


@lean_kernel
def add_errors(search: Floats, errors: Floats, count: int) -> None:
    """Take in, and overwrite, the first `count` rows of each block of (blocks, rows, WIDTH) errors."""
    k, rows, stride = int(search[_STATUS, _K]), errors.shape[1], search.shape[1] // WIDTH
    for block in range(k // WIDTH + 1):
        for t in range(count):
            error = errors[0, t, 0]
            store(errors, block * rows + t, (load(errors, block * rows + t) - error) * (1.0 / NUDGE))
            errors[0, t, 0] = error
    # The lower blocks of [e J]'[e J]. Eight sums at once keep the processor's multipliers busy.
    for own in range(k // WIDTH + 1):
        mine = errors[own]
        for block in range(own + 1):
            s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0.0)
            for t in range(count):
                row = load(errors, block * rows + t)
                s0 += row * mine[t, 0]
                s1 += row * mine[t, 1]
                s2 += row * mine[t, 2]
                s3 += row * mine[t, 3]
                s4 += row * mine[t, 4]
                s5 += row * mine[t, 5]
                s6 += row * mine[t, 6]
                s7 += row * mine[t, 7]
            at = (_MATRICES + own * WIDTH) * stride + block
            for total in (s0, s1, s2, s3, s4, s5, s6, s7):
                store(search, at, load(search, at) + total)
                at += stride


@lean_kernel
def advance(search: Floats) -> bool:
    """Judge the trial point and set the next one. False when the search is over."""
    status = search[_STATUS]
    k, n = int(status[_K]), status[_N]
    status[_EVALUATIONS] += 1.0
    squares = max(search[_MATRICES, 0], n * EXACT_FIT)
    value = 0.5 * n * math.log(squares) + search[_PENALTY, 0] + 0.0 * search[_MATRICES, 0]
    gain = status[_MINIMUM] - value
    if gain > 0.0 and value > -math.inf:
        _accept(search, k, n, gain >= status[_UPDATE_BELOW])
        if gain < math.inf:
            status[_DAMPING] *= max(0.2, 1.0 - (2.0 * gain / status[_PROMISE] - 1.0) ** 3)
        status[_MINIMUM], status[_SQUARES] = value, squares
        if gain < 0.1 * status[_TOLERANCE] or squares <= n * EXACT_FIT:
            return False
    elif status[_MINIMUM] == math.inf:
        return False
    else:
        status[_DAMPING] = max(4.0 * status[_DAMPING], 0.02 * n)
    promise = -1.0
    while status[_DAMPING] < 1e12 * n:
        promise = _step_in_box(search, k, status[_DAMPING], status[_REACH])
        if promise >= 0.0:
            break
        status[_DAMPING] = max(4.0 * status[_DAMPING], 1e-3 * n)
    status[_PROMISE] = promise
    for i in range(k):
        search[TRIAL, i] = search[BEST, i] + search[_STEP, i]
    _clear_sums(search, k)
    return promise >= status[_TOLERANCE] and status[_EVALUATIONS] < MAX_EVALUATIONS


@inlined
def _clear_sums(search: Floats, k: int) -> None:
    stride = search.shape[1] // WIDTH
    for block in range(k // WIDTH + 1):
        store(search, _PENALTY * stride + block, 0.0)
        for i in range(WIDTH * (k // WIDTH + 1)):
            store(search, (_MATRICES + i) * stride + block, 0.0)


@inlined
def _accept(search: Floats, k: int, n: float, gauss_newton: bool) -> None:
    """Move to the trial point, with its slope and curvature."""
    products, curvature = _MATRICES, _MATRICES + _CURVATURE * search.shape[1]
    weight = n / search[products, 0]
    for i in range(k):
        search[_PENALTY, i + 1] = (search[_PENALTY, i + 1] - search[_PENALTY, 0]) * (1.0 / NUDGE)
        slope = weight * search[products + i + 1, 0] + search[_PENALTY, i + 1]
        search[_FIRST_TEMP, i] = slope - search[SLOPE, i]
        search[SLOPE, i], search[BEST, i] = slope, search[TRIAL, i]
    if not gauss_newton:
        _update_curvature(search, k, curvature)
        return
    # The objective is least squares in the errors times exp(penalty / n); this is their J'J.
    for i in range(k):
        share = search[_PENALTY, i + 1] / n
        rest = search[SLOPE, i] / n - share
        for j in range(i + 1):
            cross = share * search[SLOPE, j] + rest * search[_PENALTY, j + 1]
            entry = weight * search[products + i + 1, j + 1] + cross
            search[curvature + i, j] = search[curvature + j, i] = entry


@inlined
def _update_curvature(search: Floats, k: int, curvature: int) -> None:
    """BFGS, with Powell's damping to keep the matrix positive definite."""
    step, seen, expected = search[_STEP], search[_FIRST_TEMP], search[_SECOND_TEMP]
    seen_along = expected_along = 0.0
    for i in range(k):
        change = 0.0
        for j in range(k):
            change += search[curvature + i, j] * step[j]
        expected[i] = change
        seen_along += step[i] * seen[i]
        expected_along += step[i] * change
    if not expected_along > 0.0:
        return
    if seen_along < 0.2 * expected_along:
        trust = 0.8 * expected_along / (expected_along - seen_along)
        for i in range(k):
            seen[i] = trust * seen[i] + (1.0 - trust) * expected[i]
        seen_along = 0.2 * expected_along
    for i in range(k):
        added, removed = seen[i] / seen_along, expected[i] / expected_along
        for j in range(k):
            search[curvature + i, j] += added * seen[j] - removed * expected[j]


@lean_kernel
def _step_in_box(search: Floats, k: int, damping: float, reach: float) -> float:
    """Solve (curvature + damping) step = -slope, pinning each parameter that would leave the box.

    Returns the gain that the quadratic model promises, or -1 if the matrix is not positive definite.
    """
    curvature = _MATRICES + _CURVATURE * search.shape[1]
    for i in range(k):
        room = search[BEST, i] - search[LOW, i] if search[SLOPE, i] > 0 else search[HIGH, i] - search[BEST, i]
        search[_FREE, i], search[_STEP, i] = room > 1e-9, 0.0
    for _ in range(k + 1):
        if not _solve_free(search, k, damping):
            return -1.0
        first_out, share, pinned = -1, 1.0, 0.0
        for i in range(k):
            step = search[_STEP, i]
            room = reach * (search[HIGH if step > 0.0 else LOW, i] - search[BEST, i])
            if search[_FREE, i] and abs(step) * share > abs(room):
                first_out, share, pinned = i, abs(room / step), room
        if first_out < 0:
            break
        search[_FREE, first_out], search[_STEP, first_out] = 0.0, pinned
    promise = 0.0
    for i in range(k):
        bend = 0.0
        for j in range(k):
            bend += search[curvature + i, j] * search[_STEP, j]
        promise -= search[_STEP, i] * (search[SLOPE, i] + 0.5 * bend)
    return promise


@inlined
def _solve_free(search: Floats, k: int, damping: float) -> bool:
    """The step of the free parameters, given that of the pinned ones, by L D L'."""
    curvature, factor = _MATRICES + _CURVATURE * search.shape[1], _MATRICES + _FACTOR * search.shape[1]
    free, step, scaled_row, forward = search[_FREE], search[_STEP], search[_FIRST_TEMP], search[_SECOND_TEMP]
    for i in range(k):
        if not free[i]:
            for j in range(i + 1):
                search[factor + i, j] = 0.0
            forward[i] = 0.0
            continue
        target, pivot = -search[SLOPE, i], search[curvature + i, i] + damping
        for j in range(k):
            if not free[j]:
                target -= search[curvature + i, j] * step[j]
        for j in range(i):
            entry = search[curvature + i, j]
            for earlier in range(j):
                entry -= scaled_row[earlier] * search[factor + j, earlier]
            scaled_row[j] = entry
            search[factor + i, j] = lower = entry * search[factor + j, j]
            pivot -= entry * lower
            target -= lower * forward[j]
        if not pivot > 0.0:
            return False
        search[factor + i, i], forward[i] = 1.0 / pivot, target  # the diagonal holds 1 / D
    for i in range(k - 1, -1, -1):
        if free[i]:
            entry = forward[i] * search[factor + i, i]
            for j in range(i + 1, k):
                entry -= search[factor + j, i] * step[j]
            step[i] = entry
    return True
