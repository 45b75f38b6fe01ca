import numpy as np
import pytest
from numpy.testing import assert_allclose

from tests.decomposition.calls import call, wave, with_gaps
from tests.support import rows

SOURCE = "WITH s(t, y) AS (VALUES (1, NULL), (2, 2), (3, NULL), (5, 8), (6, 9), (7, NULL))"


@pytest.mark.parametrize(
    ("options", "values", "filled"),
    [
        ("", [None, 2, None, None, 8, 9, None], [4]),
        (", method := 'linear'", [None, 2, 4, 6, 8, 9, None], [3, 4]),
        (", method := 'previous'", [None, 2, 2, 2, 8, 9, 9], [3, 4, 7]),
        (", fill := 0", [None, 2, None, 0, 8, 9, None], [4]),
    ],
)
def test_absent_steps_and_nulls(con, options, values, filled):
    result = rows(con, f"{SOURCE} FROM ts_fill_gaps('s', 't', 'y'{options}) ORDER BY t")
    assert [row["value"] for row in result] == values
    assert [row["t"] for row in result if row["was_filled"]] == filled


def test_until_adds_steps_at_the_end(con):
    result = rows(
        con, f"{SOURCE} FROM ts_fill_gaps('s', 't', 'y', method := 'previous', until := 9) ORDER BY t"
    )
    assert [(row["t"], row["value"]) for row in result[-2:]] == [(8, 9), (9, 9)]


def test_seasonal_follows_the_season_through_a_long_gap(con):
    truth, gaps = 40 + 0.1 * np.arange(120) + wave(120, 12, 8), [3, *range(50, 65)]
    result = call(con, "ts_fill_gaps", [with_gaps(truth, gaps), truth], "method := 'seasonal'")
    assert_allclose(result["value"], np.tile(truth, 2), atol=0.05)
    assert np.flatnonzero(result["was_filled"]).tolist() == gaps
    assert (result["value"][4:50] == truth[4:50]).all()


def test_seasonal_keeps_a_series_that_was_never_negative_so(con):
    y = np.maximum(wave(96, 12, 10), 0) * np.linspace(2, 0.1, 96)
    assert call(con, "ts_fill_gaps", with_gaps(y, slice(75, 83)), "method := 'seasonal'")["value"].min() == 0


def test_seasonal_steps_down_to_lines_and_says_so(con):
    result = call(con, "ts_fill_gaps", [1, 2, np.nan, 6], "method := 'seasonal'")
    assert result["value"][2] == 4
    assert "by lines" in result["note"][0]
