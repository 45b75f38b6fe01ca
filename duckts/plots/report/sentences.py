"""What each picture shows, in plain words."""

from __future__ import annotations

import math

import numpy as np

from duckts.plots.drawings.diagnostics import p_value_text
from duckts.plots.report.findings import Overview
from duckts.plots.rows import Rows
from duckts.plots.ticks import time_text

_STRONG, _MODERATE = 0.64, 0.4  # from the first, ts_summary calls for a seasonal difference
_MUCH_THE_SAME = 0.05
_ROUNDING = 1e-9
_FEWEST_TO_JUDGE = 10
_FEW_CYCLES = 5  # with fewer, white noise often has a moderate seasonal strength
_NAIVE = {"naive": "repeating the last value", "snaive": "repeating the last season"}


def number_text(number: float, spread: float = math.nan) -> str:
    """Three digits, or all those before the point, or enough to show two of the spread."""
    digits = 3
    if number and spread > 0:
        digits = min(15, max(3, 2 + math.floor(math.log10(abs(number))) - math.floor(math.log10(spread))))
    return f"{number:,.0f}" if 10 ** (digits - 1) <= abs(number) < 1e15 else f"{number:,.{digits}g}"


def counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"


def on_forecast(series: Overview, rows: Rows) -> str:
    if rows.failure:
        return f"There is no forecast: {rows.failure}."
    ahead = rows.where(~np.isnan(rows["forecast"]))
    forecast, lower, upper = (ahead[name][0] for name in ("forecast", "lower", "upper"))
    width = upper - lower
    said = f"The forecast for {time_text(ahead['time'][0])} is {number_text(forecast, width)}"
    if width > _ROUNDING * abs(forecast):
        said += f", with a 95% interval of {number_text(lower, width)} to {number_text(upper, width)}"
    return f"{said}. {_on_backtest(series)}"


def _on_backtest(series: Overview) -> str:
    if series.mae is None or series.tested is None:
        return f"There is no backtest: {series.backtest_error or 'the last steps have no values'}."
    last = "value" if series.tested == 1 else f"{series.tested:,} values"
    missed = f"Tried on the last {last}, the model missed by {number_text(series.mae)} on average"
    if series.ratio is None or series.naive_model is None:
        return f"{missed}."
    ratio, naive = series.ratio, _NAIVE[series.naive_model]
    if series.mae == 0:
        return f"Tried on the last {last}, the model was exact."
    if math.isinf(ratio):
        return f"{missed}, while {naive} was exact."
    if abs(ratio - 1) < _MUCH_THE_SAME:
        return f"{missed}, much the same as {naive}."
    if ratio >= 2:
        return f"{missed}, {number_text(round(ratio, 1))} times as much as {naive}."
    return f"{missed}, {abs(ratio - 1):.0%} {'less' if ratio < 1 else 'more'} than {naive}."


def on_alarms(series: Overview, rows: Rows) -> str:
    raised = rows.where(rows["anomaly"] == 1)
    value, expected = raised["value"][-1], raised["expected"][-1]
    miss = abs(value - expected)
    latest = f"{number_text(value, miss)} at {time_text(raised['time'][-1])}"
    latest += f", where {number_text(expected, miss)} was expected"
    count = counted(len(raised), "value lies", "values lie")
    found = f"{count} outside the expected range{':' if len(raised) == 1 else '; the latest is'} {latest}."
    return (
        f"{found} It is recent, so check it before relying on the forecast."
        if series.recent_alarms
        else found
    )


def on_components(series: Overview, rows: Rows) -> str:
    if rows.failure:
        return f"There is no decomposition: {rows.failure}."
    trend = _strength(series.trend_strength, "trend")
    said = f"The series has {trend} and {_strength(series.seasonal_strength, 'seasonal pattern')}."
    if (series.seasonal_strength or 0) >= _MODERATE and (series.n or 0) < _FEW_CYCLES * (series.period or 0):
        said += " With so few cycles, noise alone can look seasonal."
    return said


def _strength(strength: float | None, feature: str) -> str:
    if strength is None:
        return f"no measurable {feature}"
    strength = round(strength, 2)
    word = "a strong" if strength >= _STRONG else "a moderate" if strength >= _MODERATE else "little or no"
    return f"{word} {feature} (strength {strength:.2f})"


def on_residuals(rows: Rows, test: Rows) -> str:
    if rows.failure:
        return f"There are no residuals: {rows.failure}."
    known = rows.where(~np.isnan(rows["residual"]))
    if len(known) < _FEWEST_TO_JUDGE:
        return "The series is too short to judge the model by its past errors."
    if np.abs(known["residual"]).max() <= _ROUNDING * np.abs(known["value"]).max():
        return "The model fits the past exactly."
    p_value = test["p_value"][0]
    if np.isnan(p_value):
        return f"The residuals could not be tested: {test.failure or '; '.join(test.distinct('note'))}."
    if p_value < 0.05:
        return (
            f"The model's past errors are correlated (Ljung-Box {p_value_text(p_value)}): "
            "it leaves some pattern unused, so take its interval as a rough guide."
        )
    return f"The model's past errors show no clear pattern in time (Ljung-Box {p_value_text(p_value)})."
