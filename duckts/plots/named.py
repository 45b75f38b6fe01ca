"""Plots by name, from a source of series."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from duckts.engine.sql_text import identifier, sql_file
from duckts.plots import PlotError
from duckts.plots.drawings import components, diagnostics, scatter, seasons
from duckts.plots.figures import Tables, figure_of, residual_checks
from duckts.plots.panel import Drawing, Names
from duckts.plots.request import Request
from duckts.plots.workspace import TIME_OPTIONS, Workspace, is_number

_LAGS, _MOST_LAGS = 12, 24
_MOST_COLUMNS = 8


def plot_named(space: Workspace, kind: str, request: Request) -> Figure:
    if kind == "scatter":
        return _scatter(space, request)
    prepare, own_options = _OF_ONE_VALUE[kind]
    request.allow((*TIME_OPTIONS, *own_options), f"the {kind} plot")
    if request.time is None or len(request.values) != 1:
        raise PlotError(f"the {kind} plot needs time and value, each the name of one column")
    regressors = space.find("regressors", request.options.get("regressors", ()))
    columns = {"time": identifier(request.time), "value": _numbers(space, request.values)[0]}
    inputs = dict(zip(map(_input_name, regressors), _numbers(space, regressors), strict=True))
    space.number(request.keys or [], columns | inputs)
    options = dict(request.options) | ({"regressors": list(inputs)} if inputs else {})
    drawing, tables = prepare(space, options, request.panels)
    names = Names(space.time_label(request.time), request.label or request.values[0])
    return figure_of(space, drawing, request, names, tables)


def _input_name(name: str) -> str:
    """A regressor keeps its name, for messages and frozen fits, unless the workspace uses it."""
    return f"{name}_" if name.lower() in ("series", "time", "value") else name


def _numbers(space: Workspace, names: list[str]) -> list[str]:
    for name in names:
        if not is_number(kind := space.schema.field(name).type):
            raise PlotError(f"the column {name!r} must hold numbers, but its type is {kind}")
    return [f"{identifier(name)}::DOUBLE" for name in names]


def _series(space: Workspace, options: dict[str, Any], most: int) -> tuple[Drawing, Tables]:
    return components.SERIES, [space.rows(space.call("grid", "ts_fill_gaps", options, most=most))]


def _folded(drawing: Drawing) -> Callable[..., tuple[Drawing, Tables]]:
    def prepare(space: Workspace, options: dict[str, Any], most: int) -> tuple[Drawing, Tables]:
        space.call("grid", "ts_fill_gaps", options, most=most)
        space.call("summary", "ts_summary", options, most=most)
        space.con.execute(sql_file("plots/season").format(moment=space.moment("grid")))
        return drawing, [space.rows("folded")]

    return prepare


def _lag(space: Workspace, options: dict[str, Any], most: int) -> tuple[Drawing, Tables]:
    wanted = options.pop("lags", _LAGS)
    lags = range(1, wanted + 1) if isinstance(wanted, int) else wanted
    if not (
        isinstance(lags, range | list | tuple)
        and 1 <= len(lags) <= _MOST_LAGS
        and all(isinstance(lag, int) and lag > 0 for lag in lags)
    ):
        raise PlotError(f"lags must be a count from 1 to {_MOST_LAGS}, or a list of that many lags")
    grid = space.call("grid", "ts_fill_gaps", options, most=most)
    acf = space.call("acf", "ts_acf", options | {"lags": max(lags)}, most=most)
    return scatter.lag_plot(list(lags)), [space.rows(grid), space.rows(acf, "lag")]


def _residuals(space: Workspace, options: dict[str, Any], most: int) -> tuple[Drawing, Tables]:
    if not isinstance(options.get("model", ""), str):
        raise PlotError("model must be one model; for several, draw the result of ts_residuals")
    residuals = space.call("residuals", "ts_residuals", options, most=most)
    return diagnostics.RESIDUALS, residual_checks(space, residuals, options)


def _scatter(space: Workspace, request: Request) -> Figure:
    request.allow((), "the scatter plot")
    size = len(request.values)
    if not 2 <= size <= _MOST_COLUMNS:
        raise PlotError(f"the scatter plot needs value to be a list of 2 to {_MOST_COLUMNS} columns")
    finite = [f"CASE WHEN isfinite({number}) THEN {number} END" for number in _numbers(space, request.values)]
    space.number(request.keys or [], {f"value{place}": number for place, number in enumerate(finite)})
    pairs = [f"corr(value{a}, value{b}) AS r{a}_{b}" for a, b in itertools.combinations(range(size), 2)]
    space.con.execute(
        f"DELETE FROM data WHERE series > {request.panels};"
        f"CREATE TEMP TABLE pairs AS SELECT series, {', '.join(pairs)} FROM data GROUP BY series"
    )
    tables = [space.rows("data", ""), space.rows("pairs", "")]
    return figure_of(space, scatter.scatter_matrix(size), request, Names(columns=request.values), tables)


# Each kind's preparation, and its options beyond those of time.
_OF_ONE_VALUE: dict[str, tuple[Callable[..., tuple[Drawing, Tables]], tuple[str, ...]]] = {
    "series": (_series, ()),
    "season": (_folded(seasons.SEASON), ()),
    "subseries": (_folded(seasons.SUBSERIES), ()),
    "lag": (_lag, ("lags",)),
    "residuals": (_residuals, ("model", "regressors", "regressor_fill")),
}
