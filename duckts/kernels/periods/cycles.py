"""Fitting one cycle to a series with gaps: a wave of any period, or any pattern of a whole one.

Each kernel returns the sum of squares that the cycle explains, and with `remove` subtracts it.
"""

import math

import numpy as np

from duckts.kernels.runtime import Floats, kernel, lean_kernel


@lean_kernel
def fit_wave(x: Floats, frequency: float, remove: bool) -> float:
    turn = complex(math.cos(2.0 * math.pi * frequency), math.sin(2.0 * math.pi * frequency))
    phase, cc, ss, cs, xc, xs = 1.0 + 0j, 0.0, 0.0, 0.0, 0.0, 0.0
    for t in range(x.size):
        if not math.isnan(x[t]):
            c, s = phase.real, phase.imag
            cc, ss, cs, xc, xs = cc + c * c, ss + s * s, cs + c * s, xc + x[t] * c, xs + x[t] * s
        phase *= turn
    determinant = cc * ss - cs * cs
    if determinant > 1e-6 * (cc + ss) ** 2:
        a, b = (xc * ss - xs * cs) / determinant, (xs * cc - xc * cs) / determinant
    else:  # the two are one wave, as at a period of 2
        a, b = xc / (cc + ss), xs / (cc + ss)
    if remove:
        phase = 1.0 + 0j
        for t in range(x.size):
            x[t] -= a * phase.real + b * phase.imag
            phase *= turn
    return a * xc + b * xs


@lean_kernel
def refine_frequency(x: Floats, frequency: float) -> float:
    """Climb to the best wave near a peak of the periodogram, by parabolas of shrinking width."""
    for cycles in (0.25, 0.03, 0.002):
        step = cycles / x.size
        below, above = fit_wave(x, frequency - step, False), fit_wave(x, frequency + step, False)
        bend = 2.0 * fit_wave(x, frequency, False) - below - above
        if bend > 0:
            frequency += step * min(max(0.5 * (above - below) / bend, -1.5), 1.5)
    return min(frequency, 1.0 - frequency)


@kernel
def fit_pattern(x: Floats, period: int, remove: bool) -> float:
    totals, counts = np.zeros(period), np.zeros(period)
    for start in range(0, x.size, period):
        cycle = x[start : start + period]
        for season in range(cycle.size):
            present = not math.isnan(cycle[season])
            totals[season] += cycle[season] if present else 0.0
            counts[season] += present
    explained = 0.0
    for season in range(period):
        mean = totals[season] / max(counts[season], 1.0)
        explained += mean * totals[season]
        if remove:
            for t in range(season, x.size, period):
                x[t] -= mean
    return explained
