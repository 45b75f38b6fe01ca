"""The report's numbers: a row for every series, and the rows behind the pictures of a few."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from duckts.engine.sql_text import sql_file
from duckts.plots.figures import Tables, residual_checks
from duckts.plots.rows import Rows
from duckts.plots.workspace import TIME_OPTIONS, Workspace


@dataclass(frozen=True)
class Overview:
    """A row of sql/plots/overview.sql."""

    series: int
    place: int
    texts: list[str | None]
    n: int | None
    missing: int | None
    period: float | None
    trend_strength: float | None
    seasonal_strength: float | None
    error: str | None
    tested: int | None
    mae: float | None
    ratio: float | None
    naive_model: str | None
    backtest_error: str | None
    alarms: int | None
    recent_alarms: int | None
    alarms_error: str | None


@dataclass(frozen=True)
class Details:
    """By each series' place."""

    forecasts: Mapping[int, Rows]
    anomalies: Mapping[int, Rows]
    components: Mapping[int, Rows]
    residuals: Tables


def survey(space: Workspace, options: Mapping[str, Any]) -> list[Overview]:
    """In order of place. `options` are those of time, with `model` and `horizon`."""
    time, ahead = _only(options), _only(options, "horizon")
    space.call("scores", "ts_accuracy", _only(options, "horizon", "model"))  # first: it checks every option
    space.call("summary", "ts_summary", time)
    space.call("naive_scores", "ts_accuracy", ahead | {"model": ["naive", "snaive"]})
    space.call("naive_backtest", "ts_backtest", ahead | {"model": "naive"})
    space.call("anomalies", "ts_anomalies", time)
    space.con.execute(sql_file("plots/overview"))
    return [Overview(**row) for row in space.con.sql("FROM overview ORDER BY place").to_dicts()]


def details(space: Workspace, options: Mapping[str, Any], most: int) -> Details:
    """Of the first places."""

    def call(table: str, function: str, chosen: Mapping[str, Any]) -> str:
        return space.call(table, function, chosen, source="placed", most=most)

    ahead = _only(options, "horizon", "model") | {"history": True}
    return Details(
        space.rows(call("forecasts", "ts_forecast", ahead)),
        space.rows(call("placed_anomalies", "ts_anomalies", _only(options))),
        space.rows(call("components", "ts_decompose", _only(options))),
        residual_checks(space, call("residuals", "ts_residuals", _only(options, "model")), options),
    )


def _only(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in (*TIME_OPTIONS, *names) if options.get(name) is not None}
