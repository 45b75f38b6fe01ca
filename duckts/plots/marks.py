"""Lines, bands and points that show gaps as gaps, and stay quick for millions of values."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from duckts.plots.rows import Array
from duckts.plots.style import BLUE, GREY, INK, VERMILION
from duckts.plots.ticks import whole_numbers

_STRETCHES = 2000  # more than a panel has pixels across
_MOST_SHAPES = 2000  # past this, an SVG holds points as an image


def line(axes: Axes, x: Array, y: Array, color: str = INK, **style: Any) -> None:
    """Broken at gaps, with a dot for a value that has no neighbour to join."""
    if np.isnan(y).all():
        return
    kept = _outline(y)
    x, y = x[kept], y[kept]
    absent = np.pad(np.isnan(y), 1, constant_values=True)
    alone = ~absent[1:-1] & absent[:-2] & absent[2:]
    dots: dict[str, Any] = {"marker": "o", "markersize": 3, "markevery": list(alone)} if alone.any() else {}
    axes.plot(x, y, color=color, **(dots | style))


def band(axes: Axes, x: Array, lower: Array, upper: Array, color: str = BLUE, **style: Any) -> None:
    """With a bar for an interval that has no neighbour to join."""
    kept = np.union1d(_outline(lower), _outline(upper))
    x, lower, upper = x[kept], lower[kept], upper[kept]
    absent = np.pad(np.isnan(lower + upper), 1, constant_values=True)
    alone = ~absent[1:-1] & absent[:-2] & absent[2:]
    if not absent.all():
        axes.fill_between(x, lower, upper, color=color, alpha=0.2, linewidth=0, **style)
    if alone.any():
        axes.vlines(x[alone], lower[alone], upper[alone], color=color, alpha=0.2, linewidth=5)


def points(axes: Axes, x: Array, y: Array, color: str = BLUE, **style: Any) -> None:
    many = len(x) > _MOST_SHAPES
    plain: dict[str, Any] = {
        "marker": "o",
        "markersize": 1.5 if many else 3.2,
        "markeredgewidth": 0,
        "alpha": 0.7,
    }
    axes.plot(x, y, linestyle="", color=color, rasterized=many, **(plain | style))


def alarms(axes: Axes, x: Array, y: Array, raised: Array, label: str = "Alarm") -> None:
    """A shape of their own, so that colour is not all that marks them."""
    chosen = raised == 1
    if chosen.any():
        points(axes, x[chosen], y[chosen], VERMILION, marker="D", markersize=4.5, alpha=1, label=label)


def level(axes: Axes, height: float, **style: Any) -> None:
    axes.axhline(height, color=GREY, linewidth=0.7, zorder=1.5, **style)


def spikes(axes: Axes, lags: Array, heights: Array, color: str = BLUE) -> None:
    kept = _outline(heights)
    axes.vlines(lags[kept], 0, heights[kept], color=color, linewidth=min(2.0, max(0.6, 80 / len(lags))))
    level(axes, 0)
    whole_numbers(axes.xaxis)


def histogram(axes: Axes, values: Array) -> None:
    values = values[~np.isnan(values)]
    if len(values):
        low, high = values.min(), values.max()
        if high - low <= 1e-12 * abs(high):
            low, high = low - 0.05 * (abs(low) or 1), high + 0.05 * (abs(high) or 1)
        edges = np.linspace(low, high, int(np.clip(np.sqrt(len(values)), 5, 40)) + 1)
        axes.stairs(np.histogram(values, edges)[0], edges, fill=True, color=BLUE, alpha=0.6)
    whole_numbers(axes.yaxis)


def _outline(y: Array) -> Array:
    """The places that give the same picture as all of them: each short stretch's extremes."""
    if len(y) <= 4 * _STRETCHES:
        return np.arange(len(y))
    size = -(-len(y) // _STRETCHES)
    stretches = np.pad(y, (0, -len(y) % size), constant_values=np.nan).reshape(-1, size)
    starts, absent = np.arange(0, len(y), size), np.isnan(stretches)
    lowest = np.where(absent, np.inf, stretches).argmin(axis=1)
    highest = np.where(absent, -np.inf, stretches).argmax(axis=1)
    return np.unique(np.concatenate([[0, len(y) - 1], starts + lowest, starts + highest]))
