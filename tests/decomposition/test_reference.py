"""R's answers on real data."""

import pytest

from tests.reference import assert_matches, cases, load_case
from tests.support import columns

SMOOTHERS = {
    "ma5": "span := 5",
    "ma3": "span := 3",
    "ma_2x4": "span := 4",
    "ma_2x6": "span := 6",
    "ma_2x12": "span := 12",
    "ma4_uncentred": "span := 4, align := 'trailing'",
    "trailing_ma5": "span := 5, align := 'trailing'",
    "median3": "method := 'median', span := 3",
    "median5": "method := 'median', span := 5",
    "hanning": "method := 'hanning'",
    "loess": "method := 'loess'",
}
STL_OPTIONS = {
    "stl_births_periodic_robust": "seasonal_window := 'periodic', trend_window := 13, robust := true",
    "stl_births_periodic": "seasonal_window := 'periodic'",
    "stl_elecequip_s5": "seasonal_window := 5",
    "stl_elecequip_s5_no_jumps": "seasonal_window := 5, jumps := false",
    "stl_elecequip_s7_robust_no_jumps": "seasonal_window := 7, robust := true, jumps := false",
    "stl_beer_s7_degree1": "seasonal_window := 7, seasonal_degree := 1",
    "stl_employment_feasts_default": "",
    "stl_beverage_feasts_default": "",
    "stl_employment_t7_periodic_robust": "trend_window := 7, seasonal_window := 'periodic', robust := true",
    "stl_employment_infinite_trend_window": "trend_window := 10000357",
    "mstl_taylor": "",
    "mstl_taylor_no_jumps": "jumps := false",
}
COMPONENTS = {
    "trend": "trend",
    "seasonal": "seasonal",
    "season_year": "seasonal",
    "season_48": "seasonals[1]",
    "season_336": "seasonals[2]",
    "remainder": "remainder",
    "random": "remainder",
    "season_adjust": "adjusted",
}


def run(con, case, function, options="", select="*"):
    load_case(con, case)
    arguments = ", ".join(filter(None, ["'series', 'time', 'y'", options]))
    order = "" if function in ("ts_summary", "ts_kpss") else "ORDER BY time"
    return columns(con, f"SELECT {select} FROM {function}({arguments}) {order}")


def check_components(con, case, options, tolerance):
    names = [name for name in case["values"] if name in COMPONENTS]
    result = run(con, case, "ts_decompose", options, ", ".join(f"{COMPONENTS[n]} AS c_{n}" for n in names))
    assert len(names) >= 3
    for name in names:
        assert_matches(result[f"c_{name}"], case["values"][name], tolerance)


@pytest.mark.parametrize("case", cases("moments", lambda case: case["id"].startswith("moments")))
def test_moments(con, case):
    result, expected = run(con, case, "ts_summary"), case["values"]
    for name in ("n", "median", "skewness", "kurtosis"):
        assert_matches(result[name], expected[name], 1e-9)
    assert_matches(result["variance"], expected["var_n1"], 1e-9)
    assert_matches(result["mean"], expected["mean"], 1e-9, scale=expected["var_n"] ** 0.5)


@pytest.mark.parametrize("case", cases("smoothing"))
def test_smoothing(con, case):
    (options,) = (options for prefix, options in SMOOTHERS.items() if case["id"].startswith(f"{prefix}_"))
    shift = 2 if "uncentred" in case["id"] else 0  # R's window has two steps after its own
    result = run(con, case, "ts_smooth", options, f"lead(smooth, {shift}) OVER (ORDER BY time) AS smooth")
    assert_matches(result["smooth"], case["values"]["value"], 1e-9)


@pytest.mark.parametrize("case", cases("classical_decomposition"))
def test_classical(con, case):
    check_components(con, case, f"method := 'classical', type := '{case['id'].split('_')[1]}'", 1e-9)


@pytest.mark.parametrize("case", cases("stl"))
def test_stl(con, case):
    check_components(con, case, STL_OPTIONS[case["id"]], 1e-8)


@pytest.mark.parametrize("case", cases("stationarity", lambda case: case["id"].startswith("kpss")))
def test_kpss(con, case):
    result = run(con, case, "ts_kpss", "type := 'trend'" if "_tau_" in case["id"] else "")
    for name, expected in case["values"].items():
        assert_matches(result[name], expected, 1e-9)


@pytest.mark.parametrize("case", cases("stationarity", lambda case: case["id"].startswith("ndiffs")))
def test_differences_and_strengths(con, case):
    result, expected = run(con, case, "ts_summary"), case["values"]
    assert result["nsdiffs"] == expected["nsdiffs"]
    assert result["ndiffs"] == expected.get("ndiffs_after_seasonal", expected["ndiffs"])
    assert run(con, case, "ts_summary", "period := 1")["ndiffs"] == expected["ndiffs"]
    for name in {"trend_strength", "seasonal_strength"} & set(expected):
        assert_matches(result[name], expected[name], 1e-8)
