"""Series from a known ARIMA process, and short ways to fit them."""

import numpy as np
from scipy.signal import lfilter

from tests.support import columns, load_series, row

SOURCE = "'series', 'time', 'value'"


def simulate(seed, n, ar=(), ma=(), d=0, sar=(), sma=(), seasonal_d=0, period=1):
    def seasonal(terms):
        return np.kron([1, *terms], np.eye(1, period)[0])

    shocks = np.random.default_rng(seed).normal(size=n + 500)
    numerator = np.convolve([1, *ma], seasonal(sma))
    y = lfilter(numerator, np.convolve([1, *np.negative(ar)], seasonal(np.negative(sar))), shocks)[-n:]
    for difference in [[1, -1]] * d + [seasonal([-1])] * seasonal_d:
        y = lfilter([1], difference, y)
    return y


def with_gaps(y, places):
    y = y.copy()
    y[places] = np.nan
    return y


def fit(con, y, model, period=1, **regressors):
    load_series(con, y, period, **regressors)
    return row(con, f"FROM ts_fit_arima({SOURCE}, model := ?{_named(regressors)})", [model])


def forecast(con, y, model, horizon, period=1, **regressors):
    load_series(con, np.append(y, [np.nan] * horizon), period, **regressors)
    sql = f"FROM ts_forecast({SOURCE}, model := ?, horizon := {horizon}{_named(regressors)}) ORDER BY step"
    return columns(con, sql, [model])


def terms(found, field="estimate"):
    return {c["term"]: c[field] for c in found["coefficients"]}


def _named(regressors):
    return f", regressors := {list(regressors)}" if regressors else ""
