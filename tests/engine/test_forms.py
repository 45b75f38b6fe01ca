"""The table form and the grouped form, wherever a user may write them."""

from datetime import date

import duckdb
import pandas as pd
import pyarrow as pa
import pytest

import duckts
from tests.support import row, rows

DATA = "FROM (VALUES ('a', 1, 10), ('a', 2, 13), ('b', 1, 5), ('b', 2, 4)) v(k, t, v)"
EXPECTED = [("a", 3, 16), ("b", 3, 3)]


def drift(con, source, parameters=None):
    call = f"ts_forecast({source}, 't', 'v', key := 'k', model := 'drift', horizon := 1)"
    return con.execute(f"SELECT k, t, forecast FROM {call} ORDER BY k", parameters).fetchall()


def test_sources(con, tmp_path):
    con.execute(f'CREATE SCHEMA other; CREATE TABLE other.s AS {DATA}; CREATE VIEW "a.b" AS {DATA}')
    for name in ("it's.csv", "s.parquet"):
        con.execute("COPY other.s TO ?", [str(tmp_path / name)])
        assert drift(con, "?", [str(tmp_path / name)]) == EXPECTED
    assert drift(con, "'other.s'") == drift(con, """'"a.b"'""") == EXPECTED


@pytest.mark.parametrize("convert", [lambda t: t, pa.Table.to_pandas, pa.Table.to_reader])
def test_python_objects_in_scope(con, convert):
    in_scope = convert(con.sql(DATA).to_arrow_table())  # noqa: F841
    call = "ts_forecast('in_scope', 't', 'v', key := 'k', model := 'drift', horizon := 1, fill := 0)"
    assert con.sql(f"SELECT k, t, forecast FROM {call} ORDER BY k").fetchall() == EXPECTED


def test_a_dataframe_with_categories_and_nan(con):
    frame = pd.DataFrame(  # noqa: F841
        {
            "k": pd.Categorical(["a"] * 3),
            "t": pd.date_range("2024-01-01", periods=3),
            "v": [1, float("nan"), 3],
        }
    )
    assert con.sql("SELECT k, n, missing FROM ts_summary('frame', 't', 'v', key := 'k')").fetchall() == [
        ("a", 2, 1)
    ]


def test_parameters_in_both_forms(con):
    con.execute(f"CREATE TABLE s AS {DATA}")
    table = "SELECT forecast FROM ts_forecast(?, ?, ?, key := ?, model := ?, horizon := ?) ORDER BY ALL"
    assert con.execute(table, ["s", "t", "v", ["k"], "drift", 1]).fetchall() == [(3,), (16,)]
    grouped = "SELECT ts_fit(t, v, model := ?).selected, ts_diff(t, v, lag := ?)[2].diff FROM s WHERE k = 'a'"
    assert con.execute(grouped, ["naive", 1]).fetchall() == [("naive", 3)]


def test_keys_keep_their_names_and_types(con):
    con.execute(
        """CREATE TABLE s AS SELECT Shop::SMALLINT AS Shop, {a: [1]} AS Nested, Year, 1 AS v
           FROM unnest([7, NULL]) a(Shop), range(2) b(Year)"""
    )
    result = con.sql("FROM ts_diff('s', 'YEAR', 'V', key := ['shop', 'nested']) ORDER BY ALL")
    assert result.columns == ["Shop", "Nested", "Year", "value", "diff", "note", "error"]
    assert str(result.types[0]) == "SMALLINT"
    assert [r[:3] for r in result.fetchall()] == [(shop, {"a": [1]}, t) for shop in (7, None) for t in (0, 1)]


def test_a_taken_column_name_gets_a_prefix(con):
    con.execute("CREATE TABLE s AS SELECT 'x' AS Value, 'y' AS ts_value, 'z' AS error, 1 AS n, 5 AS v")
    result = row(con, "FROM ts_fill_gaps('s', 'n', 'v', key := ['value', 'ts_value', 'error'])")
    assert list(result) == [
        "Value",
        "ts_value",
        "error",
        "n",
        "ts_ts_value",
        "was_filled",
        "note",
        "ts_error",
    ]
    assert (result["error"], result["ts_ts_value"], result["ts_error"]) == ("z", 5, None)
    con.execute("CREATE TABLE steps AS SELECT 7 AS Step, 5 AS v")
    result = row(con, "FROM ts_forecast('steps', 'step', 'v', model := 'naive', horizon := 1)")
    assert (result["Step"], result["ts_step"]) == (8, 1)


@pytest.mark.parametrize(
    "name",
    [
        'a"b',
        "it's",
        "a.b",
        " a b ",
        "select",
        "売上",
        "É",
        "x); DROP TABLE s; --",
        "{udf}",
        "a,(b",
        "\\0",
        "*",
        "a\nb",
    ],
)
def test_names_stay_text(con, name):
    key, time, value, price = ('"' + (name + end).replace('"', '""') + '"' for end in ("", "t", "v", "p"))
    con.execute(
        f"""CREATE TABLE {key} AS SELECT ? AS {key}, i AS {time}, if(i < 5, 2 * i * i, NULL) AS {value},
            i * i AS {price} FROM range(6) r(i)""",
        [name],
    )
    call = """FROM ts_forecast(?, ?, ?, key := ?, regressors := [?], model := 'tslm(1)',
                               horizon := 1, strict := true)"""
    result = row(con, call, [key, name + "t", name + "v", name, name + "p"])
    assert (result[name], result[name + "t"], result["forecast"]) == (name, 5, pytest.approx(50))


