"""Threads, forks, interrupts and other processes change no result."""

import concurrent.futures
import os
import shutil
import sys

import pytest

import duckts
from tests.commands import ROOT, environment, succeed
from tests.robustness.children import finish, start

COMPILING = "duckts: compiling"


@pytest.mark.parametrize(
    ("scene", "checks"),
    [
        ("first_calls_at_once", 8),
        ("importing_from_both_ends", 2),
        ("closing_in_any_order", 30),
        ("forking_after_use", 3),
        ("interrupting", 2),
    ],
)
def test_results_stay_the_same(scene, checks):
    assert finish(start("scenes.py", scene))[0] == [True] * checks


def test_queries_leak_nothing():
    """DUCKTS_LEAK_QUERIES=10000 gives the long form."""
    queries = int(os.environ.get("DUCKTS_LEAK_QUERIES", 200))
    (peak, files, threads, objects), _ = finish(start("scenes.py", "growth", queries))
    assert (files, threads) == (0, 0)
    assert peak < 20 << 20
    assert objects < 1000  # each query makes thousands


def test_a_short_query_does_not_wait_for_a_long_one():
    con = duckts.connect(config={"threads": 1})
    con.execute("CREATE TABLE s AS SELECT k, t, sin(t * t + k) AS y FROM range(150) a(k), range(100) b(t)")
    other, answered = duckts.register(con.cursor()), 0
    short = "SELECT ts_diff(t, t)[2].diff FROM s WHERE k = 0"
    slow = "FROM ts_accuracy('s', 't', 'y', key := 'k', model := 'arima', horizon := 1, folds := 40)"
    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        running = thread.submit(lambda: other.sql(slow).fetchall())
        while not running.done():
            assert con.sql(short).fetchall() == [(1,)]
            answered += 1
    assert len(running.result()) == 150
    assert answered > 3


def test_two_processes_compile_at_once_and_a_damaged_cache_is_mended(tmp_path):
    def compiles(processes=1):
        children = [start("scenes.py", "one_kernel", DUCKTS_CACHE_DIR=tmp_path) for _ in range(processes)]
        results = [finish(child) for child in children]
        assert [printed for printed, _ in results] == [[5, 6, 7]] * processes
        return any(COMPILING in said for _, said in results)

    assert compiles(processes=2)
    assert not compiles()
    cut, flipped = entries = sorted(tmp_path.iterdir())
    cut.write_bytes(cut.read_bytes()[:100])
    flipped.write_bytes(flipped.read_bytes()[:-50] + bytes(50))
    assert compiles()
    assert not compiles()
    assert sorted(tmp_path.iterdir()) == entries


def test_code_that_outlives_an_upgrade_is_not_cached_as_the_new(tmp_path):
    shutil.copytree(ROOT / "duckts", tmp_path / "duckts")
    script = """if True:
        import pathlib, numpy as np
        from duckts.series import grid
        source = pathlib.Path(grid.__file__)
        source.write_text(source.read_text().replace("= start + i", "= start - i"))
        print(grid.runs_from(np.array([5]), np.array([2])).flat)"""
    where = {
        "cwd": tmp_path,
        "env": environment(DUCKTS_CACHE_DIR=tmp_path / "cache", PYTHONDONTWRITEBYTECODE=1),
    }
    assert [succeed(sys.executable, "-c", script, **where) for _ in range(2)] == ["[5 6]\n", "[5 4]\n"]
