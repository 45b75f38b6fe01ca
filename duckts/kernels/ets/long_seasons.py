"""Initial states for a season too long to estimate state by state.

A few cycles say little about each of hundreds of indices, and AICc would charge for every one. So
only the harmonics that stand out from the noise are kept, and only those count as parameters.
"""

import math

import numpy as np

from duckts.kernels.runtime import Floats, Ints, Ragged, lean_kernel, map_series


def keep_clear_harmonics(y: Ragged, indices: Floats, proportional: bool) -> tuple[Floats, Ints]:
    """Smooth (series, season) classical indices, and count the terms that each series keeps."""
    period = indices.shape[1]
    unit = np.maximum(np.abs(indices).max(axis=1), 1e-300)
    scaled = y.like(np.log(y.flat) if proportional else y.flat / y.spread(unit))
    cycles = np.maximum(y.observed() / period - 1, 1)  # the moving mean costs one
    noise = period * map_series(_noise_variance, scaled, period) / cycles
    spectrum = np.fft.rfft(indices if proportional else indices / unit[:, None])
    # Noise alone passes this bar about once in two series.
    clear = np.abs(spectrum) ** 2 >= math.log(period) * noise[:, None]
    clear[:, 0] = True
    smoothed = np.fft.irfft(spectrum * clear, period)
    terms = np.minimum(2 * clear[:, 1:].sum(axis=1), period - 1)
    if proportional:  # ripples must not reach 0
        return np.maximum(smoothed, indices.min(axis=1, keepdims=True)), terms
    return smoothed * unit[:, None], terms


@lean_kernel
def _noise_variance(y: Floats, period: int) -> float:
    """From differences at lags 1 and `period`, which level and season do not reach. 0 if gaps leave none."""
    total, count = 0.0, 0
    for t in range(period + 1, y.size):
        change = (y[t] - y[t - 1]) - (y[t - period] - y[t - period - 1])
        if not math.isnan(change):
            total += change * change
            count += 1
    return total / (4 * max(count, 1))
