"""`duckts plot`, and how `duckts report` fails."""

import re
import runpy
import shlex
from pathlib import Path

import duckdb
import pytest
from PIL import Image

from tests.commands import ROOT

ACF = "FROM ts_acf('sales.csv', 'month', 'revenue', key := 'item') WHERE item = 'books'"
COLUMNS = "--time", "month", "--value", "revenue", "--key", "item"


@pytest.fixture(autouse=True)
def _sales_file(command):
    command("sample", "-o", "sales.csv")


def test_the_commands_in_the_docs(command):
    script = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / "docs/plots.md").read_text("utf-8"), re.DOTALL))
    for line in script.replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line)
        if program == "duckts":
            fewer_pictures = ["--draw", "1"] * (arguments[0] == "report")
            assert command(*arguments, *fewer_pictures).code == 0, line
    with Image.open("forecast.png") as image:
        assert image.format == "PNG" and image.width > 1000
    assert ">Seasons: revenue<" in Path("seasons.svg").read_text("utf-8")
    assert Path("report.html").read_text("utf-8").count("</td></tr>") == 6


def test_the_script_behind_the_pictures_in_the_docs(tmp_path):
    runpy.run_path(str(ROOT / "examples/pictures.py"))["draw"](tmp_path)
    made = sorted(path.name for path in tmp_path.glob("*.png"))
    assert made == sorted(path.name for path in ROOT.glob("docs/images/*.png") if path.name in made) != []


def test_a_script_on_a_database(command):
    with duckdb.connect("shop.duckdb") as con:
        con.execute("CREATE TABLE sales AS FROM 'sales.csv'")
    Path("lag.sql").write_text("CREATE TEMP VIEW v AS FROM sales WHERE item = 'books'; FROM v;")
    done = command(
        "plot", "lag.sql", "-d", "shop.duckdb", "--kind", "lag", *COLUMNS, "--lags", 2, "-o", "a.SVG"
    )
    assert (done.code, done.out, done.err) == (0, "", "")
    assert re.findall(r">lag (\d+)", Path("a.SVG").read_text("utf-8")) == ["1", "2"]


def test_characters_that_the_font_lacks_are_mentioned_for_png_only(command):
    private = "\U000f1234"  # in no font
    assert "font lacks" in command("plot", ACF, "--title", private, "-o", "a.png").err
    assert command("plot", ACF, "--title", private, "-o", "a.svg").err == ""


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["plot", ACF, "-o", "old.jpg"], 2, ".png or .svg"),
        (["plot", "", "-o", "old.png"], 1, "the query is empty"),
        (["plot", "FROM nowhere", "-o", "old.png"], 1, "nowhere"),
        (["plot", "FROM 'sales.csv'", "-o", "old.png"], 1, "not a result that has a picture"),
        (["plot", "CREATE TABLE t (i INT)", "-o", "old.png"], 1, "not a result that has a picture"),
        (["report", "sales.csv", *COLUMNS[:4], "-o", "old.html"], 1, "1 of 1 series failed: two rows"),
        (["report", "sales.csv", *COLUMNS, "--model", "magic", "-o", "old.html"], 1, "magic"),
        (["report", "sales.csv", *COLUMNS, "--draw", "-1", "-o", "old.html"], 1, "--draw must be"),
    ],
)
def test_a_failure_leaves_the_old_file(command, arguments, code, message):
    Path(arguments[-1]).write_text("old")
    done = command(*arguments)
    assert done.code == code and message in done.err
    assert Path(arguments[-1]).read_text() == "old"
