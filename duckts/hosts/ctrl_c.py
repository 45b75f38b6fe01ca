"""Lets a UDF on one of DuckDB's threads see Ctrl-C.

Python runs signal handlers on the main thread only, and that thread is inside DuckDB, waiting for the UDF.
`faulthandler` can add a native handler from any thread: it writes to a pipe, then passes the signal on.
"""

from __future__ import annotations

import contextlib
import faulthandler
import os
import signal
import threading
from collections.abc import Callable, Iterator


class _Listener:
    """Listens while any UDF is running."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.users = self.presses = 0
        self.pipe = (-1, -1)

    def join(self) -> int:
        with self.lock:
            if not self.users:
                self.pipe = os.pipe()
                for end in self.pipe:
                    os.set_blocking(end, False)
                faulthandler.register(signal.SIGINT, self.pipe[1], all_threads=False, chain=True)
            self.users += 1
        return self.count_presses()

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                faulthandler.unregister(signal.SIGINT)
                for end in self.pipe:
                    os.close(end)

    def count_presses(self) -> int:
        with self.lock, contextlib.suppress(BlockingIOError):
            self.presses += bool(os.read(self.pipe[0], 1 << 16))
        return self.presses


_listener = _Listener()


@contextlib.contextmanager
def ctrl_c_pressed() -> Iterator[Callable[[], bool]]:
    """Yields a test of whether Ctrl-C was pressed within the block."""
    # A program with a handler of its own has said that Ctrl-C means something else. Windows has no such hook.
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler or not hasattr(
        faulthandler, "register"
    ):
        yield bool
        return
    before = _listener.join()
    try:
        yield lambda: _listener.count_presses() > before
    finally:
        _listener.leave()
