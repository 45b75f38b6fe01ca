import os
import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from duckts.cli.main import COMMANDS
from duckts.cli.warming import create_tables, warming_queries
from duckts.hosts.files import replacing
from tests.commands import DUCKTS, SLOW_QUERY, Terminal, run, succeed
from tests.support import rows

COLUMNS = "--time", "month", "--value", "revenue", "--key", "store", "item"
FORECAST = "forecast", "sales.csv", *COLUMNS, "--model", "snaive"


@pytest.fixture
def sales(command):
    assert command("sample", "-o", "sales.csv").code == 0
    return Path("sales.csv").absolute()


def test_forecast_gives_the_querys_numbers_as_csv_and_parquet(command, sales, con):
    expected = rows(
        con,
        f"""SELECT item, forecast, upper FROM ts_forecast('{sales}', 'month', 'revenue',
            key := ['store', 'item'], horizon := 3, level := 80) ORDER BY store, item, month""",
    )
    arguments = "forecast", sales, *COLUMNS, "--horizon", 3, "--level", 80
    piped = command(*arguments)
    assert piped.code == 0
    assert piped.err.endswith("0 of 6 series failed\n")
    assert [float(row["upper"]) for row in piped.rows] == [row["upper"] for row in expected]
    assert command(*arguments, "-o", "out.parquet").out == ""
    assert pq.read_table("out.parquet", columns=list(expected[0])).to_pylist() == expected


def test_orders_are_summed_and_a_key_may_take_a_results_name(command):
    Path("orders.csv").write_text(
        "error,model,n\n10,2024-01-01,1\n9,2024-01-01,2\n9,2024-01-01,3\n9,2024-01-02,1\n"
    )
    result = command(
        *"forecast orders.csv --time model --value n --key error --aggregate sum --fill 0".split(),  # noqa: SIM905
        *("--every", "1 day", "--horizon", 1, "--model", "mean", "--model", "naive"),
    )
    assert [(row["error"], row["ts_model"], float(row["forecast"])) for row in result.rows] == [
        ("9", "mean", 3),
        ("9", "naive", 1),
        ("10", "mean", 0.5),
        ("10", "naive", 0),
    ]
    assert result.err.endswith("0 of 2 series failed\n")


def test_failed_series_are_counted_and_fail_a_strict_run(command, sales):
    sales.write_text(sales.read_text() + "leisure,books,2019-12-01,1\n")
    result = command(*FORECAST)
    assert result.code == 0
    assert "1 of 6 series failed" in result.err
    assert {row["item"] for row in result.rows if row["error"]} == {"books"}

    Path("out.csv").write_text("yesterday's")
    assert command(*FORECAST, "--strict", "-o", "out.csv").code == 1
    assert Path("out.csv").read_text() == "yesterday's"
    assert sorted(os.listdir()) == ["out.csv", "sales.csv"]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (("forecast", "sales.csv", *COLUMNS[:4]), 1, "1 of 1 series failed"),
        (("forecast", "absent.csv", *COLUMNS), 1, "absent.csv: No such file"),
        ((*FORECAST, "--model", "prophet"), 1, "prophet"),
        ((*FORECAST, "--horizon", 0), 1, "horizon"),
        ((*FORECAST, "-o", "sales.csv"), 1, "replace the input"),
        (("sql", "FROM './sales.csv' LIMIT 1", "-o", "sales.csv"), 1, "replace the input"),
        ((*FORECAST, "-o", "out.pdf"), 2, ".csv or .parquet"),
        ((*FORECAST, "-o", "absent/out.csv"), 2, "no folder"),
        (("forecast", "sales.csv"), 2, "--time"),
        (("sql", "SELECT nothing"), 1, "nothing"),
        (("sql", "absent.sql"), 1, "absent.sql: No such file"),
        (("sql", "SELECT error('early'); SELECT 1", "-o", "out.csv"), 1, "early"),
        ((), 2, "forecast"),
    ],
)
def test_mistakes_get_a_message_an_exit_code_and_no_output(command, sales, arguments, code, message):
    result = command(*arguments)
    assert (result.code, result.out, os.listdir()) == (code, "", ["sales.csv"])
    assert message in result.err


