"""Whatever the series, each function, method and model gives finite numbers or says why not."""

import math

import numpy as np
import pytest

from tests.engine.test_every_function import FUNCTIONS, by_key, numbers_in
from tests.forecasting.helpers import FAMILIES
from tests.support import load_series, rows

LENGTHS = (1, 2, 3, 4, 5, 8, 12, 13, 24, 25, 36, 37, 61)
SCALES = (5e-324, 1e-300, 1e-150, 1, 1, 1, -1, 1e150, 1e300)
SHAPES = (
    lambda t, random: np.ones(len(t)),
    lambda t, random: 1.0 + t,
    lambda t, random: 1.0 + t % 12,
    lambda t, random: (-1.0) ** t,
    lambda t, random: 1.0 * (t > len(t) // 2),
    lambda t, random: 1 + 1e-15 * random.normal(size=len(t)),
    lambda t, random: random.poisson(0.2, len(t)).astype(float),
    lambda t, random: np.exp(random.normal(0, 4, len(t))),
    lambda t, random: 10 + np.sin(t * np.pi / 6) + random.normal(0, 0.3, len(t)),
)
GAPS = (
    *[lambda t, random: t < 0] * 3,
    lambda t, random: random.random(len(t)) < 0.2,
    lambda t, random: random.random(len(t)) < 0.8,
    lambda t, random: t % 12 == 5,
    lambda t, random: (t > 1) & (t < len(t) - 2),
)
OPTIONS = {
    "ts_acf": ["lags := 1000000"],
    "ts_pacf": ["lags := 50000"],
    "ts_ccf": ["lags := 0", "lags := 1000000"],
    "ts_variogram": ["lags := 1000000"],
    "ts_adf": ["type := 'none', lags := 0", "type := 'trend', lags := 9"],
    "ts_kpss": ["type := 'trend', lags := 35"],
    "ts_ljung_box": ["lags := 30, dof := 29"],
    "ts_breusch_godfrey": ["model := 'tslm(trend(3) + season)', lags := 20"],
    "ts_anomalies": ["baseline := 12", "baseline := 30, period := [2, 5.5]"],
    "ts_boxcox": ["power := -3", "power := 0, scaled := true", "power := 40, scaled := true"],
    "ts_cusum": ["baseline := 2, reset := true", "target := -1e150, sigma := 1e-150"],
    "ts_ewma": ["weight := 1e-300", "sigma := 1e300, threshold := 1e8"],
    "ts_shewhart": ["baseline := 2", "sigma := 1e300, threshold := 1e8"],
    "ts_tracking_signal": ["weight := 0.999999"],
    "ts_diff": ["differences := 40", "lag := 12, differences := 2"],
    "ts_fill_gaps": [f"method := '{method}'" for method in ("linear", "previous", "seasonal")],
    "ts_smooth": [
        *(f"method := '{method}'" for method in ("median", "hanning", "loess")),
        "span := 0.01",
        "method := 'median', span := 2, align := 'leading'",
        "method := 'loess', span := 3, degree := 0",
        "method := 'loess', span := 1000000000, degree := 1",
    ],
    "ts_decompose": [
        *(
            f"method := '{method}', type := '{form}'"
            for method in ("stl", "classical", "x11", "seats")
            for form in ("additive", "multiplicative")
        ),
        "robust := true, seasonal_window := 3, trend_window := 3, seasonal_degree := 1, period := [2, 3.5]",
        "seasonal_window := 'periodic', trend_window := 999999999, jumps := true",
        "method := 'x11', model := 'none', seasonal_filter := '3x9', trend_window := 13, period := 4",
        "method := 'seats', model := 'arima(1,1,1)(0,1,1)', outliers := false, period := 4",
    ],
    "ts_backtest": ["model := 'ets', horizon := 2, folds := 5, train_size := 3"],
    "ts_accuracy": ["model := ['theta', 'snaive'], folds := 0"],
    "ts_fit": ["model := ['arima', 'tslm(trend)', 'auto'], regressors := 'value'"],
    "ts_forecast": ["model := 'log(ets)', horizon := 300, level := 99.9999999, quantiles := [1e-300, 0.5]"],
}
CALLS = [(f.name, options) for f in FUNCTIONS for options in ["", *OPTIONS.get(f.name, [])]]


def awkward_series(seed, count):
    random, series = np.random.default_rng(seed), {}
    for number in range(count):
        length, scale, shape, gaps = (
            choices[random.integers(len(choices))] for choices in (LENGTHS, SCALES, SHAPES, GAPS)
        )
        t = np.arange(length)
        y = shape(t, random)
        if random.random() < 0.25:
            y[random.integers(length)] *= random.choice([0, -1e6, 1e12])
        with np.errstate(over="ignore"):
            y = y * scale
        if random.random() < 0.15:  # the scale changes on the way
            later = y[random.integers(length) :]
            later[:] = random.integers(1, 9, len(later)) * random.choice([*SCALES, 1.7e307])
        series[str(number)] = np.where(gaps(t, random), np.nan, y)
    return series


def assert_finite_or_explained(con, function, options, seed):
    series = awkward_series(seed, 150)
    load_series(con, series, period=12)
    arguments = ", ".join(filter(None, ["'value'" * (function == "ts_ccf"), "key := 'key'", options]))
    result = by_key(rows(con, f"FROM {function}('series', 'time', 'value', {arguments})"))
    assert result.keys() == series.keys()
    assert any(r["error"] is None for own in result.values() for r in own)
    for key, own in result.items():
        assert all(map(math.isfinite, numbers_in(own))), (series[key], own[:2])
        assert not any(numbers_in(r) for r in own if r["error"]), series[key]
        assert numbers_in(own) or own[0]["error"] or own[0]["note"], series[key]


@pytest.mark.parametrize(("function", "options"), CALLS)
def test_every_function(con, function, options):
    assert_finite_or_explained(con, function, options, seed=0)


@pytest.mark.parametrize("model", FAMILIES)
def test_every_model(con, model):
    for function in ("ts_forecast", "ts_fit", "ts_residuals"):
        assert_finite_or_explained(con, function, f"model := '{model}'", seed=1)


@pytest.mark.parametrize(
    ("call", "earlier", "later"),
    [
        ("ts_anomalies({}, baseline := 12)", 0, 1e300),
        ("ts_fit({}, regressors := 'value')", 1, 3e307),
    ],
)
def test_an_overflow_midway_neither_hangs_nor_strays(con, call, earlier, later):
    load_series(con, np.r_[np.full(14, earlier), later * (1 + np.arange(22) % 5)], period=12)
    result = rows(con, "FROM " + call.format("'series', 'time', 'value'"))
    assert "rescale" in result[0]["error"]
