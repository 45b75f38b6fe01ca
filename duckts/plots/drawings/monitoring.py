"""Control charts and anomalies, with their alarms marked."""

import numpy as np

from duckts.plots import marks
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import BLUE, GREY, PALE


def _count(panel: Panel, rows: Rows, column: str, one: str, several: str) -> None:
    count = int(np.nansum(rows[column]))
    panel.captions.append(f"{count:,} {one if count == 1 else several}" if count else f"No {several}")


def _limits_chart(panel: Panel, rows: Rows) -> None:
    """Shewhart's chart and the EWMA have the same columns; in Shewhart's the statistic is the value."""
    times, values, statistic = rows["time"], rows["value"], rows["statistic"]
    (axes,) = panel.over_time(times, panel.names.value)
    averaged = not np.array_equal(values, statistic, equal_nan=True) and not np.isnan(values).all()
    if averaged:
        marks.line(axes, times, values, PALE, label="Value")
    marks.line(axes, times, statistic, label="Weighted average" if averaged else "Value")
    marks.line(axes, times, rows["target"], BLUE, linestyle="--", linewidth=0.9, label="Target")
    marks.band(axes, times, rows["lower"], rows["upper"], label="Control limits")
    marks.alarms(axes, times, statistic, rows["alarm"])
    _count(panel, rows, "alarm", "alarm", "alarms")


def _cusum(panel: Panel, rows: Rows) -> None:
    times, upper, lower = rows["time"], rows["upper_sum"], rows["lower_sum"]
    values, sums = panel.over_time(times, panel.names.value, "sum, in sigmas")
    marks.line(values, times, rows["value"], label="Value")
    marks.line(values, times, rows["target"], BLUE, linestyle="--", linewidth=0.9, label="Target")
    marks.line(sums, times, upper, BLUE, label="Upper sum")
    marks.line(sums, times, lower, GREY, label="Lower sum")
    marks.alarms(sums, times, np.where(upper >= -lower, upper, lower), rows["alarm"])
    _count(panel, rows, "alarm", "alarm", "alarms")


def _tracking_signal(panel: Panel, rows: Rows) -> None:
    times, signals = rows["time"], ("cumulative", "smoothed")
    for axes, signal in zip(panel.over_time(times, *signals), signals, strict=True):
        marks.level(axes, 0)
        marks.line(axes, times, rows[signal])
        marks.alarms(axes, times, rows[signal], rows["alarm"])
    _count(panel, rows, "alarm", "alarm", "alarms")


def _anomalies(panel: Panel, rows: Rows) -> None:
    times = rows["time"]
    (axes,) = panel.over_time(times, panel.names.value)
    marks.line(axes, times, rows["value"], linewidth=0.9, label="Value")
    marks.band(axes, times, rows["lower"], rows["upper"], label="Expected range")
    marks.alarms(axes, times, rows["value"], rows["anomaly"], "Anomaly")
    _count(panel, rows, "anomaly", "anomaly", "anomalies")


LIMITS_CHART = Drawing("Control chart", _limits_chart)
CUSUM = Drawing("CUSUM chart", _cusum, height=1.3)
TRACKING_SIGNAL = Drawing("Tracking signal", _tracking_signal, height=1.2)
ANOMALIES = Drawing("Anomalies", _anomalies)
