"""Every function agrees with its twin on random series of any size and scale."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reference import assert_matches
from tests.support import columns, load_series
from tests.twins import TWINS, other_of


@st.composite
def positive_series(draw):
    """Noise, with some mixture of a random walk, a trend and a season."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    time = np.arange(draw(st.integers(48, 300)))
    walk, trend, season = (draw(st.sampled_from([0, 1, 5])) for _ in range(3))
    y = random.normal(size=len(time)) + walk * random.normal(size=len(time)).cumsum()
    y += trend * time / 10 + season * np.sin(np.pi * time / 6)
    return (y - y.min() + 10) * 10.0 ** draw(st.integers(-3, 4))


@pytest.mark.parametrize("twin", TWINS, ids=lambda twin: f"{twin.function}({twin.options})")
@settings(max_examples=3)
@given(series=st.lists(positive_series(), min_size=6, max_size=6))
def test_agrees_with_its_twin(con, twin, series):
    load_series(con, dict(enumerate(series)), 12, other=np.concatenate([other_of(y) for y in series]))
    arguments = ", ".join(filter(None, ["'series', 'time', 'value', key := 'key'", twin.options]))
    result = columns(con, f"FROM {twin.function}({arguments})")
    assert set(result["error"]) == {None}
    for key, y in enumerate(series):
        for name, expected in twin.compute(y).items():
            actual = result[name][result["key"] == key]
            assert_matches(actual, np.broadcast_to(expected, max(len(actual), 1)), twin.tolerance)
