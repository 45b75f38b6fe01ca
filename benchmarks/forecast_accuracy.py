"""Holdout accuracy of any model, beside statsforecast's.

python -m benchmarks.forecast_accuracy                          # auto on M3 and Tourism
python -m benchmarks.forecast_accuracy m1_monthly --model ets arima
python -m benchmarks.forecast_accuracy taylor retail --peers
"""

from __future__ import annotations

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import statsforecast

import duckts
from benchmarks.datasets import COMPETITIONS, DATASETS, MULTISEASONAL, Dataset
from benchmarks.harness import print_table
from benchmarks.peers import THREE_MODELS, peer_forecasts
from duckts.kernels.runtime import Floats

# The peers take half an hour on the competitions, so their forecasts are kept.
_KEPT = Path(tempfile.gettempdir()) / f"duckts-statsforecast-{statsforecast.__version__}"


def forecasts(con: duckdb.DuckDBPyConnection, model: str, data: Dataset) -> Floats:
    """The forecast and its 95% bounds, as (3, series, step). A series that fails stops the run."""
    data.load(con)
    result = con.sql(
        """SELECT forecast, lower, upper
           FROM ts_forecast('series', 'time', 'value', key := 'id', horizon := ?, model := ?, strict := true)
           ORDER BY id, step""",
        params=[data.horizon, model],
    ).to_arrow_table()
    return np.array([column.to_numpy().reshape(data.test.shape) for column in result.columns])


def scores(data: Dataset, predicted: Floats) -> list[str]:
    """MASE, RMSSE, coverage and MSIS: means over series, scaled by the seasonal naive's training error."""
    point, lower, upper = predicted
    lag = data.seasons[0]
    changes = [y[lag:] - y[:-lag] for y in data.train]
    absolute = np.array([np.abs(change).mean() for change in changes])
    squared = np.array([np.square(change).mean() for change in changes])
    errors = data.test - point
    outside = np.maximum(lower - data.test, 0) + np.maximum(data.test - upper, 0)
    mase = np.mean(np.abs(errors).mean(axis=1) / absolute)
    rmsse = np.mean(np.sqrt(np.square(errors).mean(axis=1) / squared))
    msis = np.mean((upper - lower + 2 / 0.05 * outside).mean(axis=1) / absolute)
    intervals = ["", ""] if np.isnan(msis) else [f"{np.mean(outside == 0):.1%}", f"{msis:.2f}"]
    return [f"{mase:.3f}", f"{rmsse:.3f}", *intervals]


def kept_forecasts(peer: str, name: str, data: Dataset) -> Floats:
    path = _KEPT / f"{name}-{peer}.npy"
    if not path.exists():
        _KEPT.mkdir(exist_ok=True)
        np.save(path, peer_forecasts(peer, data))
    return np.load(path)


def peers(name: str, data: Dataset) -> Iterator[tuple[str, Floats]]:
    if name in COMPETITIONS:
        mean = np.mean([kept_forecasts(peer, name, data) for peer in THREE_MODELS], axis=0)
        yield "mean of " + ", ".join(THREE_MODELS), mean
    else:
        for peer in ("MSTL",) if name in MULTISEASONAL else ("TSB", "ADIDA"):
            yield peer, kept_forecasts(peer, name, data)


def rows(names: list[str], models: list[str], with_peers: bool) -> Iterator[list[object]]:
    con = duckts.connect()
    for name in names:
        data = DATASETS[name]()
        for model in models:
            yield [name, len(data), f"`{model}`", *scores(data, forecasts(con, model, data))]
        for peer, predicted in peers(name, data) if with_peers else ():
            yield [name, len(data), peer, *scores(data, predicted)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    reported = [name for name in COMPETITIONS if not name.startswith("m1")]
    parser.add_argument("data", nargs="*", default=reported, help=f"any of {', '.join(DATASETS)}")
    parser.add_argument("--model", nargs="+", default=["auto"])
    parser.add_argument("--peers", action="store_true", help="score statsforecast too")
    arguments = parser.parse_args()
    header = ["data", "series", "model", "MASE", "RMSSE", "95% covers", "MSIS"]
    print_table(header, rows(arguments.data, arguments.model, arguments.peers))


if __name__ == "__main__":
    main()
