"""Threads, forks, interrupts and other processes change no result."""

import concurrent.futures
import os
import shutil
import sys
import threading

import numpy as np
import pytest

from duckts.engine.pool import map_chunks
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


def test_a_short_call_waits_for_one_chunk_of_a_long_one():
    turns, long_began, short_queued = [], threading.Event(), threading.Event()

    def long_work(start, stop):
        long_began.set()
        assert short_queued.wait(60)
        turns.append("long")

    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        a_chunk_each = np.full(3, 1_000_000)
        running = thread.submit(map_chunks, long_work, a_chunk_each, 1, "long")
        assert long_began.wait(60)
        map_chunks(lambda *_: turns.append("short"), np.array([1]), 1, "short", short_queued.set)
        running.result()
    assert turns == ["long", "short", "long", "long"]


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
