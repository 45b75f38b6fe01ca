"""A query in the stock shell against the same query in Python, and the time to start the shell.

python -m benchmarks.hosts
"""

from __future__ import annotations

import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckts
from benchmarks.harness import Timing, measure, print_table

SHELL = [sys.executable, "-m", "duckts", "shell"]
REPEATS = 5
TABLE = """
    CREATE TABLE t{series} AS
    SELECT i // 120 AS id, (DATE '2010-01-01' + to_months((i % 120)::INTEGER))::DATE AS month,
           100 + i % 120 / 4 + 10 * sin(i * pi() / 6) + hash(i) % 1000 / 100 AS y
    FROM range({series} * 120) r(i)"""
CASES = [
    (6, "ts_forecast", "model := 'arima'"),
    (6, "ts_acf", "lags := 24"),
    (1_000, "ts_forecast", "model := 'arima'"),
    (50_000, "ts_forecast", "model := 'snaive'"),
    (50_000, "ts_acf", "lags := 24"),
    (50_000, "ts_diff", "lag := 12"),
]


def in_python(database: Path, statement: str) -> Timing:
    with duckts.connect(str(database), read_only=True) as con:
        return measure(lambda: con.execute(statement).fetchall(), REPEATS)


def in_shell(database: Path, statement: str) -> Timing:
    """By the shell's own timer, leaving out the first run as `measure` does."""
    script = ".timer on\n" + f"{statement};\n" * (REPEATS + 1)
    run = subprocess.run(
        [*SHELL, "-readonly", database], input=script, capture_output=True, text=True, check=True
    )
    found = re.findall(r"real ([\d.]+) user ([\d.]+) sys ([\d.]+)", run.stdout + run.stderr)
    times = [tuple(map(float, line)) for line in found[1:]]
    return Timing(min(user + system for _, user, system in times), min(real for real, _, _ in times))


def compare(database: Path, series: int, function: str, options: str) -> list[object]:
    # Into a table, so that neither side pays for printing or fetching.
    call = f"{function}('t{series}', 'month', 'y', key := 'id', {options})"
    statement = f"CREATE OR REPLACE TEMP TABLE result AS FROM {call}"
    python, shell = in_python(database, statement), in_shell(database, statement)
    ratios = shell.cpu / python.cpu, shell.wall / python.wall
    return [f"{function}({options})", f"{series:,}", python.cpu * 1000, shell.cpu * 1000, *ratios]


def start_up() -> Timing:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    runs = []
    for _ in range(REPEATS):
        cpu, wall = spent(), time.perf_counter()
        subprocess.run([*SHELL, "-c", "SELECT 1"], capture_output=True, check=True)
        runs.append(Timing(spent() - cpu, time.perf_counter() - wall))
    return Timing(min(run.cpu for run in runs), min(run.wall for run in runs))


def main() -> None:
    start = start_up()
    print_table(["Command", "CPU s", "Wall s"], [["duckts shell -c 'SELECT 1'", start.cpu, start.wall]])
    with tempfile.TemporaryDirectory() as scratch:
        database = Path(scratch, "series.duckdb")
        with duckts.connect(str(database)) as con:
            for series in {case[0] for case in CASES}:
                con.execute(TABLE.format(series=series)).fetchall()
        header = ["Query", "Series", "Python CPU ms", "Shell CPU ms", "CPU ratio", "Wall ratio"]
        print_table(header, (compare(database, *case) for case in CASES))


if __name__ == "__main__":
    main()
