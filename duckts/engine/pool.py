"""Spreads one UDF call over threads, while its own thread stays free to notice Ctrl-C.

DuckDB hands up to 2,048 series to one call, so a thousand series would otherwise use one core.
"""

from __future__ import annotations

import functools
import os
import queue
import threading
import time
from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from duckts.engine import interrupts
from duckts.kernels.runtime import Ints
from duckts.kernels.runtime.arrays import offsets_of
from duckts.kernels.runtime.driver import in_kernels

_LONGEST_CHUNK = 1 / 3  # seconds: long beside Python's share of a chunk, short beside a query
_SHORTEST_CHUNK = 0.01
_FIRST_ROWS = 2_000
_MOST_ROWS = 1 << 19
_ROWS_PER_SERIES = 10  # what a series costs however short it is
_POLL = 0.05

# Until it has freed one large block, glibc's malloc hands a chunk's temporaries back to the system and
# faults them in again for the next chunk (see "dynamic mmap threshold" in mallopt(3)).
np.empty(30 << 20, np.uint8)


def map_chunks[Result](
    work: Callable[[int, int], Result], rows: Ints, threads: int, job: Hashable,
    while_waiting: Callable[[], None] = lambda: None,
) -> list[Result]:  # fmt: skip
    """`work(start, stop)` over consecutive runs of series, in order. `job` names work of like cost."""
    task = _Task(work, offsets_of(rows + _ROWS_PER_SERIES), threads, _pace_of(job))
    waiting = _workers(threads, min(threads, len(rows)))
    for _ in range(min(threads, len(rows))):
        waiting.put(task.run_chunk)
    try:
        while not task.finished.wait(_POLL):
            interrupts.check()
            while_waiting()
    finally:
        task.abandon()
    if task.error:
        raise task.error
    return [task.results[start] for start in sorted(task.results)]


@dataclass
class _Pace:
    """What the last chunk showed. It is kept between calls, so that later ones start at the right size."""

    rows: float = _FIRST_ROWS / 8
    rows_per_second: float = _FIRST_ROWS / _SHORTEST_CHUNK
    worthwhile_rows: float = 0.0

    def next_rows(self, left: int, total: int, threads: int) -> float:
        # Chunks shrink toward the end, so that the threads finish together.
        least = max(_SHORTEST_CHUNK * self.rows_per_second, min(self.worthwhile_rows, total / threads))
        most = min(_LONGEST_CHUNK * self.rows_per_second, max(8 * self.rows, _FIRST_ROWS), _MOST_ROWS)
        return min(max(left / (2 * threads - 1), least), most)

    def record(self, rows: int, seconds: float, kernel_seconds: float) -> None:
        self.rows, self.rows_per_second = max(rows, self.rows), rows / max(seconds, 1e-6)
        # Python's time hardly falls with a chunk's size, so a chunk's kernels should take twice as long.
        self.worthwhile_rows = 2 * rows * (seconds - kernel_seconds) / max(kernel_seconds, 1e-6)


@functools.lru_cache(maxsize=256)
def _pace_of(job: Hashable) -> _Pace:
    return _Pace()


class _Task[Result]:
    def __init__(self, work: Callable[[int, int], Result], offsets: Ints, threads: int, pace: _Pace) -> None:
        self._work, self._offsets, self._threads, self._pace = work, offsets, threads, pace
        self._lock = threading.Lock()
        self._size = self._unfinished = len(offsets) - 1
        self._next = 0
        self._abandoned = False
        self.results: dict[int, Result] = {}
        self.error: BaseException | None = None
        self.finished = threading.Event()

    def run_chunk(self) -> bool:
        """Whether more may be left."""
        if not (chunk := self._claim()):
            return False
        start, stop = chunk
        try:
            began, in_kernels.seconds = time.thread_time(), 0.0
            with interrupts.watching(lambda: self._abandoned):
                self.results[start] = self._work(start, stop)
            rows = self._offsets[stop] - self._offsets[start]
            self._pace.record(rows, time.thread_time() - began, in_kernels.seconds)
        except BaseException as error:
            self.error = self.error or error
            self.finished.set()
            return False
        with self._lock:
            self._unfinished -= stop - start
            if not self._unfinished:
                self.finished.set()
        return True

    def abandon(self) -> None:
        """A kernel cannot be stopped, so batches that are running end in the background."""
        self._abandoned = True

    def _claim(self) -> tuple[int, int] | None:
        with self._lock:
            start, offsets = self._next, self._offsets
            if start == self._size or self._abandoned:
                return None
            rows = self._pace.next_rows(offsets[-1] - offsets[start], offsets[-1], self._threads)
            # Rounding up leaves no stray series for a chunk of its own.
            self._next = min(int(np.searchsorted(offsets, offsets[start] + rows)), self._size)
            return start, self._next


_Queue = queue.SimpleQueue[Callable[[], bool]]
_pools: dict[int, tuple[_Queue, list[threading.Thread]]] = {}
_pools_lock = threading.Lock()


def _workers(threads: int, wanted: int) -> _Queue:
    """All calls under one `threads` setting share that many workers."""
    with _pools_lock:
        waiting, started = _pools.setdefault(threads, (queue.SimpleQueue(), []))
        for _ in range(min(wanted, threads - len(started))):
            # Daemons, so that an abandoned kernel does not hold up the exit.
            started.append(threading.Thread(target=_serve, args=[waiting], name="duckts", daemon=True))
            started[-1].start()
    return waiting


def _serve(waiting: _Queue) -> None:
    while True:
        _take_turn(waiting)


def _take_turn(waiting: _Queue) -> None:
    """One chunk, then to the back of the queue, so that a long query does not hold up a short one."""
    run_chunk = waiting.get()
    if run_chunk():
        waiting.put(run_chunk)


def _forget_workers() -> None:
    global _pools_lock
    _pools.clear()
    _pools_lock = threading.Lock()


if hasattr(os, "register_at_fork"):  # a forked child has none of its parent's threads
    os.register_at_fork(after_in_child=_forget_workers)
