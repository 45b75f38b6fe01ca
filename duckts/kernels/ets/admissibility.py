"""Whether smoothing with given weights forgets the distant past."""

import math

from duckts.kernels.runtime import Floats, lean_kernel

_GROWTH_PER_CYCLE = 1e-4  # lets in roots on the unit circle, which a weight of 0 gives


@lean_kernel
def is_admissible(alpha: float, beta: float, gamma: float, phi: float, period: int, terms: Floats) -> bool:
    """Whether the moving-average polynomial of the equivalent ARIMA model has no root inside the circle.

    It is (1 + a z + b z²)(1 - z^m) + gamma z^m (1 - z)(1 - phi z). The Schur-Cohn steps keep its
    middle empty, so each takes constant time. `terms` has room for m + 3 coefficients.
    """
    a, b = alpha + phi * beta - 1.0 - phi, phi * (1.0 - alpha)
    for j in range(period + 3):
        terms[j] = 0.0
    shrink, whole_cycle = math.exp(-_GROWTH_PER_CYCLE / period), math.exp(-_GROWTH_PER_CYCLE)
    terms[0], terms[1], terms[2] = 1.0, a * shrink, b * shrink * shrink
    terms[period] += (gamma - 1.0) * whole_cycle
    terms[period + 1] -= (gamma * (1.0 + phi) + a) * whole_cycle * shrink
    terms[period + 2] += (gamma * phi - b) * whole_cycle * shrink * shrink
    for degree in range(period + 2, 0, -1):
        reflection = terms[degree] / terms[0]
        if not abs(reflection) < 1.0:
            return False
        for j in range(min(3, degree // 2 + 1)):
            low, high = terms[j], terms[degree - j]
            terms[j], terms[degree - j] = low - reflection * high, high - reflection * low
    return True
