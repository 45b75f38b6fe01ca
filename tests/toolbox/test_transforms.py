import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from tests.reference import assert_matches
from tests.support import columns, load_series, row
from tests.toolbox.calls import apply, call, noise


def test_differences_count_steps_not_rows(con):
    load_series(con, [1, 4, 9, 16, 25, 36])
    con.execute("DELETE FROM series WHERE value = 9")
    assert_matches(call(con, "ts_diff")["diff"], [np.nan, 3, np.nan, np.nan, 9, 11], 0)
    assert_matches(call(con, "ts_diff", "lag := 2")["diff"], [np.nan, np.nan, np.nan, 12, np.nan, 20], 0)


def test_a_series_shorter_than_its_lag_is_an_error(con):
    assert "too short" in apply(con, "ts_diff", [1, 2, 3], "lag := 1000000, differences := 100")["error"][0]


@given(
    power=st.floats(-2, 3) | st.sampled_from([0, 1e-12, -1e-7, 1e-310]),
    values=st.lists(st.floats(0.05, 200), min_size=2, max_size=20),
)
def test_the_inverse_inverts(con, power, values):
    load_series(con, values)
    sql = "SELECT ts_inv_boxcox(boxcox, power) AS y FROM ts_boxcox('series', 'time', 'value', power := ?)"
    np.testing.assert_allclose(columns(con, sql, [power])["y"], values, rtol=1e-10)


def test_a_positive_power_keeps_signs(con):
    load_series(con, [-4, 0, np.nan, 9])
    sql = "SELECT *, ts_inv_boxcox(boxcox, power) y FROM ts_boxcox('series', 'time', 'value', power := 0.5)"
    result = columns(con, sql)
    assert_matches(result["boxcox"], [-6, -2, np.nan, 4], 1e-14)
    assert_matches(result["y"], [-4, 0, np.nan, 9], 1e-14)


@pytest.mark.parametrize("arguments", ["NULL, 1", "1, NULL", "'NaN'::DOUBLE, 0", "2, -0.5", "3, -0.5"])
def test_the_inverse_is_null_where_no_value_fits(con, arguments):
    assert row(con, f"SELECT ts_inv_boxcox({arguments}) AS y") == {"y": None}


@pytest.mark.parametrize(
    ("values", "options", "why"),
    [
        ([1, 0, 2], "power := 0", "not positive"),
        ([1, -1, 2], "power := -1", "not positive"),
        ([1, 0, 2], "power := 1, scaled := true", "not positive"),
        ([1, -1, 2], "", "negative"),
        ([1e200, 2e200], "power := 2", "too large"),
        ([1e20, 2e20], "power := -1", "rounding"),
    ],
)
def test_values_that_a_power_cannot_take(con, values, options, why):
    assert why in apply(con, "ts_boxcox", values, options)["error"][0]


def growing(power, seed=0, missing=0.0):
    """Monthly values whose spread the power evens out."""
    level = np.repeat(np.geomspace(100, 3000, 40), 12)
    return level + 5 * (level / level[0]) ** (1 - power) * noise(480, seed=seed, missing=missing)


@pytest.mark.parametrize("power", [0, 0.5, 1])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_guerreros_power_minimises_his_criterion(con, power, missing):
    y = growing(power, missing=missing)[5:]
    years = y[7:].reshape(-1, 12)

    def criterion(trial):
        ratios = np.nanstd(years, axis=1, ddof=1) / np.nanmean(years, axis=1) ** (1 - trial)
        return ratios.std() / ratios.mean()

    best = optimize.minimize_scalar(criterion, bounds=(-0.9, 2), options={"xatol": 1e-8}).x
    chosen = apply(con, "ts_boxcox", {1: y, 2: y * 1e6}, period=12)["power"]
    assert chosen == pytest.approx(best, abs=1e-6)
    assert best == pytest.approx(power, abs=0.1)


def test_zeros_keep_the_chosen_power_positive(con):
    y = growing(-0.3)
    result = apply(con, "ts_boxcox", np.r_[0, y], period=12)
    assert (result["power"][0], result["boxcox"][0]) == (0.1, -10)
    assert "zeros" in result["note"][0]


@pytest.mark.parametrize("values", [[5], [5] * 30, [4, 6] * 15])
def test_a_series_that_cannot_choose_gets_power_one(con, values):
    result = apply(con, "ts_boxcox", values)
    assert_matches(result["boxcox"], np.subtract(values, 1), 1e-14)
    assert "power" in result["note"][0]


@pytest.mark.parametrize(("function", "name"), [("ts_diff", "diff"), ("ts_smooth", "smooth")])
def test_nulls_that_gaps_cause_have_a_note(con, function, name):
    result = apply(con, function, {"holed": np.resize([1, np.nan], 21), "whole": np.arange(21)})
    holed = result["key"] == "holed"
    assert np.isnan(result[name][holed]).all()
    assert all("ts_fill_gaps" in note for note in result["note"][holed])
    assert not any(result["note"][~holed])
