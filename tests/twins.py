"""Each function's twin in statsmodels, SciPy or NumPy.

tests/toolbox/test_twins.py holds every row against SQL on random series, and benchmarks/toolbox.py
times each function's first row.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import signal, special, stats
from statsmodels.nonparametric.smoothers_lowess import lowess
from statsmodels.stats.stattools import jarque_bera
from statsmodels.tsa import stattools
from statsmodels.tsa.seasonal import STL, seasonal_decompose
from statsmodels.tsa.statespace.tools import diff


@dataclass(frozen=True)
class Twin:
    function: str
    options: str  # as SQL; a second series is the column `other`
    # Given a positive monthly series without gaps, of 48 values or more: some of the function's columns.
    compute: Callable
    tolerance: float = 1e-9


def other_of(y):
    """The column `other`, which goes beside `y`."""
    return np.sqrt(np.roll(y, 3))


def _padded(values, size):
    return np.r_[np.full(size - len(values), np.nan), values]


def _ccf(y):
    other = other_of(y)
    before, after = (stattools.ccf(a, b, adjusted=False, nlags=13) for a, b in ((other, y), (y, other)))
    return {"ccf": np.r_[before[:0:-1], after]}


def _variogram(y):
    variances = np.array([np.var(y[lag:] - y[:-lag], ddof=1) for lag in range(1, 25)])
    return {"variogram": variances / variances[0]}


def _qq(y):
    theoretical = special.ndtri((np.arange(len(y)) + 0.5) / len(y))
    low, high = np.quantile(y, [0.25, 0.75])
    line = (low + high) / 2 + (high - low) / 2 * theoretical / special.ndtri(0.75)
    return {"theoretical": theoretical, "sample": np.sort(y), "line": line}


# statsmodels' pacf and acorr_ljungbox are quadratic in the length, so these take its route by FFT.
def _pacf(y):
    return {"pacf": stattools.levinson_durbin(stattools.acovf(y), 24, isacov=True)[2][1:]}


def _ljung_box(y):
    statistic = stattools.q_stat(stattools.acf(y, nlags=10)[1:], len(y))[0][-1]
    return {"statistic": statistic, "p_value": special.chdtrc(8, statistic), "df": 8}


def _box_pierce(y):
    statistic = len(y) * np.sum(stattools.acf(y, nlags=10)[1:] ** 2)
    return {"statistic": statistic, "p_value": special.chdtrc(8, statistic), "df": 8}


def _adf(regression):
    def compute(y):
        lags = int((len(y) - 1) ** (1 / 3))
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # about the result's type
            return {"statistic": stattools.adfuller(y, lags, regression, autolag=None)[0], "lags": lags}

    return compute


def _sigma(y):
    return np.abs(np.diff(y)).mean() / 1.128


def _cusum(y):
    def reflected(steps):  # a sum held at 0 is the free sum less its running minimum
        free = np.cumsum(steps)
        return free - np.minimum.accumulate(np.minimum(free, 0))

    scores = (y - y.mean()) / _sigma(y)
    upper, lower = reflected(scores - 0.5), -reflected(-scores - 0.5)
    return {"upper_sum": upper, "lower_sum": lower, "alarm": (upper > 5) | (lower < -5)}


def _shewhart(y):
    target, sigma = y.mean(), _sigma(y)
    return {"statistic": y, "upper": target + 3 * sigma, "alarm": np.abs(y - target) > 3 * sigma}


def _smoothed(y, weight, start):
    return signal.lfilter([weight], [1, weight - 1], y, zi=[(1 - weight) * start])[0]


def _ewma(y):
    target = y.mean()
    average = _smoothed(y, 0.2, target)
    width = 3 * _sigma(y) * np.sqrt(0.2 / 1.8 * (1 - 0.64 ** np.arange(1, len(y) + 1)))
    return {"statistic": average, "lower": target - width, "alarm": np.abs(average - target) > width}


def _tracking_signal(y):
    size = _smoothed(np.abs(y), 0.1, np.abs(y).mean())
    return {"cumulative": np.cumsum(y) / size, "smoothed": _smoothed(y, 0.1, 0) / size}


def _stl(y):
    jumps = {"seasonal_jump": 2, "trend_jump": 3, "low_pass_jump": 2}
    fit = STL(y, 12, 11, 21, 13, seasonal_deg=0, **jumps).fit(2, 0)
    return {"trend": fit.trend, "seasonal": fit.seasonal, "remainder": fit.resid}


def _robust_stl(y):
    fit = STL(y, 12, 13, 25, 13, seasonal_deg=1).fit(1, 15)
    return {"trend": fit.trend, "seasonal": fit.seasonal}


def _classical(model):
    def compute(y):
        fit = seasonal_decompose(y, model, period=12)
        return {"trend": fit.trend, "seasonal": fit.seasonal, "remainder": fit.resid}

    return compute


def _rolling(statistic, span, center):
    return lambda y: {"smooth": pd.Series(y).rolling(span, center=center).agg(statistic).to_numpy()}


def _lowess(y):
    return {"smooth": lowess(y, np.arange(len(y)), frac=25 / len(y), it=0, return_sorted=False)}


def _kpss(regression):
    def compute(y):
        lags = int(4 * (len(y) / 100) ** 0.25)
        with warnings.catch_warnings(action="ignore"):  # of p-values at the table's ends
            statistic, p_value, *_ = stattools.kpss(y, regression, lags)
        return {"statistic": statistic, "lags": lags, "p_value": p_value}

    return compute


def _summary(y):
    described, parts = stats.describe(y), _stl(y)
    strengths = {
        f"{name}_strength": max(0, 1 - parts["remainder"].var() / (parts[name] + parts["remainder"]).var())
        for name in ("trend", "seasonal")
    }
    moments = {"mean": described.mean, "variance": described.variance, "kurtosis": described.kurtosis + 3}
    return {"median": np.median(y), "skewness": described.skewness} | moments | strengths


TWINS = [
    Twin("ts_acf", "lags := 24", lambda y: {"acf": stattools.acf(y, nlags=24)[1:]}),
    Twin("ts_acf", "lags := 5", lambda y: {"autocovariance": stattools.acovf(y, nlag=5)[1:]}),
    Twin("ts_pacf", "lags := 24", _pacf),
    Twin("ts_ccf", "other := 'other', lags := 12", _ccf),
    Twin("ts_variogram", "lags := 24", _variogram),
    Twin("ts_qq", "", _qq),
    Twin("ts_diff", "", lambda y: {"diff": _padded(diff(y), len(y))}),
    Twin("ts_diff", "lag := 12, differences := 2", lambda y: {"diff": _padded(diff(y, 0, 2, 12), len(y))}),
    Twin("ts_boxcox", "power := 0.3", lambda y: {"boxcox": stats.boxcox(y, 0.3)}),
    Twin("ts_boxcox", "power := 0, scaled := true", lambda y: {"boxcox": np.log(y) * stats.gmean(y)}),
    Twin("ts_ljung_box", "lags := 10, dof := 2", _ljung_box),
    Twin("ts_box_pierce", "lags := 10, dof := 2", _box_pierce),
    Twin("ts_jarque_bera", "", lambda y: dict(zip(("statistic", "p_value"), jarque_bera(y), strict=False))),
    Twin("ts_adf", "", _adf("c")),
    Twin("ts_adf", "type := 'none'", _adf("n")),
    Twin("ts_adf", "type := 'trend'", _adf("ct")),
    Twin("ts_cusum", "", _cusum),
    Twin("ts_shewhart", "", _shewhart),
    Twin("ts_ewma", "", _ewma),
    Twin("ts_tracking_signal", "", _tracking_signal),
    Twin("ts_decompose", "", _stl, 1e-8),
    Twin(
        "ts_decompose",
        "robust := true, seasonal_window := 13, trend_window := 25, seasonal_degree := 1, jumps := false",
        _robust_stl,
        1e-6,
    ),
    Twin("ts_decompose", "method := 'classical'", _classical("additive")),
    Twin("ts_decompose", "method := 'classical', type := 'multiplicative'", _classical("multiplicative")),
    Twin("ts_smooth", "span := 13", _rolling("mean", 13, center=True)),
    Twin("ts_smooth", "method := 'median', span := 12, align := 'trailing'", _rolling("median", 12, False)),
    Twin("ts_smooth", "method := 'loess', span := 25, degree := 1", _lowess),
    Twin("ts_fill_gaps", "method := 'linear'", lambda y: {"value": pd.Series(y).interpolate().to_numpy()}),
    Twin("ts_kpss", "", _kpss("c")),
    Twin("ts_kpss", "type := 'trend'", _kpss("ct")),
    Twin("ts_summary", "", _summary, 1e-8),
]
