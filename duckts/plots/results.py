"""Telling from its columns which function a result came from, and drawing it."""

from __future__ import annotations

import re
from dataclasses import dataclass

import pyarrow as pa
from matplotlib.figure import Figure

from duckts.engine.sql_text import identifier, type_text
from duckts.functions import declarations
from duckts.functions.declaration import SeriesFunction, TableFunction
from duckts.functions.results import TEXT, TIME, ColumnType
from duckts.plots import KINDS, PlotError
from duckts.plots.drawings import components, correlation, diagnostics, forecasts, monitoring
from duckts.plots.figures import figure_of, residual_checks
from duckts.plots.panel import Drawing, Names
from duckts.plots.request import Request
from duckts.plots.workspace import Workspace, is_number


@dataclass(frozen=True)
class _Result:
    function: str
    drawing: Drawing
    needs: str  # the columns that a SELECT must have kept
    order: str  # the columns that sort a series' rows, and tell them apart
    apart: bool = False  # whether each model gets a panel of its own

    @property
    def columns(self) -> dict[str, ColumnType]:
        declared = declarations()[self.function]
        assert isinstance(declared, SeriesFunction | TableFunction)
        return {**declared.columns, "note": TEXT, "error": TEXT}


_RESULTS = (
    _Result("ts_forecast", forecasts.FORECAST, "forecast", "model time"),
    _Result("ts_backtest", forecasts.BACKTEST, "cutoff value forecast", "model cutoff time"),
    _Result("ts_accuracy", forecasts.ACCURACY, "model mae", "model"),
    _Result("ts_residuals", diagnostics.RESIDUALS, "fitted innovation", "time", apart=True),
    _Result("ts_qq", diagnostics.QQ, "theoretical sample", "theoretical"),
    _Result("ts_acf", correlation.ACF, "lag acf", "lag"),
    _Result("ts_pacf", correlation.PACF, "lag pacf", "lag"),
    _Result("ts_ccf", correlation.CCF, "lag ccf", "lag"),
    _Result("ts_variogram", correlation.VARIOGRAM, "lag variogram", "lag"),
    _Result("ts_periods", correlation.PERIODS, "period strength", "period"),
    _Result("ts_fit_arima", correlation.FITTED_ROOTS, "ar_roots ma_roots", "model", apart=True),
    _Result("ts_arma_acf", correlation.THEORY, "lag acf pacf psi", "lag"),
    _Result("ts_arma_roots", correlation.GIVEN_ROOTS, "part re im", ""),
    _Result("ts_decompose", components.DECOMPOSITION, "value trend seasonal remainder", "time"),
    _Result("ts_smooth", components.SMOOTH, "smooth", "time"),
    _Result("ts_diff", components.DIFFERENCES, "value diff", "time"),
    _Result("ts_boxcox", components.BOX_COX, "value boxcox", "time"),
    _Result("ts_fill_gaps", components.SERIES, "value was_filled", "time"),
    _Result("ts_shewhart", monitoring.LIMITS_CHART, "statistic lower upper alarm", "time"),  # or ts_ewma
    _Result("ts_cusum", monitoring.CUSUM, "value upper_sum lower_sum alarm", "time"),
    _Result("ts_tracking_signal", monitoring.TRACKING_SIGNAL, "cumulative smoothed alarm", "time"),
    _Result("ts_anomalies", monitoring.ANOMALIES, "value anomaly", "time"),
)


def plot_result(space: Workspace, request: Request) -> Figure:
    if request.values:
        raise PlotError(f"value names a source's column, so give a kind too: one of {', '.join(KINDS)}")
    request.allow((), "the picture of a result")
    result, own = _recognise(space.schema.names, request)
    time, keys = _time_and_keys(space.schema, result, own, request)
    noun = "series"
    model = own.get("model") if result.apart else None
    if model and space.scalar(f"SELECT count(DISTINCT {identifier(model)}) > 1 FROM source"):
        keys, noun = [*keys, model], "fits"

    columns = {"time": identifier(time)} if time else {}
    for name, kind in result.columns.items():
        column = identifier(own[name]) if name in own else "NULL"
        columns[name] = column if kind == TIME else f"try_cast({column} AS {type_text(kind)})"
    space.number(keys, columns)
    space.con.execute(f"DELETE FROM data WHERE series > {request.panels}")
    _refuse_repeats(space, result)

    names = Names(space.time_label(time) if time else "", request.label or "value", _models(space, result))
    if result.drawing is diagnostics.RESIDUALS:
        tables = residual_checks(space, "data", {})
    else:
        tables = [space.rows("data", result.order)]
    return figure_of(space, result.drawing, request, names, tables, noun)


def _recognise(names: list[str], request: Request) -> tuple[_Result, dict[str, str]]:
    """The function that accounts for the most columns, and the name that each of its own has here."""
    free = [name for name in names if name != request.time and name not in (request.keys or ())]
    # Where a key has taken a column's name, the later of the two is the function's.
    spelling = {re.sub("^(ts_)+", "", name): name for name in free}
    candidates = [
        (result, {name: spelling[name] for name in result.columns if name in spelling})
        for result in _RESULTS
        if all(name in spelling for name in result.needs.split())
    ]
    if not candidates:
        raise PlotError(
            f"the columns {', '.join(names)} are not a result that has a picture; "
            f"to draw a source, give time, value and a kind: one of {', '.join(KINDS)}"
        )
    return max(candidates, key=lambda candidate: len(candidate[1]))


def _time_and_keys(
    schema: pa.Schema, result: _Result, own: dict[str, str], request: Request
) -> tuple[str | None, list[str]]:
    """Unless they are given, they are the columns before the function's, with time the last of them."""
    leading = schema.names[: min(map(schema.names.index, own.values()))]
    time = None
    if "time" in result.order:
        possible = [name for name in leading if name not in (request.keys or ())]
        dates = [name for name in possible if pa.types.is_temporal(schema.field(name).type)]
        numbers = [name for name in possible if is_number(schema.field(name).type)]
        # After a SELECT of some columns, the order may no longer be the function's.
        untouched = len(own) == len(result.columns) and possible[-1:] == numbers[-1:]
        time = request.time or next(reversed(numbers if untouched else dates or numbers), None)
        if time is None:
            raise PlotError(f"this result of {result.function} has no time before its columns; give time")
    return time, [name for name in (leading if request.keys is None else request.keys) if name != time]


def _refuse_repeats(space: Workspace, result: _Result) -> None:
    """Without a key column, several series would be drawn as one."""
    places = ", ".join(result.order.split())
    repeats = f"SELECT 1 FROM data WHERE error IS NULL GROUP BY series, {places} HAVING count(*) > 1"
    if places and space.scalar(f"SELECT EXISTS ({repeats})"):
        raise PlotError(
            f"a series has several rows for one {result.order.split()[-1]}; keep the result's keys "
            "and its model, and give key where the keys are not the first columns"
        )


def _models(space: Workspace, result: _Result) -> list[str]:
    """All the models, if any series has more than one."""
    if "model" not in result.columns:
        return []
    each = "SELECT count(DISTINCT model) AS models FROM data GROUP BY series"
    several = space.scalar(f"SELECT max(models) > 1 FROM ({each})")
    return space.scalar("SELECT list_sort(list_distinct(list(model))) FROM data") if several else []
