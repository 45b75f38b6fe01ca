"""What holds for all functions of series alike."""

import math

import numpy as np
import pytest

import duckts
from duckts.functions import declarations
from duckts.functions.declaration import SeriesFunction, Shape
from tests.support import load_series, rows

FUNCTIONS = [d for d in declarations().values() if isinstance(d, SeriesFunction)]
each_function = pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.name)


def ordinary_series():
    random = np.random.default_rng(7)
    series = {}
    for key in range(8):
        t = np.arange(40 + 9 * key)
        series[f"k{key}"] = 100 + t + 12 * np.sin(t * np.pi / 6) + random.normal(0, 3, len(t))
    series["k2"][[0, 1, 17]] = series["k5"][[30, 31, -1]] = np.nan
    return series


def degenerate_series():
    noise = np.random.default_rng(3).normal(10, 1, 60)
    return {
        "constant": np.full(60, 7.0),
        "zeros": np.zeros(60),
        "one": [3],
        "two": [3, 4],
        "three": [3, 4, 2],
        "nulls": np.full(9, np.nan),
        "ends only": [1, *[np.nan] * 50, 2],
        "every other": np.where(np.arange(60) % 2, np.nan, noise),
        "line": np.arange(1.0, 61),
        "spike": np.where(np.arange(60) == 40, 1e12, noise),
        "tiny": noise * 1e-150,
        "huge": noise * 1e150,
        "negative": -noise,
    }


def table_call(function, source):
    other = "'value', " * (function.name == "ts_ccf")
    return f"{function.name}('{source}', 'time', 'value', {other}key := 'key')"


def by_key(result):
    found = {}
    for r in result:
        found.setdefault(r.pop("key"), []).append(r)
    return found


def numbers_in(value):
    if isinstance(value, dict | list):
        return [
            x for item in (value.values() if isinstance(value, dict) else value) for x in numbers_in(item)
        ]
    return [value] if isinstance(value, float) else []


@pytest.fixture(scope="module")
def one_thread():
    return duckts.connect(config={"threads": 1})


@each_function
def test_forms_row_order_threads_and_neighbours_change_nothing(con, one_thread, function):
    series = ordinary_series()
    load_series(con, series, period=12)
    expected = by_key(rows(con, f"FROM {table_call(function, 'series')}"))
    assert expected["k7"][0]["error"] is None

    other = ", value" * (function.name == "ts_ccf")
    grouped = rows(con, f"SELECT key, {function.name}(time, value{other}) AS result FROM series GROUP BY key")
    assert {
        r["key"]: [r["result"]] if function.shape == Shape.ONE else r["result"] for r in grouped
    } == expected

    load_series(one_thread, {key: series[key] for key in ("k2", "k7")}, period=12)
    shuffled = "WITH shuffled AS (FROM series ORDER BY hash(time, key)) "
    alone = by_key(rows(one_thread, f"{shuffled} FROM {table_call(function, 'shuffled')}"))
    assert alone == {key: expected[key] for key in ("k2", "k7")}


@each_function
def test_degenerate_series_give_finite_values_or_a_reason(con, function):
    series = degenerate_series()
    load_series(con, series, period=12)
    result = by_key(rows(con, f"FROM {table_call(function, 'series')}"))
    assert result.keys() == series.keys()
    for key, own in result.items():
        numbers = numbers_in(own)
        assert all(map(math.isfinite, numbers)), key
        assert numbers or own[0]["error"] or own[0]["note"], key
        assert not (numbers and own[0]["error"]), key