def test_options_may_differ_by_group(con):
    query = """SELECT ts_diff(i, i * i, lag := k)[4].diff
               FROM range(1, 4) a(k), range(4) b(i) GROUP BY k ORDER BY k"""
    assert con.sql(query).fetchall() == [(5,), (8,), (9,)]


def test_a_list_of_models_makes_a_list_of_structs(con):
    result = row(con, f"SELECT ts_fit(t, v, model := ['mean', 'naive']) AS fits FROM ({DATA}) WHERE k = 'a'")
    assert [fit["selected"] for fit in result["fits"]] == ["mean", "naive"]


def test_regressors_are_a_struct_in_the_grouped_form(con):
    query = """SELECT ts_forecast(i, if(i < 6, 3 * (i % 2), NULL), model := 'tslm(1)', horizon := 2,
                                  regressors := {promo: i % 2 = 1}) AS ahead FROM range(8) r(i)"""
    assert [step["forecast"] for step in row(con, query)["ahead"]] == pytest.approx([0, 3], abs=1e-9)


@pytest.mark.parametrize("cast", ["UTINYINT", "HUGEINT", "FLOAT", "DECIMAL(30, 4)"])
def test_any_numeric_value(con, cast):
    con.execute(f"CREATE TABLE s AS SELECT k, t, v::{cast} AS v FROM ({DATA})")
    assert drift(con, "'s'") == EXPECTED


@pytest.mark.parametrize("setting", ["arrow_large_buffer_size", "arrow_lossless_conversion"])
def test_arrow_settings_change_nothing(setting):
    con = duckts.connect(config={setting: True})
    con.execute(
        """CREATE TABLE s AS
           SELECT '2024-0' || i AS t, i % 2 = 0 AS promo, i::HUGEINT AS v FROM range(1, 7) r(i)"""
    )
    assert row(con, "FROM ts_summary('s', 't', 'v')")["last_time"] == date(2024, 6, 1)
    assert row(con, "SELECT ts_summary(t, v).mean AS mean FROM s") == {"mean": 3.5}
    fit = """SELECT ts_fit(t, 2 * promo::INTEGER, 'tslm(1)', regressors := {promo: promo}).coefficients AS c
             FROM s"""
    assert row(con, fit)["c"][1]["estimate"] == pytest.approx(2)


def test_a_saved_view_works_read_only_and_nothing_is_written(tmp_path):
    path = tmp_path / "shop.duckdb"
    with duckts.connect(path) as con:
        con.execute(f"CREATE TABLE s AS {DATA}")
        con.execute("CREATE VIEW tabled AS FROM ts_diff('s', 't', 'v', key := 'k')")
        con.execute("CREATE VIEW grouped AS SELECT k, ts_diff(t, v)[2].diff AS diff FROM s GROUP BY k")
    before = path.read_bytes()
    for read_only in (True, False):
        with duckts.connect(path, read_only=read_only) as con:
            for view in ("tabled", "grouped"):
                assert con.sql(f"SELECT max(diff), min(diff) FROM {view}").fetchall() == [(3, -1)]
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_registering_inside_a_transaction_keeps_its_rows_and_survives_a_rollback():
    con = duckdb.connect()
    for _ in range(2):
        con.execute(f"BEGIN; CREATE TABLE s AS {DATA}")
        assert drift(duckts.register(duckts.register(con)), "'s'") == EXPECTED
        con.execute("ROLLBACK")


def test_cursors_share_the_udfs_and_outlive_the_first_connection():
    count = "SELECT count(*) FROM duckdb_functions() WHERE function_name LIKE '\\_ts\\_%' ESCAPE '\\'"
    first = duckts.connect(":memory:outlived")
    first.execute(f"CREATE TABLE s AS {DATA}")
    second = duckts.connect(":memory:outlived")
    assert rows(first, count) == rows(second, count)
    first.close()
    del first
    assert drift(second, "'s'") == drift(duckts.register(second.cursor()), "'s'") == EXPECTED


def test_help_lists_every_function(con):
    listed = {r["name"] for r in rows(con, "FROM ts_help()")}
    registered = con.sql(
        "SELECT function_name FROM duckdb_functions() WHERE starts_with(function_name, 'ts_')"
    )
    assert listed == {name for (name,) in registered.fetchall()}
    acf = row(con, "FROM ts_help('TS_ACF')")
    assert acf["signature"] == "ts_acf(source, time, value, key, lags)"
    assert [option["name"] for option in acf["options"]][:2] == ["lags", "every"]
