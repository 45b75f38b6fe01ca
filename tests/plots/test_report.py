"""The report, as a browser shows it."""

import base64
import shutil
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from duckts.cli.main import main
from tests.plots.browser import Browser
from tests.support import row

VALUE, KEY = "<i>$v$", "<u>shop"
SPIKED, TURNING, FAILED = "</script><b>$x$", '"><img src=x> & <!--', "<b>"
COUNT = 230
TREND, MAE, RATIO, ALARMS = 4, 6, 7, 8


def table():
    """Rising series, which drift forecasts well, but for one with a late spike and one that turns."""
    steps, random = np.arange(48), np.random.default_rng(0)
    series = {f"shop {k}": 100 + (1 + k / 9) * steps + random.uniform(-1, 1, 48) for k in range(COUNT - 3)}
    series[SPIKED] = series["shop 9"] + 500 * (steps == 44)
    series[TURNING] = 100 + 3 * np.minimum(steps, 35.0) + random.uniform(-1, 1, 48)
    months = (np.datetime64("2020-01") + steps).astype("datetime64[D]")
    return pa.table(
        {
            KEY: [*np.repeat(list(series), 48), FAILED, FAILED],
            "month": np.concatenate([np.tile(months, len(series)), months[[0, 0]]]),
            VALUE: np.concatenate([*series.values(), [1, 2]]),
        }
    )


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    source, page = folder / "sales.parquet", folder / "report.html"
    parquet.write_table(table(), source)
    columns = ["--time", "month", "--value", VALUE, "--key", KEY]
    assert main(["report", str(source), *columns, "--model", "drift", "--draw", "2", "-o", str(page)]) == 0
    return page


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("needs chromium on PATH")
    running = Browser(program, tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


@pytest.fixture
def page(browser, report):
    browser.open(report)
    return browser


def column(page, place, rows="tr"):
    return page.each(f"tbody {rows} td:nth-child({place})")


def test_it_loads_nothing_and_nothing_goes_wrong(page, report):
    asked = [event["request"]["url"] for event in page.seen("Network.requestWillBeSent")]
    assert [url for url in asked if not url.startswith("data:")] == [report.as_uri()]
    assert page.seen("Log.entryAdded") == page.seen("Runtime.exceptionThrown") == []
    widths = page.each("img", "e.naturalWidth")
    assert len(widths) >= 6 and min(widths) > 900


def test_names_stay_text(page):
    assert {SPIKED, TURNING, FAILED} <= set(column(page, 1))
    assert page.each("th")[0] == KEY
    assert page.run("document.title") == page.each("h1")[0] == f"{VALUE} in sales.parquet"
    assert page.each("u, i, td b, h3 *, p *:not(input, span, button), img:not([src^=data])") == []
    assert page.each("img", "e.alt")[0] in (f"Forecast of {SPIKED}", f"Forecast of {TURNING}")
    svg = base64.b64decode(page.each("img", "e.src")[0].partition(",")[2])
    assert VALUE in [text.text for text in ET.fromstring(svg).findall(".//{*}text")]


def test_it_draws_those_that_most_need_a_look_and_says_so(page):
    assert set(page.each("h3")) == {SPIKED, TURNING}
    assert any(f"the 2 of {COUNT} series that most need a look" in text for text in page.each("p"))
    assert column(page, 1)[0] == FAILED and "two rows fall in the step" in column(page, 10)[0]
    page.click("tbody tr:nth-child(3) a")
    assert page.each(":target h3") == [column(page, 1)[2]]


def test_the_numbers_are_those_of_sql(page, con):
    con.register("source", table())
    call = f"('source', 'month', '{VALUE}', key := '{KEY}'"
    only = f"""WHERE "{KEY}" = '{TURNING}'"""
    summary = row(con, f"FROM ts_summary{call}) {only}")
    drift, naive = (
        row(con, f"FROM ts_accuracy{call}, model := '{m}') {only}")["mae"] for m in ("drift", "naive")
    )
    forecast = row(con, f"FROM ts_forecast{call}, model := 'drift', horizon := 1) {only}")["forecast"]
    cells = page.each(
        f"tbody tr:nth-child({column(page, 1).index(TURNING) + 1}) td", "Number(e.dataset.sort)"
    )
    expected = [48, 0, summary["trend_strength"], summary["seasonal_strength"], drift, drift / naive]
    assert cells[1:RATIO] == pytest.approx(expected)
    said = " ".join(page.each("section p"))
    assert f"The forecast for 2024-01-01 is {forecast:.1f}," in said
    assert f"by {drift:.1f} on average, {drift / naive:.1f} times as much as repeating the last value" in said
    assert "at 2023-09-01, where" in said
    assert int(column(page, ALARMS)[column(page, 1).index(SPIKED)]) >= 1


def test_it_sorts_numbers_both_ways_with_blanks_last(page):
    for direction in "ascending", "descending":
        page.click(f"th:nth-child({MAE})")
        *shown, blank = column(page, MAE)
        numbers = list(map(float, shown))
        assert numbers == sorted(numbers, reverse=direction == "descending") and blank == ""
        assert page.each("th[aria-sort]", "e.ariaSort") == [direction]
    assert column(page, 1, "tr:not([hidden])")[0] == SPIKED


def test_it_sorts_keys_with_9_before_10(page):
    page.click("th:first-child")
    assert [key for key in column(page, 1) if "shop" in key] == [f"shop {k}" for k in range(COUNT - 3)]


def test_every_row_can_be_found_or_shown(page):
    assert len(column(page, 1, "tr:not([hidden])")) == 200
    page.click("#more")
    assert len(column(page, 1, "tr:not([hidden])")) == COUNT
    page.click("#find")
    page.send("Input.insertText", text="SHOP 226")
    assert column(page, 1, "tr:not([hidden])") == ["shop 226"]


def test_sentences_on_an_exact_fit_and_on_one_point(command):
    line = "".join(f"line,{2000 + year},{year / 10}\n" for year in range(20))
    Path("a.csv").write_text(f"name,year,y\n{line}dot,2000,3\n")
    done = command("report", "a.csv", "--time", "year", "--value", "y", "--key", "name", "-o", "a.html")
    assert "0 of 2 series failed; 2 drawn" in done.err
    _, exact, dot = Path("a.html").read_text("utf-8").split("<section")
    assert "The forecast for 2020 is 2" in exact and "a strong trend" in exact
    assert "The forecast for 2001 is 3. There is no backtest" in dot and "too short to judge" in dot


def test_a_season_seen_only_twice_is_doubted(command):
    Path("a.csv").write_text("t,y\n" + "".join(f"{t},{t % 4 + t * t % 7 / 9}\n" for t in range(9)))
    command(
        "report", "a.csv", "--time", "t", "--value", "y", "--period", 4, "--model", "mean", "-o", "a.html"
    )
    assert "noise alone can look seasonal" in Path("a.html").read_text("utf-8")
