import duckdb
import numpy as np
import pytest
from scipy import signal
from statsmodels.tsa.adfvalues import mackinnonp

from tests.reference import assert_matches
from tests.support import columns, load_series
from tests.toolbox.calls import apply, apply_to_rows, noise


def rejections(con, function, matrix, options=""):
    p_values = apply_to_rows(con, function, matrix, options)["p_value"]
    assert np.isfinite(p_values).all()
    return np.mean(p_values < 0.05)


@pytest.mark.parametrize("function", ["ts_ljung_box", "ts_box_pierce", "ts_jarque_bera"])
@pytest.mark.parametrize("missing", [0, 0.3])
def test_noise_is_rejected_one_time_in_twenty(con, function, missing):
    assert rejections(con, function, noise(2000, 300, missing=missing)) == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("kind", ["none", "drift", "trend"])
@pytest.mark.parametrize(("length", "missing"), [(25, 0), (200, 0), (200, 0.1)])
def test_a_random_walk_is_rejected_one_time_in_twenty(con, kind, length, missing):
    walks = noise(2000, length).cumsum(axis=1) + 0 * noise(2000, length, seed=1, missing=missing)
    assert rejections(con, "ts_adf", walks, f"type := '{kind}'") == pytest.approx(0.05, abs=0.015)


@pytest.mark.parametrize("kind", ["drift", "trend"])
@pytest.mark.parametrize(("gap", "least"), [(slice(120, 180), 0.035), (slice(50, 250), 0.01)])
def test_a_long_gap_never_makes_adf_reject_too_often(con, kind, gap, least):
    walks = noise(2000, 300).cumsum(axis=1)
    walks[:, gap] = np.nan
    assert least < rejections(con, "ts_adf", walks, f"type := '{kind}'") < 0.065


def test_false_nulls_are_rejected(con):
    autoregressions = signal.lfilter([1], [1, -0.5], noise(200, 200))
    for function in ("ts_ljung_box", "ts_box_pierce", "ts_adf"):
        assert rejections(con, function, autoregressions) > 0.95
    assert rejections(con, "ts_jarque_bera", np.exp(noise(200, 200))) > 0.95


@pytest.mark.parametrize(
    ("length", "period", "options", "df"),
    [(200, 1, "", 10), (200, 12, "", 24), (60, 12, "", 12), (4, 1, "", 1), (20, 1, "dof := 6", 1)],
)
def test_default_portmanteau_lags(con, length, period, options, df):
    assert apply(con, "ts_ljung_box", noise(length), options, period)["df"] == df


def test_lags_must_leave_a_degree_of_freedom(con):
    with pytest.raises(duckdb.Error, match="lags must be above dof"):
        apply(con, "ts_ljung_box", noise(50), "lags := 2, dof := 2")


def test_more_lags_than_values_is_an_error(con):
    assert "too short" in apply(con, "ts_ljung_box", noise(10), "lags := 10")["error"][0]


def test_a_lag_without_pairs_is_not_counted(con):
    y = noise(81)
    y[[t for t in range(81) if t % 4 > 1]] = np.nan
    result = apply(con, "ts_ljung_box", y, "lags := 4")
    assert result["df"] == 3
    assert "no pair" in result["note"][0]


def test_dof_shrinks_jarque_bera(con):
    plain, fitted = (apply(con, "ts_jarque_bera", noise(50), f"dof := {dof}") for dof in (0, 5))
    assert fitted["statistic"] == pytest.approx(plain["statistic"] * 45 / 50)


def adf_by_definition(y, lags, terms):
    changes, time = np.diff(y, prepend=np.nan), np.arange(lags + 1, len(y))
    design = [y[time - 1], *(changes[time - k] for k in range(1, lags + 1)), *(time**p for p in range(terms))]
    matrix = np.transpose([*design[::-1], changes[time]])
    matrix = matrix[~np.isnan(matrix).any(axis=1)]
    # With the level as the last regressor, its t ratio can be read from the R factor.
    r = np.linalg.qr(matrix, mode="r")
    return np.sign(r[-2, -2]) * r[-2, -1] / abs(r[-1, -1]) * np.sqrt(len(matrix) - len(design))


_SERIES = {
    "gaps": noise(900, missing=0.02) + noise(900, seed=1).cumsum(),
    "smooth": 100 * np.sin(np.arange(900) / 30) + noise(900, missing=0.01) / 1000,
    "steep": 1000 * np.arange(900) + noise(900),
    "twice integrated": noise(900).cumsum().cumsum(),
}


@pytest.mark.parametrize("name", _SERIES)
@pytest.mark.parametrize(("terms", "kind"), list(enumerate(["none", "drift", "trend"])))
@pytest.mark.parametrize("lags", [0, 12])
def test_adf_is_its_regression_on_hard_series(con, name, terms, kind, lags):
    result = apply(con, "ts_adf", _SERIES[name], f"lags := {lags}, type := '{kind}'", 7)
    assert_matches(result["statistic"], adf_by_definition(_SERIES[name], lags, terms), 1e-7)


@pytest.mark.parametrize(("kind", "theirs"), [("none", "n"), ("drift", "c"), ("trend", "ct")])
def test_long_series_have_mackinnons_p_values(con, kind, theirs):
    result = apply_to_rows(con, "ts_adf", noise(100, 2000).cumsum(axis=1), f"type := '{kind}'")
    expected = [mackinnonp(statistic, theirs) for statistic in result["statistic"]]
    assert result["p_value"] == pytest.approx(expected, abs=0.01)


def test_default_adf_lags_step_down_among_gaps(con):
    result = apply(con, "ts_adf", noise(1000, missing=0.2), period=7)
    assert result["lags"][0] < 5
    assert result["stationary"][0]
    assert "lags" in result["note"][0]


@pytest.mark.parametrize("y", [0.1 * np.arange(60), np.arange(60) % 2, np.sin(np.arange(60)), [0] * 59 + [1]])
def test_an_exact_rule_has_no_adf(con, y):
    assert "exact rule" in apply(con, "ts_adf", y)["error"][0]


@pytest.mark.parametrize("function", ["ts_ljung_box", "ts_jarque_bera", "ts_adf"])
def test_units_and_origin_change_no_statistic(con, function):
    y = noise(100, missing=0.03)
    statistics = apply(con, function, {0: y, 1: y * 1e150, 2: y * 1e-170, 3: y + 1e7})["statistic"]
    assert_matches(statistics, np.full(4, statistics[0]), 1e-6)


def test_residuals_then_ljung_box(con):
    y = noise(120).cumsum()
    y[115] = np.nan
    expected = apply(con, "ts_ljung_box", y[12:] - y[:-12], period=12)["statistic"]
    load_series(con, {"sound": y, "broken": [1, np.inf, 2]}, 12)
    result = columns(
        con,
        """WITH fit AS (FROM ts_residuals('series', 'time', 'value', key := 'key', model := 'snaive'))
           FROM ts_ljung_box('fit', 'time', 'residual', key := 'key') ORDER BY key""",
    )
    assert "infinite" in result["error"][0]
    assert_matches(result["statistic"][1], expected, 1e-9)


@pytest.mark.parametrize("function", ["ts_ljung_box", "ts_jarque_bera", "ts_acf", "ts_cusum", "ts_shewhart"])
def test_rounding_is_not_variation(con, function):
    assert "is constant" in apply(con, function, np.resize([0.1 + 0.2, 0.3, 0.3], 60))["error"][0]
    assert apply(con, function, 1e12 + noise(60))["error"][0] is None
