"""Queries that between them reach every kernel."""

from duckdb import DuckDBPyConnection

from duckts.engine.sql_text import literal
from duckts.functions import declarations
from duckts.functions.declaration import Declaration, SeriesFunction
from duckts.functions.options import Choice, Flag
from duckts.models.registry import FAMILIES
from duckts.sample_data import sample

_WRAPPERS = ("stl", "log", "log1p", "boxcox", "nonnegative")
_WITH_REGRESSORS = ("auto", "arima", "tslm(trend + season)", "tslm(trend + fourier(2), errors = arima)")
_VARIANTS = ("average(naive, drift)", "arima(0,1,1)(0,1,1)", "ets(M,Ad,M)", "holt_winters(multiplicative)")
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
    names = [name for family in FAMILIES.values() for name in family if name not in ("average", "tslm")]
    models = [f"{name}(naive)" if name in _WRAPPERS else name for name in names]
    for model in [*models, *_VARIANTS]:
        queries[model] = _model_queries(model, "")
    for model in _WITH_REGRESSORS:
        queries[f"{model} with regressors"] = _model_queries(
            model, ", regressors := 'x', regressor_fill := 0"
        )
    return queries


def _function_queries(function: Declaration) -> list[str]:
    """Its example, then each kind of series under each word and flag of its options."""
    if not isinstance(function, SeriesFunction) or any(option.required for option in function.options):
        return [function.example]
    settings = [""]
    for option in function.options:
        if isinstance(option.kind, Choice):
            settings += [f", {option.name} := {literal(word)}" for word in option.kind.words]
        elif isinstance(option.kind, Flag):
            settings.append(f", {option.name} := {not option.default}")
    calls = [
        f"FROM {function.name}('{source}', 't', 'y'{setting})" for source in _SOURCES for setting in settings
    ]
    return [function.example, *calls]


def _model_queries(model: str, options: str) -> list[str]:
    return [
        f"FROM {function}('{source}', 't', 'y', model := {literal(model)}{options})"
        for function in _MODEL_FUNCTIONS
        for source in _SOURCES
    ]
