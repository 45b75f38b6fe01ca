"""Time the toolbox: every function through SQL, and its kernels beside the fastest peers.

    python -m benchmarks.toolbox
    python -m benchmarks.toolbox --scale 0.1 --only ts_acf ts_diff

Figures are CPU seconds, on one thread unless --threads says otherwise.
"""

from __future__ import annotations

import argparse
import time
import warnings
from collections.abc import Iterator

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

import duckts
from benchmarks.harness import measure, measure_query, print_table
from benchmarks.toolbox_kernels import PERIOD, races
from duckts.functions import declarations
from duckts.functions.declaration import Declaration, SeriesFunction, Shape, SqlMacro, TableFunction
from tests.twins import TWINS, Twin, other_of

SHAPES = {"many": (100_000, 100), "long": (10, 1_000_000)}
# The peer's loop is cut short at these, and its time scaled up in proportion, which can only flatter it.
PEER_SECONDS, PEER_POINTS = 0.5, 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1, help="the share of the full ten million rows")
    parser.add_argument("--only", nargs="+", choices=list(declarations()), metavar="FUNCTION")
    parser.add_argument("--shapes", nargs="+", choices=list(SHAPES), default=list(SHAPES))
    parser.add_argument("--parts", nargs="+", choices=["sql", "kernels"], default=["sql", "kernels"])
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--threads", type=int, default=1)
    flags = parser.parse_args()
    warnings.simplefilter("ignore")  # statsmodels warns about its tables' ranges
    chosen = {d.name: d for d in declarations().values() if d.name in (flags.only or toolbox())}

    for shape in flags.shapes:
        count, length = SHAPES[shape]
        if shape == "many":
            count = round(count * flags.scale)
        else:
            length = round(length * flags.scale)
        values = simulate(count, length)
        print(f"## {count:,} series of {length:,} points\n")
        if "sql" in flags.parts:
            with duckts.connect(config={"threads": flags.threads}) as con:
                load(con, values)
                header = ["Query", "duckts", "list()", "× list()", "Peer loop", "× faster"]
                print_table(header, (query_row(con, d, values, flags.repeats) for d in chosen.values()))
        if "kernels" in flags.parts:
            print_table(["Kernel", "duckts", "Peer", "Its time", "× faster"], kernel_rows(values, chosen))


def toolbox() -> list[str]:
    """The functions that fit no model, and take data."""
    return [
        declaration.name
        for declaration in declarations().values()
        if not isinstance(declaration, TableFunction)
        and not (
            isinstance(declaration, SeriesFunction) and "forecasting" in declaration.implementation.__module__
        )
    ]


def simulate(count: int, length: int) -> np.ndarray:
    """Positive series with a wandering level, a season and noise."""
    random = np.random.default_rng(0)
    values = random.normal(size=(count, length)).cumsum(axis=1) + 2 * random.normal(size=(count, length))
    values += 5 * np.sin(2 * np.pi * np.arange(length) / PERIOD)
    return values - values.min(axis=1, keepdims=True) + 50


def load(con: duckdb.DuckDBPyConnection, values: np.ndarray) -> None:
    key, step = np.indices(values.shape).reshape(2, -1)
    other = np.apply_along_axis(other_of, 1, values)
    con.register(
        "rows", pa.table({"key": key, "step": step, "value": values.ravel(), "other": other.ravel()})
    )
    monthly = "(DATE '2000-01-01' + to_months(step::INTEGER))::DATE"
    times = monthly if values.shape[1] <= 1200 else "TIMESTAMP '2000-01-01' + to_minutes(step)"
    con.execute(f"CREATE TABLE series AS SELECT key, {times} AS time, value, other FROM rows")
    con.unregister("rows")


def query_row(
    con: duckdb.DuckDBPyConnection, declaration: Declaration, values: np.ndarray, repeats: int
) -> list:
    twin = next((twin for twin in TWINS if twin.function == declaration.name), None)
    options = twin.options if twin else ""
    ours = measure_query(con, query(declaration, options), repeats).cpu
    floor = measure_query(con, grouping(declaration), repeats).cpu
    theirs = peer_seconds(twin, values) if twin else None
    return [f"`{declaration.name}({options})`", ours, floor, ours / floor, theirs, theirs and theirs / ours]


def query(declaration: Declaration, options: str) -> str:
    if isinstance(declaration, SqlMacro):
        if "actual" in declaration.parameters:
            return f"SELECT key, {declaration.name}(value, other) FROM series GROUP BY key"
        return f"SELECT {declaration.name}(value, 0.3) FROM series"
    arguments = ["'series', 'time', 'value', key := 'key'", f"period := {PERIOD}", options]
    return f"FROM {declaration.name}({', '.join(filter(None, arguments))})"


def grouping(declaration: Declaration) -> str:
    """What DuckDB itself spends on gathering the series, and on spreading them again where rows come back."""
    gathered = "SELECT key, list(time) AS times, list(value) AS values FROM series GROUP BY key"
    shape = declaration.shape if isinstance(declaration, SeriesFunction) else Shape.ONE
    if shape is Shape.ONE:
        return gathered
    by_lag = shape is Shape.LIST and any(option.name == "lags" for option in declaration.options)
    kept = "[:24]" if by_lag else ""
    return f"SELECT key, unnest(times{kept}), unnest(values{kept}) FROM ({gathered})"


def peer_seconds(twin: Twin, values: np.ndarray) -> float:
    """The twin over pandas groups. Reading the table and gathering the results are not charged to it."""
    sample = values[:5000, :PEER_POINTS]
    frame = pd.DataFrame({"key": np.repeat(np.arange(len(sample)), sample.shape[1]), "value": sample.ravel()})
    twin.compute(values[0, :100])
    start = time.process_time()
    groups = iter(frame.groupby("key"))
    _, first = next(groups)  # the grouping is done here, for the whole sample
    grouped = time.process_time()
    twin.compute(first["value"].to_numpy())
    done = 1
    while time.process_time() - grouped < PEER_SECONDS and done < len(sample):
        twin.compute(next(groups)[1]["value"].to_numpy())
        done += 1
    return (
        ((grouped - start) / len(sample) + (time.process_time() - grouped) / done)
        * values.size
        / sample.shape[1]
    )


def kernel_rows(values: np.ndarray, chosen: dict[str, Declaration]) -> Iterator[list]:
    for race in races(values):
        if race.function in chosen:
            ours = measure(race.ours).cpu
            theirs, peer = min((measure(job).cpu, peer) for peer, job in race.peers.items())
            yield [race.name, ours, peer, theirs, theirs / ours]


if __name__ == "__main__":
    main()
