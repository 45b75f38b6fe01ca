import json

import pytest

from tests.commands import DUCKTS, SLOW_QUERY, Terminal, environment, run, succeed

LAST_BOOKS = (
    "SELECT forecast FROM ts_forecast('sales', 'month', 'revenue', key := 'item', "
    "horizon := 1, model := 'naive') WHERE item = 'books';"
)


@pytest.fixture(scope="module")
def env(tmp_path_factory, stock_shell, extension):
    home = tmp_path_factory.mktemp("home")
    return environment(XDG_DATA_HOME=home, DUCKDB_HISTORY=home / "history")


def test_examples_and_a_saved_view_give_pythons_numbers(env, shop, examples, pythons_results):
    succeed(*DUCKTS, "shell", "-readonly", shop, "-c", "\n".join(examples.statements), env=env)
    assert examples.results() == pythons_results


def test_arguments_input_and_exit_code_are_the_shells(env, shop):
    output = succeed(*DUCKTS, "shell", shop, "-json", input=LAST_BOOKS, env=env)
    assert json.loads(output) == [{"forecast": 1053.0}]
    failed = run(*DUCKTS, "shell", shop, "-c", "FROM ts_acf('sales', 'month', 'profit')", env=env)
    assert failed.returncode == 1
    assert "profit" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_ctrl_c_stops_a_query_and_keeps_the_session(env, shop):
    with Terminal(*DUCKTS, "shell", shop, "-csv", env=env) as terminal:
        terminal.expect(" D ")
        terminal.type(LAST_BOOKS + "\n")
        terminal.expect("1053.0")
        terminal.type(SLOW_QUERY + ";\n")
        terminal.expect("series")  # the progress line: the function is running
        terminal.type("\x03")
        terminal.expect(" D ", seconds=30)
        terminal.type(LAST_BOOKS + "\n")
        terminal.expect("1053.0")
        terminal.type(".quit\n")
        assert terminal.process.wait(30) >= 0  # no signal killed it


def test_printed_sql_loads_it_in_the_stock_shell(env, stock_shell, shop, tmp_path):
    load = succeed(*DUCKTS, "install", "--print-sql", "--folder", tmp_path / "a b", env=env)
    assert load == f"LOAD '{tmp_path}/a b/duckts.duckdb_extension';\n"
    assert (
        succeed(stock_shell, "-unsigned", "-csv", shop, "-c", load + LAST_BOOKS, env={"PATH": ""})
        == "forecast\n1053.0\n"
    )
