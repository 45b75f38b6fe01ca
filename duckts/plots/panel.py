"""One series' part of a figure, and the description of what fills it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from duckts.plots.rows import Array, Rows
from duckts.plots.ticks import time_text, whole_numbers

_LONGEST_MODEL = 64
_MOST_NOTES = 3


@dataclass(frozen=True)
class Names:
    """What all of a figure's panels call things."""

    time: str = "time"
    value: str = "value"
    models: Sequence[str] = ()  # empty unless some series has several
    columns: Sequence[str] = ()  # of a scatter matrix


@dataclass
class Panel:
    """A drawing asks for axes and draws on them. The sheet places them afterwards."""

    figure: Figure
    names: Names
    title: str
    captions: list[str] = field(default_factory=list)  # under the title
    footnotes: list[str] = field(default_factory=list)  # under the figure, once each
    failure: str | None = None  # shown in place of axes
    rows: list[list[Axes]] = field(default_factory=list)
    dated: list[Axes] = field(default_factory=list)

    def name_model(self, rows: Rows) -> None:
        """What was fitted; or what was asked for, if that is a long blend or differs from fold to fold."""
        selected = rows.distinct("selected")
        brief = len(selected) == 1 and len(selected[0]) <= _LONGEST_MODEL
        names = selected if brief else rows.distinct("model")
        self.captions += [f"Model: {name}" for name in names if name != "auto"]

    def row(self, count: int) -> list[Axes]:
        """Axes side by side, below those that the panel has."""
        self.rows.append([self.figure.add_axes((0, 0, 1, 1)) for _ in range(count)])
        return self.rows[-1]

    def axes(self, xlabel: str, ylabel: str) -> Axes:
        (axes,) = self.row(1)
        axes.set(xlabel=xlabel, ylabel=ylabel)
        return axes

    def over_time(self, times: Array, *ylabels: str) -> list[Axes]:
        """Axes one above another, which share a time axis."""
        stack = [self.axes("", ylabel) for ylabel in ylabels]
        for axes in stack[:-1]:
            axes.sharex(stack[-1])
            axes.tick_params(labelbottom=False)
            axes.xaxis.offsetText.set_visible(False)
        stack[-1].set_xlabel(self.names.time)
        if times.dtype.kind == "M" and len(times) == 1:
            stack[-1].set_xticks(times, [time_text(times[0])])
        elif times.dtype.kind == "M":
            self.dated.extend(stack)
        else:
            whole_numbers(stack[-1].xaxis)
        return stack


@dataclass(frozen=True)
class Drawing:
    """`draw` takes a panel, the series' rows, and its rows of any further tables."""

    title: str
    draw: Callable[..., None]
    width: float = 5.2  # of a panel, in inches
    height: float = 1.9  # of each row of axes
    right: float = 0.25  # the margin

    def fill(self, panel: Panel, rows: Rows, *others: Rows) -> None:
        panel.failure = rows.failure
        if not panel.failure:
            self.draw(panel, rows, *others)
            panel.captions += rows.distinct("note")[:_MOST_NOTES]