def test_sql_runs_a_file_and_prints_only_results(command, sales):
    Path("script.sql").write_text(
        """CREATE TABLE sales AS FROM 'sales.csv'; -- a comment; with a semicolon
           CREATE VIEW next AS SELECT item, forecast
           FROM ts_forecast('sales', 'month', 'revenue', key := 'item', horizon := 1, model := 'naive');
           SELECT count(*) AS "Count" FROM next;"""
    )
    assert command("sql", "script.sql", "-d", "shop.duckdb").out == "Count\n6\n"
    reopened = "sql", "-d", "shop.duckdb", "--read-only"
    assert command(*reopened, "FROM next WHERE item = 'books'").out == "item,forecast\nbooks,1053.0\n"
    assert command(*reopened, "DROP VIEW next").code == 1


def test_text_stays_text_in_a_csv_file_and_exact_elsewhere(command):
    query = """SELECT unnest(['=1+1', '@a', '-5', 'a=b', NULL]) AS "=k", -1 AS n"""
    assert command("sql", query).out == "=k,n\n=1+1,-1\n@a,-1\n-5,-1\na=b,-1\n,-1\n"
    command("sql", query, "-o", "out.csv")
    assert Path("out.csv").read_text() == "'=k,n\n'=1+1,-1\n'@a,-1\n-5,-1\na=b,-1\n,-1\n"
    command("sql", query, "-o", "out.parquet")
    assert pq.read_table("out.parquet")["=k"][0].as_py() == "=1+1"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(command, name):
    result = command(name, "--help")
    assert result.code == 0
    assert result.out.startswith(f"usage: duckts {name}")
    assert name in command("--help").out


def test_a_terminal_gets_a_table_that_fits(sales):
    with Terminal(*DUCKTS, *FORECAST, "--horizon", 1) as terminal:
        shown = terminal.expect("0 of 6 series failed")
    assert re.search(r"│ books +│ 2020-01-01 │ +1005.0 │ +[\d.]+ │ +[\d.]+ │", shown)


def test_ctrl_c_keeps_the_old_output(tmp_path):
    output = tmp_path / "out.csv"
    output.write_text("yesterday's")
    with Terminal(*DUCKTS, "sql", SLOW_QUERY, "-o", output) as terminal:
        terminal.expect("series")  # the progress line
        terminal.type("\x03")
        terminal.expect("duckts: interrupted", seconds=30)
        assert terminal.process.wait(30) == 130
    assert (output.read_text(), os.listdir(tmp_path)) == ("yesterday's", ["out.csv"])


def test_pipes_in_and_out(sales):
    output = succeed(
        *DUCKTS, "forecast", "/dev/stdin", *FORECAST[2:], "--horizon", 1, input=sales.read_text()
    )
    assert "leisure,books,2020-01-01,1,1005.0," in output
    cut_short = run("sh", "-c", '"$@" | head -1', "sh", *DUCKTS, "sql", "-", input="FROM range(100000)")
    assert (cut_short.stdout, cut_short.stderr) == ("range\n", "")


def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    target, link = tmp_path / "target.csv", tmp_path / "link.csv"
    target.touch(0o600)
    link.symlink_to(target)
    with replacing(link) as draft:
        draft.write_text("new")
        assert draft.stat().st_mode & 0o777 == 0o600
    assert (link.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_warming_has_valid_calls_for_functions_and_models(con):
    # Running them all is the compiling of everything, which the rest of the suite does anyway.
    create_tables(con)
    queries = warming_queries()
    assert queries.keys() >= {"ts_decompose", "ets", "stl(arima)", "arima with regressors"}
    assert any("'seats'" in query for query in queries["ts_decompose"])
    for subject in queries.values():
        assert con.sql(subject[-1]).columns
