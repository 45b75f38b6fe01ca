"""X-11 and SEATS beside the Census Bureau's program, on M3 series under the same specification.

python -m benchmarks.seasonal_adjustment [--program x13as_ascii] [--series 200]

The program is conda-forge's `x13as`. It is run once per series, and only its own CPU time counts.
"""

from __future__ import annotations

import argparse
import resource
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np

import duckts
from benchmarks.datasets import COMPETITIONS, Dataset
from benchmarks.harness import measure_query, print_table
from duckts.kernels.runtime import Floats

_AIRLINE = "transform{function=log}\narima{model=(0 1 1)(0 1 1)}\nestimate{}\n"
_OUTLIERS = "outlier{}\n"
_X11 = "x11{mode=mult save=(d11)}\n"
_SEATS = "seats{noadmiss=yes save=(s11)}\n"
_WORST_SHOWN = 4


@dataclass(frozen=True)
class Case:
    name: str
    options: str
    specification: str
    table: str  # the program's name for the adjusted series


CASES = [
    Case("X-11, no model", "method := 'x11', model := 'none'", _X11, "d11"),
    Case("X-11, airline", "method := 'x11', outliers := false", _AIRLINE + _X11, "d11"),
    Case("X-11, airline, outliers", "method := 'x11'", _AIRLINE + _OUTLIERS + _X11, "d11"),
    Case("SEATS, airline", "method := 'seats', outliers := false", _AIRLINE + _SEATS, "s11"),
    Case("SEATS, airline, outliers", "method := 'seats'", _AIRLINE + _OUTLIERS + _SEATS, "s11"),
]


@dataclass(frozen=True)
class Comparison:
    series: str
    length: int
    difference: float  # the mean absolute one between the adjusted series, in percent
    census_seconds: float
    our_note: str | None
    census_model: str


def _child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _census(program: str, case: Case, y: Floats, period: int) -> tuple[Floats, float, str]:
    """The adjusted series, the CPU time, and the estimates, which a second run reports."""
    with tempfile.TemporaryDirectory() as folder:
        stem = Path(folder, "series")
        data = "\n".join(map(repr, y.tolist()))
        stem.with_suffix(".spc").write_text(
            f"series{{start=1980.1 period={period} data=(\n{data})}}\n{case.specification}"
        )
        before = _child_seconds()
        subprocess.run([program, stem], check=True, capture_output=True)
        seconds = _child_seconds() - before
        adjusted = np.loadtxt(stem.with_suffix(f".{case.table}"), skiprows=2, usecols=1)
        subprocess.run([program, stem, "-s"], check=True, capture_output=True)
        lines = stem.with_suffix(".udg").read_text().splitlines()
    moving_averages = [f"{-float(line.split()[1]):.2f}" for line in lines if line.startswith("MA$")]
    outliers = [line.split("$")[1][:2] for line in lines if line.startswith("AutoOutlier$")]
    return adjusted, seconds, " ".join(moving_averages + outliers)


def _load(con: duckdb.DuckDBPyConnection, table: str, datasets: dict[str, Dataset]) -> None:
    con.execute(f"CREATE TABLE {table} (part VARCHAR, id BIGINT, time DATE, value DOUBLE)")
    for name, dataset in datasets.items():
        dataset.load(con)
        con.execute(f"INSERT INTO {table} SELECT '{name}', * FROM series")


def _query(case: Case, table: str) -> str:
    options = f"key := ['part', 'id'], type := 'multiplicative', {case.options}"
    return f"FROM ts_decompose('{table}', 'time', 'value', {options})"


def _compare(
    con: duckdb.DuckDBPyConnection, program: str, case: Case, datasets: dict[str, Dataset]
) -> Iterator[Comparison]:
    ours = f"SELECT part, id, list(adjusted ORDER BY time), max(note) {_query(case, 'compared')} GROUP BY ALL"
    for name, number, adjusted, note in con.sql(ours).fetchall():
        y = datasets[name].train[number]
        expected, seconds, model = _census(program, case, y, datasets[name].seasons[0])
        difference = 100 * float(np.abs(np.array(adjusted, float) / expected - 1).mean())
        yield Comparison(f"{name} {number}", len(y), difference, seconds, note, model)


def _agreement(case: Case, comparisons: list[Comparison]) -> list[object]:
    differences = np.array([c.difference for c in comparisons])
    spread = [f"{figure:.2g}" for figure in (differences.mean(), np.median(differences), differences.max())]
    return [case.name, *spread, int((differences > 0.1).sum())]


def _speed(
    con: duckdb.DuckDBPyConnection, case: Case, comparisons: list[Comparison], everything: int
) -> list[object]:
    census = 1000 * float(np.mean([c.census_seconds for c in comparisons]))
    few = 1000 * measure_query(con, _query(case, "compared"), repeats=5).cpu / len(comparisons)
    many = 1000 * measure_query(con, _query(case, "everything")).cpu / everything
    return [case.name, census, few, census / few, many, census / many]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--program", default="x13as_ascii")
    parser.add_argument("--series", type=int, default=200, help="two thirds monthly, as in M3")
    arguments = parser.parse_args()
    sizes = {"m3_monthly": arguments.series - arguments.series // 3, "m3_quarterly": arguments.series // 3}
    whole = {name: COMPETITIONS[name]() for name in sizes}
    samples = {name: whole[name].sample(size) for name, size in sizes.items()}
    everything = sum(map(len, whole.values()))

    con = duckts.connect()
    _load(con, "compared", samples)
    _load(con, "everything", whole)
    results = {case: list(_compare(con, arguments.program, case, samples)) for case in CASES}
    print("CPU ms per series\n")
    print_table(
        ["specification", "Census", "duckts, same series", "ratio", f"duckts, all {everything:,}", "ratio"],
        (_speed(con, case, comparisons, everything) for case, comparisons in results.items()),
    )
    print("Mean absolute difference between the adjusted series, in percent\n")
    print_table(
        ["specification", "mean", "median", "worst", "series above 0.1"],
        (_agreement(case, comparisons) for case, comparisons in results.items()),
    )
    print_table(
        ["specification", "series", "length", "difference", "Census ma1, sma1, outliers", "duckts' note"],
        (
            [case.name, c.series, c.length, c.difference, c.census_model, c.our_note]
            for case, comparisons in results.items()
            for c in sorted(comparisons, key=lambda c: -c.difference)[:_WORST_SHOWN]
            if c.difference > 0.1
        ),
    )


if __name__ == "__main__":
    main()
