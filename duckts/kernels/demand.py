"""Sparse demand: seasonal indices shrunk toward 1, times a mixture of discounted means.

Values are 0 or more. The zeros before the first sale are not demand: the item was not yet on offer.
"""

import math

from duckts.kernels.runtime import Floats, inlined, lean_kernel

SMOOTHING_WEIGHTS = (0.02, 0.05, 0.1, 0.2, 0.4)
# Sparse errors are far from normal, so their Gaussian likelihood is trusted only by half.
_TEMPERING = 0.5
# A season is believed by half when its indices vary this many times as much as noise would make them.
_SEASON_DOUBT = 3.0
# Under a season, errors are taken up to this many steps ahead, lest short bursts favour a fast weight.
_LEAD = 3
# Zeros before the first sale count up to this many mean intervals between sales, in case it was no launch.
_EARLIER_INTERVALS = 3


@inlined
def first_sale(y: Floats) -> int:
    for t in range(y.size):
        if y[t] > 0:
            return t
    return y.size - 1


@lean_kernel
def net_of_returns(y: Floats, net: Floats) -> None:
    """A negative value is taken off the latest sales before it."""
    owed = 0.0
    for t in range(y.size - 1, -1, -1):
        net[t] = y[t] - owed
        if not math.isnan(y[t]):
            net[t], owed = max(net[t], 0.0), max(-net[t], 0.0)


@lean_kernel
def estimate_indices(y: Floats, phase: int, indices: Floats) -> None:
    """`y[t]` has the index `indices[(phase + t) % indices.size]`. Under two cycles, all are 1."""
    period, start = indices.size, first_sale(y)
    total, count, within = 0.0, 0, 0.0
    for offset in range(period):
        mean, seen = 0.0, 0
        for t in range(start + offset, y.size, period):
            if not math.isnan(y[t]):
                seen += 1
                within += (y[t] - mean) ** 2 * (seen - 1) / seen
                mean += (y[t] - mean) / seen
        indices[(phase + start + offset) % period] = mean if seen else math.nan
        total, count = total + mean * seen, count + seen
    overall, between = total / count, 0.0
    for season in range(period):
        if math.isnan(indices[season]):
            indices[season] = overall
        between += (indices[season] - overall) ** 2
    belief = 0.0
    if count >= 2 * period and between > 0:
        noise = within / (count - period) * period / count
        belief = 1 / (1 + (_SEASON_DOUBT * noise * (period - 1) / between) ** 2)
    for season in range(period):
        indices[season] = 1 + belief * (indices[season] / overall - 1) if period > 1 and belief else 1.0


@lean_kernel
def _smooth(
    y: Floats, phase: int, indices: Floats, weight: float, share: float, fitted: Floats
) -> tuple[float, float]:
    """The last level and the sum of squared errors. `fitted` gains a share of each one-step forecast."""
    start = first_sale(y)
    season = (phase + start) % indices.size
    sold = level = held = squares = 0.0
    sales = 0
    for t in range(start, y.size):
        sales += y[t] > 0
    exposure = min(float(start), _EARLIER_INTERVALS * (y.size - start) / max(sales, 1))
    for t in range(start, y.size):
        fitted[t] += share * level * indices[season]
        if indices.size == 1 or (y.size - t) % _LEAD == 0 or t - start <= _LEAD:
            held = level
        if not math.isnan(y[t]):
            squares += (y[t] - held * indices[season]) ** 2 if t > start else 0.0
            # Below this, arithmetic turns to subnormal numbers, which are slow.
            sold = ((1 - weight) * sold if sold > 1e-150 else 0.0) + y[t]
            exposure = (1 - weight) * exposure + indices[season]
            level = sold / exposure if exposure > 0 else level
        season = season + 1 if season + 1 < indices.size else 0
    return level, squares


@lean_kernel
def estimate_shares(y: Floats, phase: int, indices: Floats, shares: Floats, scratch: Floats) -> None:
    """Each smoothing weight's share of the mixture, by the likelihood of its errors."""
    count, least, total = 0, math.inf, 0.0
    for t in range(first_sale(y) + 1, y.size):
        count += not math.isnan(y[t])
    for k in range(shares.size):
        shares[k] = _smooth(y, phase, indices, SMOOTHING_WEIGHTS[k], 0.0, scratch)[1] + 1e-20
        least = min(least, shares[k])
    for k in range(shares.size):
        shares[k] = (least / shares[k]) ** (_TEMPERING * count / 2)
        total += shares[k]
    for k in range(shares.size):
        shares[k] /= total


@lean_kernel
def mixed_level(y: Floats, phase: int, indices: Floats, shares: Floats, fitted: Floats) -> float:
    """The level after the last value. `fitted` gets the one-step forecasts, NaN up to the first sale."""
    start, level = first_sale(y), 0.0
    for t in range(y.size):
        fitted[t] = 0.0 if t > start else math.nan
    for k in range(shares.size):
        level += shares[k] * _smooth(y, phase, indices, SMOOTHING_WEIGHTS[k], shares[k], fitted)[0]
    return level


@lean_kernel
def size_variation(y: Floats, fitted: Floats, chance: Floats) -> float:
    """The coefficient of variation of a sale about its expected size, `fitted / chance`."""
    squares, expected_squares, sales = 0.0, 0.0, 0
    for t in range(y.size):
        if y[t] > 0 and chance[t] > 0:
            size = fitted[t] / min(chance[t], 1.0)
            squares, expected_squares, sales = (
                squares + (y[t] - size) ** 2,
                expected_squares + size**2,
                sales + 1,
            )
    observed = squares / expected_squares if expected_squares > 0 else 1.0
    # One imagined sale of an exponential size keeps a few equal sales from looking certain.
    return math.sqrt((sales * observed + 1) / (sales + 1))
