"""Progress and Ctrl-C, in a real process on a terminal."""

import os
import select
import signal
import subprocess
import sys
import time

import pytest

pty = pytest.importorskip("pty")

# Hours of work, so only an interrupt can end it.
SCRIPT = """
import duckdb, duckts
con = duckts.connect()
con.execute("SET enable_progress_bar = false")
con.execute("CREATE TABLE s AS SELECT k, t, random() + t % 12 AS v FROM range(5000) a(k), range(300) b(t)")
call = "ts_accuracy('s', 't', 'v', key := 'k', model := 'arima', period := 12, horizon := 1, folds := 200)"
try:
    con.sql(f"SELECT sum(mae) FROM {call}").fetchall()
except (KeyboardInterrupt, RuntimeError, duckdb.Error):
    print("stopped, then", con.sql("SELECT ts_summary(t, t).mean FROM s WHERE k = 0").fetchall())
"""


def read_until(terminal, wanted):
    seen, deadline = b"", time.monotonic() + 240
    while wanted not in seen:
        assert select.select([terminal], [], [], deadline - time.monotonic())[0], seen
        seen += os.read(terminal, 4096)
    return seen


def test_a_long_query_shows_progress_and_stops_on_ctrl_c():
    terminal, child_end = pty.openpty()
    process = subprocess.Popen(
        [sys.executable, "-c", SCRIPT],
        stdout=child_end,
        stderr=child_end,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(child_end)
    try:
        assert b"ts_accuracy: " in read_until(terminal, b" of 5,000 series")
        process.send_signal(signal.SIGINT)
        assert b"stopped, then [(149.5,)]" in read_until(terminal, b")]")
        assert process.wait(60) == 0
    finally:
        process.kill()
        os.close(terminal)
