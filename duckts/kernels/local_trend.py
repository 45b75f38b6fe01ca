"""A Kalman filter for a random walk with a lasting drift, a slope that fades, and noise that fades faster.

    change = drift + slope + step + change of noise

The variances are in shares of one scale. A short series cannot pin them down, so they are averaged over a
grid by likelihood, not maximised.
"""

import math

import numpy as np

from duckts.kernels.magnitude import magnitude
from duckts.kernels.runtime import Floats, kernel, lean_kernel
from duckts.kernels.selection import median_in_place, select_in_place

# Four variances; the usual change and its spread; the drift that the whole series shows.
NOISE, STEP, SLOPE, DRIFT, CENTRE, SPREAD, FOUND_DRIFT = range(7)

_NOISE_KEPT, _SLOPE_KEPT = 0.5, 0.85  # from one step to the next
_NOISE_SHARES = (0.01, 0.5, 0.9, 0.98)
_SLOPE_SHARES = (0.01, 0.3, 0.8)  # of the rest
_DRIFT_RATIOS = (0.1, 1.0, 10.0, 300.0)  # to that rest
_JUMP = 3.0  # spreads from the usual change. Beyond that, a change moves the level and hardly the trend.
_NORMAL_80TH = 1.28  # the 80th percentile of a standard normal's size


@kernel
def estimate(y: Floats, parameters: Floats) -> None:
    scratch, nothing = np.empty(y.size), np.empty(0)
    _measure_changes(y, scratch, parameters)
    best, total, noise, step, slope, log_drift = -math.inf, 0.0, 0.0, 0.0, 0.0, 0.0
    for noise_share in _NOISE_SHARES:
        for slope_share in _SLOPE_SHARES:
            for drift_ratio in _DRIFT_RATIOS:
                rest = 1 - noise_share
                parameters[NOISE], parameters[DRIFT] = noise_share, rest * drift_ratio
                parameters[STEP], parameters[SLOPE] = rest * (1 - slope_share), rest * slope_share
                log_lik = _filter(y, parameters, 0.0, parameters[DRIFT], scratch, nothing)[0]
                earlier, weight = math.exp(min(best - log_lik, 0)), math.exp(min(log_lik - best, 0))
                best, total = max(best, log_lik), earlier * total + weight
                noise = earlier * noise + weight * parameters[NOISE]
                step = earlier * step + weight * parameters[STEP]
                slope = earlier * slope + weight * parameters[SLOPE]
                log_drift = earlier * log_drift + weight * math.log(parameters[DRIFT])
    parameters[NOISE], parameters[STEP], parameters[SLOPE] = noise / total, step / total, slope / total
    parameters[DRIFT] = math.exp(log_drift / total)
    parameters[FOUND_DRIFT] = _filter(y, parameters, 0.0, parameters[DRIFT], scratch, nothing)[1]


@lean_kernel
def follow(y: Floats, parameters: Floats, fitted: Floats, variances: Floats) -> float:
    """One-step forecasts, running on past `y` if `fitted` is longer, and their variances. Returns the scale.

    The forecasts take the drift as found. The variances allow for its having been learnt.
    """
    _filter(y, parameters, 0.0, parameters[DRIFT], fitted, variances)
    squares, count = 0.0, 0
    for t in range(1, y.size):
        if not math.isnan(y[t]):  # jumps count in full here, since more may come
            squares, count = (
                squares + ((y[t] - fitted[t]) / parameters[SPREAD]) ** 2 / variances[t],
                count + 1,
            )
    _filter(y, parameters, parameters[FOUND_DRIFT], 0.0, fitted, variances[:0])
    return parameters[SPREAD] * math.sqrt(squares / count)


@lean_kernel
def _measure_changes(y: Floats, changes: Floats, parameters: Floats) -> None:
    """`y` has two values or more."""
    count = last = 0
    for t in range(1, y.size):
        if not math.isnan(y[t]):
            changes[count] = (y[t] - y[last]) / (t - last)
            count, last = count + 1, t
    parameters[CENTRE] = median_in_place(changes[:count])
    for i in range(count):
        changes[i] = abs(changes[i] - parameters[CENTRE])
    usual = select_in_place(changes[:count], (4 * count - 2) // 5)
    parameters[SPREAD] = usual / _NORMAL_80TH + 1e-6 * magnitude(y)


@lean_kernel
def _filter(
    y: Floats, parameters: Floats, drift: float, dd: float, fitted: Floats, variances: Floats
) -> tuple[float, float]:
    """The log-likelihood, less a constant, and the last drift. `variances` may be empty.

    The states are the value (v), noise (n), slope (s) and drift (d); two letters name a covariance.
    """
    value, noise, slope, nn, ss = y[0], 0.0, 0.0, parameters[NOISE], parameters[SLOPE]
    vv = vn = vs = vd = ns = nd = sd = squares = log_variances = 0.0
    new_noise, new_slope, fall = nn * (1 - _NOISE_KEPT**2), ss * (1 - _SLOPE_KEPT**2), _NOISE_KEPT - 1
    count = last = 0
    fitted[0] = math.nan
    for t in range(1, fitted.size):
        value += fall * noise + slope + drift
        noise, slope = _NOISE_KEPT * noise, _SLOPE_KEPT * slope
        vv += fall * vn + vs + vd
        vn, vs, vd = vn + fall * nn + ns + nd, vs + fall * ns + ss + sd, vd + fall * nd + sd + dd
        vv += fall * vn + vs + vd + new_noise + parameters[STEP]
        vn, vs = _NOISE_KEPT * vn + new_noise, _SLOPE_KEPT * vs
        nn, ss = _NOISE_KEPT**2 * nn + new_noise, _SLOPE_KEPT**2 * ss + new_slope
        ns, nd, sd = _NOISE_KEPT * _SLOPE_KEPT * ns, _NOISE_KEPT * nd, _SLOPE_KEPT * sd
        fitted[t] = value
        if variances.size:
            variances[t] = vv
        if t >= y.size or math.isnan(y[t]):
            continue
        oddness = (y[t] - y[last] - (t - last) * parameters[CENTRE]) / parameters[SPREAD]
        vv += max(oddness**2 - _JUMP**2 * (t - last), 0.0)
        error, precision = y[t] - value, 1 / vv
        squares += (error / parameters[SPREAD]) ** 2 * precision
        log_variances += math.log(vv)
        gn, gs, gd = vn * precision, vs * precision, vd * precision
        value, noise, slope, drift = y[t], noise + gn * error, slope + gs * error, drift + gd * error
        nn, ss, dd = nn - gn * vn, ss - gs * vs, dd - gd * vd
        ns, nd, sd = ns - gn * vs, nd - gn * vd, sd - gs * vd
        vv = vn = vs = vd = 0.0
        count, last = count + 1, t
    return -(count * math.log(squares + 1e-12) + log_variances) / 2, drift
