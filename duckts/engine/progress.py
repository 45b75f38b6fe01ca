"""A line on the terminal that counts the series of a long query."""

from __future__ import annotations

import contextlib
import functools
import sys
import threading
import time
from collections.abc import Iterator

_QUIET_SECONDS = 2.0
_CLEAR_LINE = "\r\x1b[K"


class Meter:
    """Shared by all the UDF calls of one function in one query."""

    def __init__(self, name: str, total: int | None) -> None:
        self._name, self._total = name, total
        self._began = time.monotonic()
        self._done = 0
        self._shown = False
        self._lock = threading.Lock()

    def advance(self, series: int) -> None:
        with self._lock:
            self._done += series

    def show(self) -> None:
        seconds = time.monotonic() - self._began
        if seconds >= _QUIET_SECONDS and sys.stderr and sys.stderr.isatty():
            of_total = f" of {self._total:,}" if self._total else ""
            self._write(f"{self._name}: {self._done:,}{of_total} series, {seconds:.0f} s")

    def hide(self) -> None:
        if self._shown:
            self._write("")

    def _write(self, line: str) -> None:
        self._shown = bool(line)
        print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)


@functools.lru_cache(maxsize=16)
def _meter_of(name: str, query: int, total: int | None) -> Meter:
    return Meter(name, total)


@contextlib.contextmanager
def meter(name: str, query: int, total: int | None) -> Iterator[Meter]:
    """No call knows that it is the query's last, so each one clears the line behind it."""
    shared = _meter_of(name, query, total)
    try:
        yield shared
    finally:
        shared.hide()
