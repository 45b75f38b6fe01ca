"""Friedman's super smoother (1984), which gives R's trend where a series has no season."""

import math

import numpy as np

from duckts.kernels.gaps import interpolate_gaps
from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, kernel, lean_kernel

_SPANS = (0.05, 0.2, 0.5)


@kernel
def super_smooth(values: Floats, trend: Floats) -> None:
    """Running lines, of the span that cross-validation favours around each point. Lines bridge gaps."""
    narrow, middle, wide = _SPANS
    x, y, n, unit = np.empty(values.size), np.empty(values.size), 0, magnitude(values)
    for t in range(values.size):
        trend[t] = math.nan
        if not math.isnan(values[t]):
            x[n], y[n] = t, values[t] / unit
            n += 1
    fits, errors, local = np.empty((3, n)), np.empty(n), np.empty(n)
    least, best, unused = np.empty(n), np.empty(n), np.empty(n)
    for k in range(3):
        _running_line(x, y, _SPANS[k], fits[k], errors)
        _running_line(x, errors, middle, local, unused)
        for i in range(n):
            if k == 0 or local[i] < least[i]:
                least[i], best[i] = local[i], _SPANS[k]
    _running_line(x, best, middle, local, unused)
    for i in range(n):
        span = min(max(local[i], narrow), wide)
        other = 2 if span >= middle else 0
        best[i] = fits[1, i] + (fits[other, i] - fits[1, i]) * (span - middle) / (_SPANS[other] - middle)
    _running_line(x, best, narrow, local, unused)
    for i in range(n):
        trend[int(x[i])] = local[i] * unit
    interpolate_gaps(trend)


@lean_kernel
def _running_line(x: Floats, y: Floats, span: float, fit: Floats, errors: Floats) -> None:
    """The fit, and the size of each point's error when it is left out."""
    n = fit.size
    reach = max(int(0.5 * span * n + 0.5), 2)
    size = min(2 * reach + 1, n)
    mean_x = mean_y = spread = product = 0.0
    for i in range(size):
        dx = x[i] - mean_x
        mean_x += dx / (i + 1)
        mean_y += (y[i] - mean_y) / (i + 1)
        spread += dx * (x[i] - mean_x)
        product += dx * (y[i] - mean_y)
    share = 1.0 / size
    for i in range(n):
        old, new = i - reach - 1, i + reach
        if old >= 0 and new < n:
            dx, dy = x[new] - x[old], y[new] - y[old]
            old_x, old_y, new_x = x[old] - mean_x, y[old] - mean_y, x[new] - mean_x
            spread += dx * (old_x + new_x - dx * share)
            product += dx * old_y + dy * (new_x - dx * share)
            mean_x += dx * share
            mean_y += dy * share
        pull = (x[i] - mean_x) / spread if spread > 0 else 0.0
        fit[i] = mean_y + pull * product
        freedom = 1.0 - share - pull * (x[i] - mean_x)
        errors[i] = abs(y[i] - fit[i]) / freedom if freedom > 1e-12 else 0.0
