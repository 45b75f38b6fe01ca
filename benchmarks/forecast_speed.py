"""CPU time per series of the whole forecasting query, beside statsforecast in the same run.

python -m benchmarks.forecast_speed                          # everything
python -m benchmarks.forecast_speed m3_monthly --model auto  # one row
python -m benchmarks.forecast_speed m3_monthly --backtest
python -m benchmarks.forecast_speed m3_monthly --threads
"""

from __future__ import annotations

import argparse
import functools
from collections.abc import Iterator
from dataclasses import replace

import duckdb

import duckts
from benchmarks.datasets import DATASETS, Dataset
from benchmarks.harness import measure, measure_query, print_table
from benchmarks.peers import THREE_MODELS, peer_forecasts

PEERS_OF = {"arima": ("AutoARIMA",), "ets": ("AutoETS",), "theta": ("AutoTheta",), "auto": THREE_MODELS}
# How many series of each data set the peer is given.
SAMPLES = {"m3_monthly": 60, "tourism_monthly": 20, "ridership": 4, "departures": 2}
FOLDS = 5


def query(function: str, data: Dataset, options: str) -> str:
    return f"FROM {function}('series', 'time', 'value', key := 'id', horizon := {data.horizon}, {options})"


def query_ms(con: duckdb.DuckDBPyConnection, function: str, data: Dataset, options: str) -> float:
    return 1000 * measure_query(con, query(function, data, options), repeats=2).cpu / len(data)


@functools.cache
def peer_ms(peer: str, name: str, size: int) -> float:
    sample = DATASETS[name]().sample(size)
    peer_forecasts(peer, replace(sample, train=[sample.train[0][: 3 * sample.seasons[0]]]))  # warms it up
    return 1000 * measure(lambda: peer_forecasts(peer, sample), repeats=1, warm_up=False).cpu / len(sample)


def forecast_rows(names: list[str], models: list[str], sample: int | None) -> Iterator[list[object]]:
    con = duckts.connect()
    for name in names:
        data = DATASETS[name]()
        data.load(con)
        for model in models:
            ours = query_ms(con, "ts_forecast", data, f"model := '{model}'")
            size = SAMPLES.get(name, 20) if sample is None else sample
            theirs = sum(peer_ms(peer, name, size) for peer in PEERS_OF.get(model, ()) if size)
            yield [name, len(data), f"`{model}`", ours, theirs or None, theirs / ours or None]


def backtest_rows(names: list[str], models: list[str]) -> Iterator[list[object]]:
    con = duckts.connect()
    for name in names:
        data = DATASETS[name]()
        data.load(con)
        for model in models:
            forecasts = FOLDS * query_ms(con, "ts_forecast", data, f"model := '{model}'")
            # With a stride of 1, each fold is nearly as long as the series.
            backtest = query_ms(
                con, "ts_backtest", data, f"model := '{model}', folds := {FOLDS}, stride := 1"
            )
            yield [name, f"`{model}`", backtest, forecasts, backtest / forecasts]


def thread_rows(names: list[str], models: list[str]) -> Iterator[list[object]]:
    connections = [duckts.connect(config={"threads": threads}) for threads in (1, 2)]
    for name in names:
        data = DATASETS[name]()
        for con in connections:
            data.load(con)
        for model in models:
            sql = query("ts_forecast", data, f"model := '{model}'")
            one, two = (measure_query(con, sql).wall for con in connections)
            yield [name, f"`{model}`", one, two, one / two]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", nargs="*", default=list(SAMPLES), help=f"any of {', '.join(DATASETS)}")
    parser.add_argument("--model", nargs="+", default=list(PEERS_OF))
    parser.add_argument("--sample", type=int, help="series given to the peer; 0 leaves it out")
    parser.add_argument("--backtest", action="store_true", help=f"{FOLDS} folds against {FOLDS} forecasts")
    parser.add_argument("--threads", action="store_true", help="two threads against one, by the clock")
    arguments = parser.parse_args()
    if arguments.backtest:
        header = ["data", "model", f"{FOLDS} folds, ms", f"{FOLDS} forecasts, ms", "ratio"]
        print_table(header, backtest_rows(arguments.data, arguments.model))
    elif arguments.threads:
        header = ["data", "model", "one thread, s", "two threads, s", "times faster"]
        print_table(header, thread_rows(arguments.data, arguments.model))
    else:
        header = ["data", "series", "model", "duckts, ms", "statsforecast, ms", "times faster"]
        print_table(header, forecast_rows(arguments.data, arguments.model, arguments.sample))


if __name__ == "__main__":
    main()
