"""Queries that between them reach every kernel."""

import json

from duckdb import DuckDBPyConnection

from duckts.engine.catalog import check_options
from duckts.engine.sql_text import Literal, literal
from duckts.functions import declarations
from duckts.functions.declaration import Declaration, SeriesFunction
from duckts.functions.options import Choice, Flag
from duckts.models.registry import FAMILIES
from duckts.sample_data import sample

Options = dict[str, Literal]

_WITH_REGRESSORS = ("auto", "arima", "tslm(trend + season)", "tslm(trend + fourier(2), errors = arima)")
_VARIANTS = ("arima(0,1,1)(0,1,1)", "ets(M,Ad,M)", "holt_winters(multiplicative)")
_TIME_OPTIONS: list[Options] = [
    {"every": "1 month", "fill": 0, "until": "2019-06-01"},
    {"every": "1 year", "aggregate": "sum"},
]
# These sizes have kernels of their own.
_OTHER_SIZES: list[tuple[str, Options]] = [
    ("ts_decompose", {"period": 1}),
    ("ts_smooth", {"method": "median", "span": 201}),
    ("ts_forecast", {"model": "ets", "period": 168}),
]
_SOURCES = ("whole", "gappy", "short", "hourly", "sparse")
_MODEL_FUNCTIONS = ("ts_forecast", "ts_fit", "ts_residuals")


def create_tables(con: DuckDBPyConnection) -> None:
    con.from_arrow(sample()).to_table("sales")
    con.execute(
        """
        CREATE TABLE whole AS SELECT month AS t, revenue AS y, sin(year(month) * month(month)) AS x
            FROM sales WHERE item = 'books';
        CREATE TABLE gappy AS FROM whole WHERE t NOT IN ('2012-03-01', '2015-07-01') ORDER BY y;
        CREATE TABLE short AS FROM whole WHERE t < '2008-07-01';
        CREATE TABLE hourly AS SELECT TIMESTAMP '2020-01-01' + to_hours(i) AS t,
            20 + sin(i * pi() / 12) + sin(i * pi() / 84) + sin(i * i) AS y, cos(i * i) AS x
            FROM range(840) r(i);
        CREATE TABLE sparse AS SELECT DATE '2020-01-01' + i::INTEGER AS t,
            greatest(0, round(9 * sin(i * i) - 6)) AS y, cos(i * i) AS x FROM range(800) r(i);
        """
    )


def warming_queries() -> dict[str, list[str]]:
    """By what they warm."""
    queries = {name: _function_queries(function) for name, function in declarations().items()}
    queries["time options"] = [_query("ts_summary", "gappy", options) for options in _TIME_OPTIONS]
    queries["other sizes"] = [_query(function, "hourly", options) for function, options in _OTHER_SIZES]
    names = [name for family in FAMILIES.values() for name in family]
    for model in [*map(_plainest_model, names), *_VARIANTS]:
        queries[model] = _model_queries(model)
    for model in _WITH_REGRESSORS:
        queries[f"{model} with regressors"] = _model_queries(model, regressors="x", regressor_fill=0)
    return queries


def _function_queries(function: Declaration) -> list[str]:
    """Its example, each method on each kind of series, and each word and flag under each method."""
    if not isinstance(function, SeriesFunction) or any(option.required for option in function.options):
        return [function.example]
    settings: list[Options] = []
    for option in function.options:
        if isinstance(option.kind, Choice):
            settings += [{option.name: word} for word in option.kind.words]
        elif isinstance(option.kind, Flag):
            settings += [{option.name: True}, {option.name: False}]
    methods = [{}, *(setting for setting in settings if "method" in setting)]
    calls = [(source, method) for source in _SOURCES for method in methods]
    calls += [("gappy", setting | method) for setting in settings for method in methods]
    queries = [
        _query(function.name, source, options)
        for source, options in calls
        if check_options(function.name, json.dumps(options)) is None
    ]
    return [function.example, *dict.fromkeys(queries)]


def _plainest_model(name: str) -> str:
    forms = [name + arguments for arguments in ("", "(arima)", "(naive, drift)", "(trend)")]
    return next(form for form in forms if check_options("ts_fit", json.dumps({"model": form})) is None)


def _model_queries(model: str, **options: Literal) -> list[str]:
    return [
        _query(function, source, {"model": model, **options})
        for function in _MODEL_FUNCTIONS
        for source in _SOURCES
    ]


def _query(function: str, source: str, options: Options) -> str:
    named = "".join(f", {name} := {literal(value)}" for name, value in options.items())
    return f"FROM {function}('{source}', 't', 'y'{named})"
