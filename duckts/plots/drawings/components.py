"""A series over time, alone or with what was made from it."""

import numpy as np

from duckts.plots import marks
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import BLUE, PALE


def _series(panel: Panel, rows: Rows) -> None:
    times, values = rows["time"], rows["value"]
    (axes,) = panel.over_time(times, panel.names.value)
    marks.line(axes, times, values)
    filled = (rows["was_filled"] == 1) & ~np.isnan(values)
    if filled.any():
        marks.points(axes, times[filled], values[filled], markersize=4.5, alpha=1, label="Filled")


def _smooth(panel: Panel, rows: Rows) -> None:
    (axes,) = panel.over_time(rows["time"], panel.names.value)
    marks.line(axes, rows["time"], rows["value"], PALE, label="Value")
    marks.line(axes, rows["time"], rows["smooth"], BLUE, linewidth=1.6, label="Smooth")


def _transform(title: str, column: str, label: str) -> Drawing:
    def draw(panel: Panel, rows: Rows) -> None:
        before, after = panel.over_time(rows["time"], panel.names.value, label)
        marks.line(before, rows["time"], rows["value"])
        marks.line(after, rows["time"], rows[column], BLUE)
        panel.captions += [f"Power {power:.3g}" for power in rows.distinct("power")]

    return Drawing(title, draw, height=1.2)


def _decomposition(panel: Panel, rows: Rows) -> None:
    times, values, trend, remainder = rows["time"], rows["value"], rows["trend"], rows["remainder"]
    seasons = {f"seasonal {place + 1}": season for place, season in enumerate(rows.items("seasonals"))}
    if len(seasons) > 1:
        panel.footnotes.append("Seasons are numbered from the shortest period.")
    else:
        seasons = {"seasonal": rows["seasonal"]} if len(rows.distinct("seasonal")) > 1 else {}
    parts = {"trend": trend, **seasons, "remainder": remainder}
    top, *lower = panel.over_time(times, panel.names.value, *parts)
    marks.line(top, times, values, linewidth=0.9, label="Value")
    if seasons:
        marks.line(top, times, rows["adjusted"], BLUE, linewidth=1.3, label="Seasonally adjusted")
    for axes, part in zip(lower, parts.values(), strict=True):
        marks.line(axes, times, part, linewidth=0.9)
    with np.errstate(over="ignore"):
        as_sum = np.nansum(np.abs(trend + rows["seasonal"] + remainder - values))
        multiplies = np.nansum(np.abs(trend * rows["seasonal"] * remainder - values)) < as_sum
    for axes in lower[1:]:
        marks.level(axes, int(multiplies))
    panel.captions.append(f"value = {(' × ' if multiplies else ' + ').join(parts)}")


SERIES = Drawing("Series", _series)
SMOOTH = Drawing("Smoothed series", _smooth)
DIFFERENCES = _transform("Differences", "diff", "difference")
BOX_COX = _transform("Box-Cox transform", "boxcox", "transformed")
DECOMPOSITION = Drawing("Decomposition", _decomposition, height=0.9)
