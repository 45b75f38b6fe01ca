"""Tick labels that are short, complete in themselves and clear of each other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from duckts.plots.style import SMALL
from duckts.plots.text import width_of

_STEPS = [1, 2, 5, 10]
# For ticks a year, month, day, hour, minute and second apart. A day never stands without its month.
_DATE_FORMATS: dict[str, Any] = {
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S.%f"],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
    "offset_formats": ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%d %b %Y %H:%M"],
}
_INCHES_PER_DATE = 0.58
_DRAWABLE_DATES = dates.date2num(np.array(["0001-01-01", "9999-12-31"], "datetime64[D]"))


def number_texts(values: Sequence[float]) -> list[str]:
    """Evenly spaced numbers, with the digits that tell them apart: 1,500 or 2.5M or 3e-09."""
    largest = max(map(abs, values), default=0) or 1
    step = abs(values[1] - values[0]) if len(values) > 1 else largest
    last_digit = math.floor(math.log10(step or largest) + 1e-6)
    if not 1e-4 <= largest < 1e15:
        digits = math.floor(math.log10(largest) + 1e-6) - last_digit + 1
        texts = [f"{value:.{digits}g}" for value in values]
    else:
        units = (12, "T"), (9, "B"), (6, "M")
        power, unit = next(((p, u) for p, u in units if largest >= 10**p and last_digit >= p - 2), (0, ""))
        texts = [f"{value / 10**power:,.{max(0, power - last_digit)}f}{unit}" for value in values]
    return [
        "0" if abs(value) < step * 1e-6 else text.replace("-", "−")
        for value, text in zip(values, texts, strict=True)
    ]


def time_text(time: Any) -> str:
    """A date, with its time of day if it has one; or a counter."""
    if not isinstance(time, np.datetime64):
        return f"{time:.0f}"
    return str(np.datetime_as_string(time, "auto")).replace("T", " ")


class _Numbers(ticker.Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return f"{x:,.6g}"

    def format_ticks(self, values: list[float]) -> list[str]:
        return number_texts(values)


class _Dates(dates.AutoDateLocator):
    def __call__(self) -> Any:
        """Without the 29th or 31st that would crowd the first of the next month."""
        ticks = np.asarray(super().__call__())
        gaps = np.diff(ticks)
        return ticks[np.append(gaps > 0.8 * np.median(gaps), True)] if len(gaps) > 1 else ticks


def whole_numbers(axis: Axis) -> None:
    """For lags, years and counters, which take neither fractions nor commas."""
    axis.set_major_locator(ticker.MaxNLocator(6, steps=_STEPS, integer=True, min_n_ticks=1))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:.0f}"))


def set_vertical_ticks(axes: Axes, height: float) -> float:
    """Returns the width of the labels, in inches like `height`."""
    _set_number_ticks(axes.yaxis, max(4, min(7, round(height / 0.3))))
    return _widest(axes.yaxis)


def set_horizontal_ticks(axes: Axes, width: float, overhang: float, dated: bool) -> None:
    """`overhang` is how far a label may reach past either end."""
    if dated:
        locator = _Dates(minticks=2, maxticks=max(5, int(width / _INCHES_PER_DATE)))
        locator.intervald[dates.YEARLY] = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000]
        axes.set_xlim(*np.clip(axes.get_xlim(), *_DRAWABLE_DATES))
        axes.xaxis.set_major_locator(locator)
        axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator, **_DATE_FORMATS))
        return
    _set_number_ticks(axes.xaxis, 6)
    spacing = axes.xaxis.get_major_locator()
    if isinstance(spacing, ticker.MaxNLocator):
        spacing.set_params(nbins=max(2, min(8, int(width / (_widest(axes.xaxis) + 0.15)))))
        _drop_crowded(axes.xaxis, width, overhang)


def _drop_crowded(axis: Axis, width: float, overhang: float) -> None:
    """Where even the fewest ticks have labels that would meet, or reach the next axes."""
    low, high = axis.get_view_interval()
    ticks = list(axis.get_majorticklocs())
    labels = axis.get_major_formatter().format_ticks(ticks)
    inside = [(tick, label) for tick, label in zip(ticks, labels, strict=True) if low <= tick <= high]
    kept, free = {}, -overhang
    for tick, label in inside:
        middle, half = (tick - low) / (high - low) * width, width_of(label, SMALL) / 2
        if middle - half >= free and middle + half <= width + overhang:
            kept[tick], free = label, middle + half + 0.03
    if len(kept) < len(inside):
        axis.set_ticks(list(kept), list(kept.values()))


def _set_number_ticks(axis: Axis, most: int) -> None:
    """Unless the drawing has set its own."""
    if isinstance(axis.get_major_locator(), ticker.AutoLocator):
        axis.set_major_locator(ticker.MaxNLocator(most, steps=_STEPS))
        axis.set_major_formatter(_Numbers())


def _widest(axis: Axis) -> float:
    labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
    return max((width_of(label, SMALL) for label in labels), default=0)
