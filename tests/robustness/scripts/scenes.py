"""Scenes that need a process of their own. The one named on the command line prints what it found."""

import concurrent.futures
import gc
import itertools
import json
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress

import duckdb
import numpy as np

import duckts
from duckts.series.grid import runs_from
from tests.robustness.children import peak_bytes

TABLE = """CREATE TABLE IF NOT EXISTS s AS
    SELECT k, t, 20 + k + t % 4 + sin(t * t + k) AS y FROM range(6) a(k), range(40) b(t)"""
MEAN = "SELECT ts_summary(t, y).mean FROM s GROUP BY k ORDER BY k"
# Between them they import Numba, SciPy's parts and the model families.
FIRST_CALLS = [
    f"FROM {function}('s', 't', 'y', key := 'k', period := 4{options}) ORDER BY ALL"
    for function, options in [
        ("ts_forecast", ", model := 'arima'"),
        ("ts_forecast", ", model := 'ets'"),
        ("ts_forecast", ", model := 'tslm(trend, errors = arima)'"),
        ("ts_forecast", ""),
        ("ts_fit_lm", ""),
        ("ts_ljung_box", ""),
        ("ts_adf", ""),
        ("ts_decompose", ", method := 'seats'"),
    ]
]


def connected(*arguments):
    return duckts.connect(*arguments).execute(TABLE)


def first_calls_at_once():
    con, together = duckdb.connect().execute(TABLE), threading.Barrier(len(FIRST_CALLS))

    def run(query):
        together.wait()
        cursor = duckts.register(con.cursor())
        together.wait()
        return [cursor.sql(query).fetchall() for _ in range(3)]

    with concurrent.futures.ThreadPoolExecutor(len(FIRST_CALLS)) as threads:
        at_once = list(threads.map(run, FIRST_CALLS))
    duckts.register(con)
    return [seen == 3 * [con.sql(q).fetchall()] for q, seen in zip(FIRST_CALLS, at_once, strict=True)]


def importing_from_both_ends():
    """One query enters ARIMA's package while another is on its way there from a module inside it."""
    con, entered = connected(), threading.Event()
    other, forecast, adjust = duckts.register(con.cursor()), FIRST_CALLS[0], FIRST_CALLS[-1]

    def linger(event, arguments):
        if event == "import" and arguments[0] == "duckts.models.arima" and not entered.is_set():
            entered.set()
            time.sleep(1)

    sys.addaudithook(linger)
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        first = thread.submit(lambda: other.sql(adjust).fetchall())
        assert entered.wait(60)
        second = con.sql(forecast).fetchall()
    return [first.result() == con.sql(adjust).fetchall(), second == con.sql(forecast).fetchall()]


def closing_in_any_order():
    expected, agreed = connected().sql(MEAN).fetchall(), []
    for order in itertools.permutations(range(3)):
        still_open = {place: connected(":memory:shared") for place in range(3)}
        for place in order:
            still_open.pop(place).close()
            cursors = [duckts.register(con.cursor()) for con in list(still_open.values())[:1]]
            agreed += [con.sql(MEAN).fetchall() == expected for con in (*still_open.values(), *cursors)]
    return agreed


def _means_afresh(_=None):
    return connected().sql(MEAN).fetchall()


def forking_after_use():
    con = connected()
    expected = con.sql(MEAN).fetchall()
    with multiprocessing.get_context("fork").Pool(2) as children:
        found = children.map_async(_means_afresh, range(2)).get(120)
    return [result == expected for result in (*found, con.sql(MEAN).fetchall())]


def interrupting():
    """By Ctrl-C and by `interrupt`. Each query would take many minutes."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    con = connected().execute("SET enable_progress_bar = false")
    con.execute(
        "CREATE TABLE wide AS SELECT k, t, sin(t * t + k) AS y FROM range(2000) a(k), range(300) b(t)"
    )
    slow = "FROM ts_accuracy('wide', 't', 'y', key := 'k', model := 'arima', horizon := 1, folds := 250)"
    endless = "FROM ts_summary('s', 't', 'y', key := 'k'), range(1e13::BIGINT) r(i) WHERE hash(i, n) = 0"
    expected, agreed = con.sql(MEAN).fetchall(), []
    for stop, query in ((lambda: os.kill(os.getpid(), signal.SIGINT), slow), (con.interrupt, endless)):
        threading.Timer(1, stop).start()
        # Nested, because Python's KeyboardInterrupt can come just after DuckDB's error.
        with suppress(KeyboardInterrupt), suppress(RuntimeError, duckdb.Error):
            con.execute(query).fetchall()
            raise AssertionError("the query ran to its end")
        agreed.append(con.sql(MEAN).fetchall() == expected)
    return agreed


def growth():
    """Bytes of peak memory, open files, threads and objects that the queries add, once caches have filled."""
    con, count = connected(), int(sys.argv[2])

    def use_after(queries):
        for i in queries:
            con.sql(f"FROM ts_forecast('s', 't', 'y', key := 'k', model := 'ses', fill := {i})").fetchall()
        gc.collect()
        return peak_bytes(), len(os.listdir("/dev/fd")), threading.active_count(), sys.getallocatedblocks()

    before, after = use_after(range(-300, 0)), use_after(range(count))
    return [late - early for early, late in zip(before, after, strict=True)]


def one_kernel():
    """Not through SQL, where any query compiles dozens."""
    return runs_from(np.array([5]), np.array([3])).flat.tolist()


print(json.dumps(globals()[sys.argv[1]]()))
