"""Laying panels out as a figure.

Everything is placed in inches from the top left, by the room that its text needs. That is several
times quicker than matplotlib's layout engines, and long names cannot squeeze the axes.
"""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from duckts.plots.panel import Drawing, Names, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import GREY, HEADING, INK, LABEL, SETTINGS, SMALL, TITLE, font_families
from duckts.plots.text import fitted, width_of
from duckts.plots.ticks import set_horizontal_ticks, set_vertical_ticks

_EDGE = 0.15
_WIDEST, _NARROWEST = 11.0, 7.5
_Y_LABEL, _X_TICKS, _X_LABELS, _BETWEEN = 0.34, 0.27, 0.56, 0.14
_LEADING = 1.35 / 72  # inches of line for each point of type
_BOLD = 1.15  # how much wider than plain type


class Picture(Figure):
    """A figure that a notebook shows without pyplot."""

    def _repr_png_(self) -> bytes:
        return render(self, "png")


def render(figure: Figure, kind: str) -> bytes:
    """As 'png' or 'svg'. An SVG keeps text as text, so a glyph that our fonts lack is no loss."""
    file = io.BytesIO()
    svg: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "duckts"}
    with matplotlib.rc_context(svg), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=kind, dpi=130, metadata={"Date": None} if kind == "svg" else None)
    return file.getvalue()


def compose(
    drawing: Drawing,
    heading: str,
    names: Names,
    titles: Mapping[int, str],
    tables: Sequence[Mapping[int, Rows]],
) -> Figure:
    """A panel for each series in `titles`, drawn from its rows in `tables`."""
    with matplotlib.rc_context(SETTINGS | {"font.family": font_families()}):
        figure = Picture()
        panels = [Panel(figure, names, title) for title in titles.values()]
        for series, panel in zip(titles, panels, strict=True):
            drawing.fill(panel, *(table[series] for table in tables))
        across = max(1, min(len(panels), int(_WIDEST / drawing.width)))
        sheet = _Sheet(figure, drawing, across)
        sheet.write(heading, HEADING, bold=True)
        sheet.add_legend()
        for start in range(0, len(panels), across):
            sheet.add_panels(panels[start : start + across])
        for footnote in dict.fromkeys(note for panel in panels for note in panel.footnotes):
            sheet.write(footnote, SMALL, color=GREY)
        sheet.finish()
    return figure


class _Sheet:
    """Fills a figure from the top, and learns its height at the end."""

    def __init__(self, figure: Figure, drawing: Drawing, across: int) -> None:
        self.figure, self.drawing = figure, drawing
        self.width = max(min(_NARROWEST, 1.45 * drawing.width), across * drawing.width)
        self.panel_width = (self.width - _EDGE) / across
        self.row_height = drawing.height * (1.3 if across == 1 and drawing.width < _NARROWEST else 1)
        # One margin for all, so that the panels' axes line up.
        self.margin = _Y_LABEL + max(
            (set_vertical_ticks(axes, self.row_height) for axes in figure.axes), default=0
        )
        self.top = _EDGE
        self.boxes: dict[Axes, tuple[float, float, float]] = {}  # left, top, width
        self.writings: list[tuple[Any, float, float]] = []  # text or legend, left, top

    def write(self, text: str, size: float, **style: Any) -> None:
        self.top += self._text(text, size, _EDGE, self.top, self.width - 2 * _EDGE, 3, **style)

    def add_legend(self) -> None:
        entries: dict[str, Any] = {}
        for axes in self.figure.axes:
            handles, labels = axes.get_legend_handles_labels()
            entries |= dict(zip(labels, handles, strict=True))
        if entries:
            labels = [fitted(label, LABEL, 3)[0] for label in entries]
            widths = [width_of(label, LABEL) + 0.55 for label in labels]
            room = self.width - 2 * _EDGE
            columns = len(labels) if sum(widths) <= room else int(room / max(widths))
            style: dict[str, Any] = {
                "loc": "upper left",
                "ncols": columns,
                "borderaxespad": 0,
                "borderpad": 0,
            }
            legend = self.figure.legend(entries.values(), labels, **style)
            self.writings.append((legend, _EDGE, self.top + 0.04))
            self.top += 0.06 + 0.2 * math.ceil(len(labels) / columns)

    def add_panels(self, panels: Sequence[Panel]) -> None:
        """Side by side, with their axes level."""
        lefts = [_EDGE + place * self.panel_width for place in range(len(panels))]
        self.top += 0.1
        headers = list(map(self._add_header, panels, lefts))
        end = self.top + max(headers) + 0.1
        drawn = [place for place, panel in enumerate(panels) if not panel.failure]
        if drawn:
            self.top += max(headers[place] for place in drawn) + 0.08
            self.top += max(self._add_axes(panels[place], lefts[place]) for place in drawn)
        self.top = max(self.top, end)

    def finish(self) -> None:
        width, height = self.width, self.top + _EDGE / 2
        self.figure.set_size_inches(width, height)
        for axes, (left, top, across) in self.boxes.items():
            bottom = 1 - (top + self.row_height) / height
            axes.set_position((left / width, bottom, across / width, self.row_height / height))
        for writing, left, top in self.writings:
            move = getattr(writing, "set_bbox_to_anchor", None) or writing.set_position
            move((left / width, 1 - top / height))

    def _add_header(self, panel: Panel, left: float) -> float:
        room = self.panel_width - 0.2
        height = self._text(panel.title, TITLE, left, self.top, room, 3, bold=True)
        for caption in dict.fromkeys(panel.captions):
            height += self._text(caption, SMALL, left, self.top + height, room, 2, color=GREY)
        if panel.failure:
            height += self._text(f"Not drawn: {panel.failure}", LABEL, left, self.top + height, room, 6)
        return height

    def _add_axes(self, panel: Panel, left: float) -> float:
        margin, height = self.margin, 0.0
        for row in panel.rows:
            inner = margin if any(axes.get_ylabel() for axes in row[1:]) else 0
            inner += _BETWEEN
            width = (self.panel_width - margin - self.drawing.right + inner) / len(row) - inner
            overhang = min(0.25, inner / 2 if len(row) > 1 else self.drawing.right)
            for place, axes in enumerate(row):
                self.boxes[axes] = left + margin + place * (width + inner), self.top + height, width
                set_horizontal_ticks(axes, width, overhang, axes in panel.dated)
                self._fit_labels(axes, width)
            height += self.row_height + (_X_LABELS if row[0].get_xlabel() else _BETWEEN)
        return height

    def _fit_labels(self, axes: Axes, width: float) -> None:
        axes.set_xlabel("".join(fitted(axes.get_xlabel(), LABEL, min(width + 0.1, 2.6))))
        axes.set_ylabel("".join(fitted(axes.get_ylabel(), LABEL, self.row_height + 0.1)))
        if axes.get_aspect() == "auto":  # in line with the labels above and below
            axes.yaxis.set_label_coords(-(self.margin - 0.16) / width, 0.5)
            axes.xaxis.set_label_coords(0.5, -_X_TICKS / self.row_height)  # saves measuring the ticks

    def _text(
        self, text: str, size: float, left: float, top: float, room: float, most: int,
        bold: bool = False, color: str = INK,
    ) -> float:  # fmt: skip
        """Returns the height taken."""
        lines = fitted(text, size * (_BOLD if bold else 1), room, most)
        if lines:
            weight = "bold" if bold else "normal"
            made = self.figure.text(0, 0, "\n".join(lines), size=size, weight=weight, color=color, va="top")
            self.writings.append((made, left, top))
        return len(lines) * size * _LEADING
