"""Runs every example in the docs and in examples/."""

import re
import runpy
from pathlib import Path

import duckdb
import pytest

import duckts

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A block that needs another host is marked in a comment, and run by that host's tests.
BLOCK = re.compile(r"^(<!-- run by .* -->\n)?```(sql|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture
def sample_connection(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckts.connect() as con:
        con.from_arrow(duckts.sample()).to_table("sales")
        yield con


def run_sql(con, script):
    """Every query must give rows, and not only failed ones."""
    for statement in con.extract_statements(script):
        result = con.sql(statement.query)
        if statement.type == duckdb.StatementType.SELECT:
            table = result.to_arrow_table()
            assert table.num_rows, statement.query
            assert "error" not in table.column_names or table["error"].null_count, statement.query


def blocks(page):
    return [
        (language, code) for marked, language, code in BLOCK.findall(page.read_text("utf-8")) if not marked
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_page(sample_connection, page):
    scope = {"con": sample_connection}
    for language, code in blocks(page):
        if language == "python":
            exec(code, scope)
        else:
            run_sql(sample_connection, code)


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.sql")), ids=lambda script: script.name)
def test_sql_example(sample_connection, script):
    run_sql(sample_connection, script.read_text("utf-8"))


def test_demo_shows_a_year_for_every_series(capsys):
    runpy.run_path(str(ROOT / "examples" / "forecast.py"))
    shown = capsys.readouterr().out
    assert shown.count("2020-12-01") == 6
    assert "NULL" not in shown


def test_reference_page_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    assert script["PAGE"].read_text("utf-8") == script["page"](), "run `make reference`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
