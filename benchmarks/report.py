"""`duckts report` on a CSV file of many series, as a user runs it: python -m benchmarks.report [SERIES]."""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import print_table

# The time step, the number of steps, and the steps in a season.
SHAPES = {"monthly, 10 years": ("M", 120, 12), "daily, 1 year": ("D", 365, 7)}


def simulated(count: int, step: str, length: int, period: int) -> pa.Table:
    """Wandering levels with seasons and noise of varied sizes, and a few spikes."""
    random = np.random.default_rng(0)
    wander, season, noise = random.uniform(0, [[[0.03]], [[0.3]], [[0.15]]], (3, count, 1))
    level = np.cumsum(wander * random.normal(size=(count, length)), axis=1)
    pattern = random.normal(size=(count, period))[:, np.arange(length) % period]
    spikes = random.random((count, length)) < 0.001
    values = 1000 * np.exp(level + season * pattern + noise * random.normal(size=(count, length)) + spikes)
    times = (np.datetime64("2015-01", step) + np.arange(length)).astype("datetime64[D]")
    items = np.repeat(np.arange(count), length)
    return pa.table({"item": items, "day": np.tile(times, count), "units": values.ravel().round(1)})


def run_report(source: Path, page: Path) -> tuple[float, float]:
    """Seconds of wall and of CPU time."""
    columns = ["--time", "day", "--value", "units", "--key", "item"]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run([sys.executable, "-m", "duckts", "report", source, *columns, "-o", page], check=True)
    wall, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def rows(count: int, folder: Path) -> Iterator[list[object]]:
    source, page = folder / "series.csv", folder / "report.html"
    for name, shape in SHAPES.items():
        for size in 5, count:  # the small run compiles, and is not counted
            csv.write_csv(simulated(size, *shape), source)
            wall, cpu = run_report(source, page)
        yield [name, f"{count:,}", wall, cpu, page.stat().st_size / 1e6]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        series = int(sys.argv[1]) if len(sys.argv) > 1 else 10_000
        print_table(["Data", "Series", "Wall s", "CPU s", "Page MB"], rows(series, Path(scratch)))
