"""The model functions through SQL: benchmarks, wrappers and regression beside their peers, and backtests.

Run as `python -m benchmarks.models`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

import duckdb
import numpy as np
import pandas as pd
from statsforecast import StatsForecast, models
from statsmodels.api import OLS

import duckts
from benchmarks.harness import measure, measure_query, print_table

SERIES, LENGTH, PERIOD, FOLDS = 20_000, 120, 12, 10
PEER_SERIES = 300
PEERS = {
    "naive": models.Naive(),
    "snaive": models.SeasonalNaive(PERIOD),
    "drift": models.RandomWalkWithDrift(),
    "stl(drift)": models.MSTL(PERIOD, trend_forecaster=models.RandomWalkWithDrift()),
}


def simulate(series: int, length: int) -> pd.DataFrame:
    rng, t = np.random.default_rng(0), np.arange(length)
    wander = rng.normal(0, 0.3 / np.sqrt(length), (series, length)).cumsum(axis=1)
    y = 100 * np.exp(wander + 0.2 * np.sin(2 * np.pi * t / PERIOD) + rng.normal(0, 0.03, (series, length)))
    return pd.DataFrame(
        {"unique_id": np.arange(series).repeat(length), "ds": np.tile(t, series), "y": y.ravel()}
    )


def cpu(con: duckdb.DuckDBPyConnection, function: str, table: str, model: str, options: str = "") -> float:
    call = f"'{table}', 'ds', 'y', key := 'unique_id', period := {PERIOD}, model := '{model}'{options}"
    return measure_query(con, f"FROM {function}({call})", repeats=2).cpu


def peer(model: str, sample: pd.DataFrame) -> Callable[[], object] | None:
    if model in PEERS:
        return lambda: StatsForecast([PEERS[model]], freq=1).forecast(df=sample, h=PERIOD, level=[95])
    if model.startswith("tslm"):
        t = np.arange(LENGTH + PERIOD)
        design = np.column_stack([t, np.eye(PERIOD)[t % PERIOD]])
        return lambda: [
            OLS(y, design[:LENGTH]).fit().get_prediction(design[LENGTH:]).conf_int(obs=True)
            for y in sample["y"].to_numpy().reshape(-1, LENGTH)
        ]
    return None


def forecasts(con: duckdb.DuckDBPyConnection, sample: pd.DataFrame) -> Iterator[list[object]]:
    for model in (*PEERS, "log(drift)", "boxcox(drift)", "average(drift, snaive)", "tslm(trend + season)"):
        ours, job = cpu(con, "ts_forecast", "many", model) / SERIES, peer(model, sample)
        theirs = job and measure(job, repeats=1).cpu / PEER_SERIES
        long = cpu(con, "ts_forecast", "long", model)
        yield [model, ours * 1e6, theirs and theirs * 1e6, theirs and theirs / ours, long]


def backtests(con: duckdb.DuckDBPyConnection) -> Iterator[list[object]]:
    for model, table in (
        ("snaive", "many"),
        ("tslm(trend + season)", "many"),
        ("ets", "few"),
        ("arima", "few"),
    ):
        folds = f", folds := {FOLDS}, stride := 1"
        one = cpu(con, "ts_forecast", table, model)
        yield [model, *(cpu(con, name, table, model, folds) / one for name in ("ts_backtest", "ts_accuracy"))]


def main() -> None:
    con, many = duckts.connect(), simulate(SERIES, LENGTH)
    sample = many.head(PEER_SERIES * LENGTH)
    for name, frame in {"many": many, "few": sample, "long": simulate(1, 2_000_000)}.items():
        con.from_df(frame).create(name)
    header = ["model", "CPU µs a series", "statsforecast or statsmodels", "times faster", "CPU s, 2M points"]
    print_table(header, forecasts(con, sample))
    print_table(["model", f"ts_backtest of {FOLDS} folds, in forecasts", "ts_accuracy"], backtests(con))


if __name__ == "__main__":
    main()
