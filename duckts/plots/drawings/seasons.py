"""A series folded at its season. sql/plots/season.sql gives each value its cycle and its place in it."""

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize

from duckts.plots import marks
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import GREY, VERMILION
from duckts.plots.ticks import whole_numbers

_PLACE_NAMES = {
    "month": ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    "quarter": ["Q1", "Q2", "Q3", "Q4"],
    "day of the week": ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"],
}
_MOST_DOTTED = 60  # places in a season


def _colours(count: int) -> ListedColormap:
    """Viridis, darkest last, and without the pale yellow that white paper hides."""
    return ListedColormap(colormaps["viridis"](np.linspace(0, 0.92, min(count, 256))[::-1]))


def _season_axes(panel: Panel, rows: Rows) -> Axes:
    (unit,) = rows.distinct("unit")
    axes = panel.axes(unit, panel.names.value)
    if names := _PLACE_NAMES.get(unit):
        names = names[: int(rows["place"].max())] if unit == "day of the week" else names
        axes.set_xticks(np.arange(len(names)) + 1, names)
        axes.set_xlim(0.5, max(len(names), rows["place"].max()) + 0.5)
    elif unit == "hour of the day":
        axes.set_xticks(range(0, 24, 3), [f"{hour:02}:00" for hour in range(0, 24, 3)])
    else:
        whole_numbers(axes.xaxis)
    return axes


def _season(panel: Panel, rows: Rows) -> None:
    axes, cycles = _season_axes(panel, rows), list(rows.runs("cycle"))
    shades = ScalarMappable(Normalize(-0.5, len(cycles) - 0.5), _colours(len(cycles)))
    lines = [np.column_stack([cycle["place"], cycle["value"]]) for cycle in cycles]
    colours = shades.to_rgba(np.arange(len(cycles)))
    many = len(rows) > 5000
    axes.add_collection(
        LineCollection(lines, colors=colours, linewidths=0.6 if many else 1.1, rasterized=many)
    )
    if not many:  # dots, for a value between two gaps
        size = 7 if max(map(len, cycles)) <= _MOST_DOTTED else 1.5
        each = np.repeat(colours, list(map(len, cycles)), axis=0)
        axes.scatter(rows["place"], rows["value"], s=size, c=each, linewidths=0)
    axes.autoscale_view()

    scale = panel.figure.colorbar(shades, cax=axes.inset_axes((1.02, 0, 0.025, 1)))
    named = np.arange(len(cycles) - 1, -1, -(1 + (len(cycles) - 1) // 6))
    scale.set_ticks(list(named), labels=[cycles[place].distinct("cycle_name")[0] for place in named])
    scale.outline.set_visible(False)


def _subseries(panel: Panel, rows: Rows) -> None:
    axes = _season_axes(panel, rows)
    rows = Rows(rows.table.sort_by([("place", "ascending"), ("cycle", "ascending")]))
    places, cycles = rows["place"], rows["cycle"]
    distinct, starts = np.unique(places, return_index=True)
    width = 0.8 * (np.diff(distinct).min() if len(distinct) > 1 else 1)
    across = places + width * (cycles - (cycles.min() + cycles.max()) / 2) / (np.ptp(cycles) or 1)
    parted = [np.insert(column, starts[1:], np.nan) for column in (across, rows["value"])]
    marks.line(axes, parted[0], parted[1], GREY, linewidth=0.8, label="Each cycle's value, earliest first")
    means = rows["mean"][starts]
    axes.hlines(
        means, distinct - width / 2, distinct + width / 2, VERMILION, linewidth=2, zorder=3, label="Mean"
    )
    axes.grid(False, axis="x")


SEASON = Drawing("Seasons", _season, width=5.5, right=1.15)
SUBSERIES = Drawing("Seasonal subseries", _subseries)
