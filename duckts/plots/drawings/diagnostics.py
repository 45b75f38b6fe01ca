"""Quantile plots, and the checks of a model's residuals."""

import numpy as np
from matplotlib.axes import Axes

from duckts.plots import marks
from duckts.plots.drawings.correlation import correlogram
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import GREY, LABEL


def p_value_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"


def _quantiles(axes: Axes, rows: Rows) -> None:
    marks.line(axes, rows["theoretical"], rows["line"], GREY, linestyle="--", label="Normal distribution")
    marks.points(axes, rows["theoretical"], rows["sample"])


def _qq(panel: Panel, rows: Rows) -> None:
    _quantiles(panel.axes("normal quantile", panel.names.value), rows)


def _residuals(panel: Panel, rows: Rows, acf: Rows, qq: Rows, test: Rows) -> None:
    times, innovations = rows["time"], rows["innovation"]
    panel.name_model(rows)
    if np.isnan(innovations).all():
        panel.failure = "the series is too short to leave a residual"
        return
    panel.captions += [f"Ljung-Box test: {p_value_text(p)}" for p in test.distinct("p_value")]
    (by_time,) = panel.over_time(times, "innovation")
    marks.level(by_time, 0)
    marks.line(by_time, times, innovations, linewidth=0.9)

    by_lag, counts, quantiles, by_fitted = panel.row(4)
    by_lag.set(xlabel="lag", ylabel="autocorrelation")
    counts.set(xlabel="innovation", ylabel="count")
    quantiles.set(xlabel="normal quantile", ylabel="innovation")
    by_fitted.set(xlabel="fitted value", ylabel="innovation")
    if acf.failure:
        _leave_empty(panel, by_lag, acf.failure)
    else:
        correlogram(by_lag, acf, "acf")
    marks.histogram(counts, innovations)
    if qq.failure:
        _leave_empty(panel, quantiles, qq.failure)
    else:
        _quantiles(quantiles, qq)
    marks.level(by_fitted, 0)
    marks.points(by_fitted, rows["fitted"], innovations)


def _leave_empty(panel: Panel, axes: Axes, reason: str) -> None:
    axes.set(xticks=[], yticks=[])
    axes.text(0.5, 0.5, "not drawn", transform=axes.transAxes, ha="center", size=LABEL, color=GREY)
    panel.captions.append(reason)


QQ = Drawing("Normal quantile plot", _qq, width=3.5, height=2.2)
RESIDUALS = Drawing("Residual checks", _residuals, width=10.4, height=1.4)
