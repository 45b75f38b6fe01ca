"""The band around the expected value of a count, or of sales that are often zero."""

import math

from duckts.kernels.runtime import inlined, lean_kernel

# The mean, its own variance as a share of the value's, the variance over the mean, and the
# number of values other than zero from which that is known.
Prediction = tuple[float, float, float, float]

_STEPS_IN_DISPERSION, _STEPS_IN_MEAN = 8, 200  # the finest lattice that is worth adding up


@inlined
def mean_and_deviation(prediction: Prediction) -> tuple[float, float]:
    """Half an event is added, as Jeffreys' prior has it: a run of zeros does not prove a mean of zero."""
    mean, leverage, dispersion, _ = prediction
    mean += 0.5 * dispersion * leverage
    return mean, math.sqrt(mean) * math.sqrt(dispersion * (1.0 + leverage))


@inlined
def tamed(value: float, prediction: Prediction) -> float:
    """An outlier is learned from as if it were at the edge of what chance gives."""
    mean, deviation = mean_and_deviation(prediction)
    return max(min(value, mean + 4.0 * deviation + 3.0 * prediction[2]), mean - 4.0 * deviation, 0.0)


@lean_kernel
def count_band(prediction: Prediction, lattice: float, outside: float) -> tuple[float, float]:
    """Negative binomial quantiles, in multiples of `lattice`, that leave out a share `outside` at most."""
    _, leverage, dispersion, events = prediction
    if dispersion == 0:
        return 0.0, 0.0
    mean = mean_and_deviation(prediction)[0]
    dispersion *= 1.0 + leverage
    step = max(lattice, dispersion / _STEPS_IN_DISPERSION, mean / _STEPS_IN_MEAN)
    dispersion = max(dispersion, 1.001 * step)
    size, ratio = mean / (dispersion - step), 1.0 - step / dispersion
    chance = zero = (step / dispersion) ** size
    low, high, below, inside = 0, 0, 0.0, 0.0
    while True:
        if low == high and below + chance <= outside / 2:
            low, below = low + 1, below + chance
        else:
            inside += chance
        if not inside < 1.0 - outside or (high * step > mean and chance < 1e-17):  # an overflow is NaN
            break
        chance *= ratio * (high + size) / (high + 1)
        high += 1
    # An exponential tail whose scale is estimated from few values has Lomax's longer one.
    rarity = max(math.log((1.0 - zero) / outside), 1.0) / (2.0 * events)
    reach = max((high + 0.5) * step - mean, 0.0) * math.expm1(rarity) / rarity
    return max(low - 0.5, 0.0) * step, mean + reach
