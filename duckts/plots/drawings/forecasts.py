"""Forecasts, backtests and scores, with any number of models in a panel."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from duckts.plots import marks
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Array, Rows
from duckts.plots.style import BLUE, GREY, LABEL, MODEL_STYLES, PALE
from duckts.plots.text import fitted

_PREDICTED = "forecast", "lower", "upper"
_MOST_BANDS = 3
_MOST_CUTOFFS = 24
_MOST_BARS = 10
# A history is cut to this many horizons, so that its forecast can be seen, but not below these steps.
_HORIZONS_SHOWN, _STEPS_SHOWN = 10, 150


def _forecast(panel: Panel, rows: Rows) -> None:
    (axes,) = panel.over_time(rows["time"], panel.names.value)
    times, values = _actuals(rows)
    horizon = len(np.unique(rows["time"][~np.isnan(rows["forecast"])]))
    shown = max(_STEPS_SHOWN, _HORIZONS_SHOWN * horizon) + horizon
    if horizon and len(times) > shown:
        panel.captions.append(f"The last {shown - horizon:,} of {len(times) - horizon:,} past steps")
        times, values = times[-shown:], values[-shown:]
    if np.isnan(values).all():
        panel.footnotes.append("Give ts_forecast history := true to see the past too.")
    marks.line(axes, times, values, label="History")
    for own, style in _models(panel, rows):
        ahead = own.where(~np.isnan(own["forecast"]))
        _predictions(panel, axes, ahead["time"], [ahead[name] for name in _PREDICTED], style)


def _backtest(panel: Panel, rows: Rows) -> None:
    (axes,) = panel.over_time(rows["time"], panel.names.value)
    marks.line(axes, *_actuals(rows), label="Actual")
    for own, style in _models(panel, rows):
        cutoffs = own["cutoff"]
        starts = np.flatnonzero(cutoffs[1:] != cutoffs[:-1]) + 1
        if len(starts) == len(own) - 1:  # folds of one step join into a line
            starts = starts[:0]
        times = np.insert(own["time"], starts, own["time"][starts])
        _predictions(panel, axes, times, [np.insert(own[name], starts, np.nan) for name in _PREDICTED], style)
    cutoffs = np.unique(rows["cutoff"][~np.isnan(rows["cutoff"])])
    if 0 < len(cutoffs) <= _MOST_CUTOFFS:
        axes.set_ylim(axes.get_ylim())
        axes.vlines(cutoffs, *axes.get_ylim(), color=GREY, linewidth=0.8, linestyle=":", label="Cutoff")


def _accuracy(panel: Panel, rows: Rows) -> None:
    axes = panel.axes("mean absolute error", "model")
    errors, models = rows["mae"], rows.table["model"].to_pylist()
    best = [place for place in np.argsort(errors)[:_MOST_BARS] if not np.isnan(errors[place])]
    places = np.arange(len(best))
    axes.barh(places, errors[best], height=0.6, color=[PALE if place else BLUE for place in places])
    axes.set_yticks(places, [fitted(models[place], LABEL, 1.8)[0] for place in best])
    axes.invert_yaxis()
    axes.grid(False, axis="y")
    for model in models:
        panel.captions += [f"{model} failed: {e}" for e in rows.having("model", model).distinct("error")]
    if len(models) > _MOST_BARS:
        panel.footnotes.append(f"The best {_MOST_BARS} of {len(models)} models.")


def _actuals(rows: Rows) -> tuple[Array, Array]:
    """One value for each time, which models and folds repeat, and a failed one lacks."""
    times, values = rows["time"], rows["value"]
    order = np.lexsort((np.isnan(values), times))
    known = order[~np.isnan(times[order])]
    times, first = np.unique(times[known], return_index=True)
    return times, values[known[first]]


def _models(panel: Panel, rows: Rows) -> Iterator[tuple[Rows, dict[str, Any]]]:
    """Each model's rows and line style. One that failed goes in the caption."""
    models = panel.names.models
    if not models:
        panel.name_model(rows)
        yield rows, {"color": BLUE, "label": "Forecast"}
    if len(models) > len(MODEL_STYLES):
        panel.footnotes.append(f"The first {len(MODEL_STYLES)} of {len(models)} models.")
    for model, (color, dashes) in zip(models, MODEL_STYLES, strict=False):
        own = rows.having("model", model)
        if own.failure:
            panel.captions.append(f"{model} failed: {own.failure}")
        elif len(own):
            yield own, {"color": color, "linestyle": dashes, "label": model}


def _predictions(panel: Panel, axes: Axes, times: Array, columns: list[Array], style: dict[str, Any]) -> None:
    forecast, lower, upper = columns
    marks.line(axes, times, forecast, linewidth=1.5, **style)
    if not panel.names.models:
        marks.band(axes, times, lower, upper, label="Prediction interval")
    elif len(panel.names.models) <= _MOST_BANDS:
        marks.band(axes, times, lower, upper, style["color"])
        panel.footnotes.append("Shading is each model's prediction interval.")
    else:
        panel.footnotes.append(f"Prediction intervals are drawn for up to {_MOST_BANDS} models.")


FORECAST = Drawing("Forecast", _forecast)
BACKTEST = Drawing("Backtest", _backtest)
ACCURACY = Drawing("Accuracy", _accuracy)
