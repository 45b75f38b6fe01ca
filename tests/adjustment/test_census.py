"""Against X-13ARIMA-SEATS: the reference set, and figures that the program gave for one made-up series."""

import re

import numpy as np
import pytest
from dateutil.easter import easter

from tests.adjustment.simulation import adjust, disturbed
from tests.reference import assert_matches, cases, load_case
from tests.support import columns, load_series

_TABLES = {"10": "seasonal", "11": "adjusted", "12": "trend", "13": "remainder"}
_OPTIONS = {
    r"seasonalma=s(\w+)": r"seasonal_filter := '\1'",
    r"trendma=(\d+)": r"trend_window := \1",
    r"sigmalim=\((\d+) (\d+)\)": r"sigma_limits := [\1, \2]",
    r"mode=mult|function=log": "type := 'multiplicative'",
}


def decompose_case(con, case, options):
    load_case(con, case)
    method = case["id"].split("_")[0]
    return columns(
        con, f"FROM ts_decompose('series', 'time', 'y', method := '{method}', {options}) ORDER BY time"
    )


@pytest.mark.parametrize("case", cases("x11_seats", lambda case: "automatic" not in case["id"]))
def test_reference_case(con, case):
    modelled = "arima" in case["call"]
    options = [
        found.expand(sql) for spec, sql in _OPTIONS.items() if (found := re.search(spec, case["call"]))
    ]
    result = decompose_case(
        con, case, ", ".join([*options, "outliers := false" if modelled else "model := 'none'"])
    )
    letter = "s" if case["id"].startswith("seats") else "d"
    for number, column in _TABLES.items():
        assert_matches(result[column], case["values"][letter + number], 1e-3 if modelled else 1e-8)


@pytest.mark.parametrize(
    "case", cases("x11_seats", lambda case: re.search("(beverage|employment)_auto", case["id"]))
)
def test_the_programs_automatic_choices_without_large_calendar_effects(con, case):
    regular, seasonal = re.findall(r"\(.*?\)", case["values"]["chosen"]["arimamdl"].replace(" ", ","))
    result = decompose_case(con, case, f"type := 'multiplicative', model := 'arima{regular}{seasonal}'")
    assert_matches(result["adjusted"], case["values"].get("s11") or case["values"]["d11"], 1e-3)


def calendar_factors(months, coefficients):
    """The program's effects of weekdays, of a leap year, and of the day before Easter."""
    starts, ends = months.astype("M8[D]"), (months + np.timedelta64(1, "M")).astype("M8[D]")
    month = months.astype(int) % 12 + 1
    days, weekdays = (ends - starts).astype(int), np.busday_count(starts, ends)
    eves = np.array([easter(start.year) for start in starts.tolist()], "M8[D]") - np.timedelta64(1, "D")
    unusual_eves = (eves.astype("M8[M]") == months) - 0.266 * (month == 3) - 0.734 * (month == 4)
    effects = coefficients["1-Coefficient Trading Day$Weekday"] * (weekdays - 2.5 * (days - weekdays))
    effects += coefficients["Easter[1]$Easter[1]"] * unusual_eves
    return np.exp(effects) * np.where(month == 2, days / 28.25, 1)


@pytest.mark.parametrize("case", cases("x11_seats", lambda case: "air_automatic" in case["id"]))
def test_the_programs_automatic_choices_once_its_calendar_effects_are_taken_out(con, case):
    load_case(con, case)
    air = columns(con, "SELECT time, y FROM series ORDER BY time")
    factors = calendar_factors(air["time"].astype("M8[M]"), case["values"]["coefficients"])
    result = adjust(con, air["y"] / factors, "method := 'seats', type := 'multiplicative'")
    assert result["note"][0].endswith("without 1 spike")
    for number, column in _TABLES.items():
        assert_matches(result[column], case["values"]["s" + number], 1e-3)


PLAIN, PRODUCT = "method := 'x11', model := 'none'", "type := 'multiplicative'"
# Length, period, first season and options; then the seasonal and the trend at the start, middle and end.
# fmt: off
PINNED = [
    (131, 12, 4, f"{PLAIN}, {PRODUCT}",
     [1.0439697, 0.987692937, 0.998433548], [100.460458, 111.514842, 144.558451]),
    (40, 12, 9, PLAIN,
     [2.53027195, -4.87394221, 8.17281184], [99.5951124, 106.166991, 122.682024]),
    (70, 12, 1, f"{PLAIN}, {PRODUCT}, seasonal_filter := '3x9', trend_window := 23",
     [1.04098409, 0.99583099, 0.897582444], [101.52764, 108.803597, 128.080167]),
    (95, 4, 2, f"{PLAIN}, {PRODUCT}, seasonal_filter := '3x15', trend_window := 7",
     [1.03770644, 0.910406835, 0.995471031], [100.993019, 110.96024, 131.175929]),
    (45, 4, 3, f"{PLAIN}, seasonal_filter := '3x1', sigma_limits := [1, 2]",
     [2.79766751, 2.1925755, 5.37117151], [101.723317, 105.366741, 125.67114]),
    (90, 12, 0, f"{PLAIN}, seasonal_filter := 'stable', trend_window := 9",
     [6.0332617, -11.6801511, -0.943649143], [98.1616824, 110.990055, 128.296468]),
    (90, 12, 7, f"{PLAIN}, {PRODUCT}, seasonal_filter := '3x3'",
     [1.04142806, 0.889519594, 0.985078482], [100.652253, 110.984895, 129.253605]),
    (131, 12, 4, f"method := 'x11', {PRODUCT}",
     [1.04363945, 0.978211091, 1.00468501], [100.528541, 112.140844, 143.916117]),
    (131, 12, 4, f"method := 'seats', {PRODUCT}",
     [1.03614526, 0.977597358, 1.00529957], [101.175691, 112.484736, 143.793501]),
    (61, 4, 1, "method := 'seats'",
     [3.18252574, 0.979941911, 4.98830747], [101.624061, 107.34919, 127.381275]),
]
# fmt: on


@pytest.mark.parametrize(("length", "period", "first_season", "options", "seasonal", "trend"), PINNED)
def test_broken_years_other_filters_and_outliers(con, length, period, first_season, options, seasonal, trend):
    load_series(con, disturbed(length, period), period)
    con.execute(f"UPDATE series SET time = time + INTERVAL {first_season * 12 // period} MONTHS")
    result = columns(con, f"FROM ts_decompose('series', 'time', 'value', {options}) ORDER BY time")
    places, tolerance = [0, length // 2, -1], 1e-8 if PLAIN in options else 1e-3
    assert_matches(result["seasonal"][places], seasonal, tolerance)
    assert_matches(result["trend"][places], trend, tolerance)
