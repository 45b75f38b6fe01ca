"""Timing and printing, shared by the benchmarks."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import duckdb


@dataclass(frozen=True)
class Timing:
    cpu: float  # seconds, summed over the process's threads
    wall: float


def measure(job: Callable[[], object], repeats: int = 3, warm_up: bool = True) -> Timing:
    """The least of several runs. The warm-up run, which compiles or loads kernels, is not counted."""
    if warm_up:
        job()
    runs = []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        job()
        runs.append(Timing(time.process_time() - cpu, time.perf_counter() - wall))
    return Timing(min(run.cpu for run in runs), min(run.wall for run in runs))


def measure_query(con: duckdb.DuckDBPyConnection, sql: str, repeats: int = 3, warm_up: bool = True) -> Timing:
    """The whole query: planning, running, and fetching every row as Arrow."""
    return measure(lambda: con.sql(sql).to_arrow_table(), repeats, warm_up)


def even_sample[Item](items: Sequence[Item], size: int) -> list[Item]:
    """At most `size` items, evenly spaced: for a peer too slow to run on them all."""
    size = min(size, len(items))
    return [items[(2 * place + 1) * len(items) // (2 * size)] for place in range(size)]


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed a row at a time so that a generator shows its progress."""
    print(_line(header), "|" + "---|" * len(header), sep="\n", flush=True)
    for row in rows:
        print(_line(row), flush=True)
    print()


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(map(_text, cells)) + " |"


def _text(cell: object) -> str:
    """Floats get three significant digits, or all those before the point."""
    if isinstance(cell, float) and math.isfinite(cell) and cell != 0:
        return f"{cell:,.{max(0, 2 - math.floor(math.log10(abs(cell))))}f}"
    return "" if cell is None else str(cell)
