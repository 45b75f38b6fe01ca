"""Running the `duckts` command as a user does."""

import contextlib
import os
import pty
import select
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
DUCKTS = [sys.executable, "-m", "duckts"]

# Minutes of work in one call of a function.
SLOW_QUERY = """WITH noise AS (SELECT i % 2000 AS k, i // 2000 AS t, sin(i * i) AS y FROM range(2000000) r(i))
SELECT count(forecast) FROM ts_forecast('noise', 't', 'y', key := 'k', period := 12,
model := 'arima(0:5,0,0:5)(0:2,0,0:2)')""".replace("\n", " ")


def environment(**extra):
    return os.environ | {"PYTHONPATH": str(ROOT)} | {name: str(value) for name, value in extra.items()}


def run(*command, env=None, **options):
    options = {"input": "", "capture_output": True, "text": True, "timeout": 600} | options
    return subprocess.run(list(map(str, command)), env=env or environment(), **options)


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Terminal:
    """A command on a pseudo-terminal, where typing Ctrl-C is a signal."""

    def __init__(self, *command, env=None):
        self._terminal, inner = pty.openpty()
        # A suite run as a background job ignores Ctrl-C, and its children would inherit that.
        take_terminal = (
            "import os, signal, sys; signal.signal(signal.SIGINT, signal.SIG_DFL);"
            "os.login_tty(0); os.execv(sys.argv[1], sys.argv[1:])"
        )
        self.process = subprocess.Popen(
            [sys.executable, "-c", take_terminal, *map(str, command)],
            stdin=inner,
            env=(env or environment()) | {"TERM": "dumb", "COLUMNS": "80"},
        )
        os.close(inner)
        self._unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self._terminal)

    def type(self, text):
        os.write(self._terminal, text.encode())

    def expect(self, text, seconds=300):
        """What was shown up to the text."""
        deadline = time.monotonic() + seconds
        while text.encode() not in self._unread:
            more = b""
            if select.select([self._terminal], [], [], max(0, deadline - time.monotonic()))[0]:
                with contextlib.suppress(OSError):
                    more = os.read(self._terminal, 65536)
            assert more, f"expected {text!r} after {self._unread!r}"
            self._unread += more
        shown, _, self._unread = self._unread.partition(text.encode())
        return shown.decode(errors="replace")
