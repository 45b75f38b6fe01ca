"""The steps that results, plots by name and the report share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure

from duckts.plots.panel import Drawing, Names
from duckts.plots.request import Request
from duckts.plots.rows import Rows
from duckts.plots.sheet import compose
from duckts.plots.workspace import Workspace

Tables = Sequence[Mapping[int, Rows]]


def figure_of(
    space: Workspace, drawing: Drawing, request: Request, names: Names, tables: Tables, noun: str = "series"
) -> Figure:
    """The first series' panels, with a word on those left out."""
    heading = drawing.title if names.value == Names.value else f"{drawing.title}: {names.value}"
    heading = heading if request.title is None else request.title
    if space.count > request.panels:
        heading += f" (the first {request.panels} of {space.count:,} {noun})"
    return compose(drawing, heading, names, space.titles(request.panels), tables)


def residual_checks(space: Workspace, residuals: str, options: Mapping[str, Any]) -> Tables:
    """A table of `ts_residuals`, then its innovations' ACF, quantiles and Ljung-Box test."""
    shared = {name: options[name] for name in ("every", "period") if name in options}
    checks = ("acf", "ts_acf", "lag"), ("qq", "ts_qq", "theoretical"), ("ljung_box", "ts_ljung_box", "")
    return [
        space.rows(residuals),
        *(
            space.rows(space.call(table, function, shared, residuals, "innovation"), order)
            for table, function, order in checks
        ),
    ]
