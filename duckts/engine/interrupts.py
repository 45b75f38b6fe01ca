"""How a host tells a running UDF that its query was interrupted. DuckDB itself looks only between calls."""

from __future__ import annotations

import contextlib
import contextvars
from collections.abc import Callable, Iterator

_is_interrupted: contextvars.ContextVar[Callable[[], bool]] = contextvars.ContextVar("is_interrupted")


class Interrupted(Exception):
    pass


@contextlib.contextmanager
def watching(is_interrupted: Callable[[], bool]) -> Iterator[None]:
    """A UDF called within this block, on this thread, polls `is_interrupted` while it waits."""
    token = _is_interrupted.set(is_interrupted)
    try:
        yield
    finally:
        _is_interrupted.reset(token)


def check() -> None:
    if _is_interrupted.get(bool)():
        raise Interrupted("Query interrupted")
