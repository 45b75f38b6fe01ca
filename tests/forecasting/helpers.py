"""Short calls of the model functions on the table `series`."""

import numpy as np

from tests.reference import assert_matches
from tests.support import columns, row

# One of every name in the notation, and of every way to nest.
FAMILIES = [
    "auto",
    "mean",
    "naive",
    "snaive",
    "drift",
    "arima",
    "arima(0,1,1)(0,1,1)",
    "ets",
    "ets(M,Ad,M)",
    "ses",
    "holt",
    "holt_winters",
    "holt_winters(multiplicative)",
    "theta",
    "local_trend",
    "croston",
    "sba",
    "tsb",
    "demand",
    "deseason(ses)",
    "despike(ses)",
    "regress(ses)",
    "since_launch(ses)",
    "skip_outages(ses)",
    "blend(ses, drift)",
    "tslm(trend(2) + season)",
    "tslm(trend + fourier(2), errors = arima)",
    "stl(ets, seasonal_window = 7)",
    "log(arima)",
    "log1p(ses)",
    "boxcox(drift)",
    "average(0.6*arima, 0.4*theta)",
    "nonnegative(average(log(stl(drift)), boxcox(ets, 0.5)))",
]


def call(function, options="", value="value"):
    return f"FROM {function}('series', 'time', '{value}', model := ?{', ' * bool(options)}{options})"


def forecast(con, model, options="", value="value"):
    return columns(con, call("ts_forecast", options, value) + " ORDER BY ALL", [model])


def residuals(con, model, options="", value="value"):
    return columns(con, call("ts_residuals", options, value) + " ORDER BY ALL", [model])


def fit(con, model, options="", value="value", function="ts_fit"):
    return row(con, call(function, options, value), [model])


def seasonal_series(n=72, seed=0, period=12):
    """Positive, with a trend, a season and wandering noise."""
    rng, t = np.random.default_rng(seed), np.arange(n)
    noise = 0.02 * rng.normal(size=n) + 0.01 * rng.normal(size=n).cumsum()
    return 100 * np.exp(0.3 * t / n + 0.15 * np.sin(2 * np.pi * t / period + seed) + noise)


def assert_forecast_matches(con, model, expected, tolerance, options=""):
    """Against one of R's forecasts, on a table from `load_case`."""
    horizon = len(expected["mean"])
    options = f"horizon := {horizon}, quantiles := [0.1, 0.5, 0.9]{', ' * bool(options)}{options}"
    result = forecast(con, model, options, "y")
    assert result["error"][0] is None
    assert str(result["time"][0]) == expected["first_time"]
    low, median, high = np.stack(result["quantiles"]).T
    assert_matches(result["forecast"], expected["mean"], tolerance)
    assert_matches(median, expected.get("median", expected["mean"]), tolerance)
    # fable swaps the limits under a negative power.
    assert_matches([low, high], np.sort([expected["lo80"], expected["hi80"]], axis=0), tolerance)
    limits = np.sort([expected["lo95"], expected["hi95"]], axis=0)
    assert_matches([result["lower"], result["upper"]], limits, tolerance)
    if "variance" in expected:
        assert_matches(result["std_dev"] ** 2, expected["variance"], tolerance)
