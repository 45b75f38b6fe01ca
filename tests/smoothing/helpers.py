"""Short ways to ask for a model's results on the table `series`."""

import json

import numpy as np

from tests.reference import assert_matches
from tests.support import columns, row


def fit(con, model, value="value", options=""):
    """The row of `ts_fit`, with the estimates by term under `terms`."""
    found = row(con, f"FROM ts_fit('series', 'time', '{value}', model := ? {options})", [model])
    return found | {"terms": {c["term"]: c["estimate"] for c in found["coefficients"] or []}}


def forecast(con, model, horizon, value="value", options=""):
    sql = f"FROM ts_forecast('series', 'time', '{value}', model := ?, horizon := {horizon} {options})"
    return columns(con, sql + " ORDER BY ALL", [model])


def residuals(con, model, value="value"):
    return columns(con, f"FROM ts_residuals('series', 'time', '{value}', model := ?) ORDER BY time", [model])


def frozen_at(con, model, value="value", **estimates):
    """A frozen fit of the model, with these estimates in place of its own."""
    frozen = json.loads(fit(con, model, value)["frozen"])
    frozen["estimates"] |= estimates
    return json.dumps(frozen)


def assert_forecasts_match(con, model, expected, tolerance):
    for level in (80, 95):
        found = forecast(con, model, len(expected["mean"]), "y", f", level := {level}")
        assert_matches(found["forecast"], expected["mean"], tolerance)
        assert_matches(found["std_dev"] ** 2, expected["variance"], tolerance)
        assert_matches(found["lower"], expected[f"lo{level}"], tolerance)
        assert_matches(found["upper"], expected[f"hi{level}"], tolerance)


def coverage(con, model, future, options=""):
    """The share of (series, step) values that the 95% intervals hold. The table has a `key`."""
    found = forecast(con, model, future.shape[1], options=", key := 'key', strict := true" + options)
    return np.mean((found["lower"] <= future.ravel()) & (future.ravel() <= found["upper"]))


def simulate(form, size, length, seed=0, period=4, alpha=0.3, beta=0.03, gamma=0.15, phi=0.9):
    """(series, step) from the textbook's equations for a form such as 'M,Ad,M'."""
    error, trend, season = form.split(",")
    rng, phi = np.random.default_rng(seed), phi if trend.endswith("d") else 1.0
    wave = np.sin(2 * np.pi * (np.arange(period) + 0.3) / period)[:, None] * np.ones(size)
    seasons = {"N": 0 * wave, "A": 30 * wave, "M": 1 + 0.15 * wave}[season]
    level, slope = np.full(size, 200.0), np.full(size, {"N": 0.0, "A": 2.0, "M": 1.005}[trend[0]])
    y = np.empty((size, length))
    for t in range(length):
        slope = slope**phi if trend[0] == "M" else phi * slope
        base, index = level * slope if trend[0] == "M" else level + slope, seasons[t % period]
        mean = base * index if season == "M" else base + index
        shock = rng.normal(size=size) * (0.015 * mean if error == "M" else 3)
        y[:, t], surprise = mean + shock, shock / index if season == "M" else shock
        slope = slope + (trend != "N") * beta * (surprise / level if trend[0] == "M" else surprise)
        level = base + alpha * surprise
        seasons[t % period] += (season != "N") * gamma * (shock / base if season == "M" else shock)
    return y
