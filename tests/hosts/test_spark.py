"""`duckts.spark.sql` on real PySpark, with two worker processes."""

import os
import shutil
import sys

import pytest

import duckts
from tests.commands import ROOT

pyspark = pytest.importorskip("pyspark", reason="needs the extra duckts[spark]")
pytestmark = pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java 17 or later")

# Most items are daily. Alone, `rare` would be read as weekly, and `stopped` would end a month early.
SHOP = """
    SELECT item AS "it.em", shop, DATE '2024-01-01' + day::INTEGER AS day, 5 + day % 7 + sin(day) AS sold
    FROM (VALUES ('daily', 60, 1), (NULL, 60, 1), ('rare', 15, 7), ('stopped', 30, 1)) i(item, days, step),
         range(1, 4) s(shop), range(60) d(day)
    WHERE day < days AND day % step = 0
    UNION ALL VALUES ('twice', 1, DATE '2024-01-01', 1), ('twice', 1, DATE '2024-01-01', 2)"""
KEY = "key := ['it.em', 'shop']"


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # starts sooner
        "spark.ui.enabled": "false",
        "spark.sql.session.timeZone": "America/New_York",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        with (
            pyspark.sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session
        ):
            yield session


@pytest.fixture(scope="module")
def one_machine():
    con = duckts.connect()
    con.execute(f"SET TimeZone = 'America/New_York'; CREATE TABLE sales AS {SHOP}")
    return con


@pytest.fixture(scope="module")
def df(spark, one_machine):
    return spark.createDataFrame(one_machine.table("sales").to_arrow_table())


def assert_as_on_one_machine(one_machine, result, query):
    actual, expected = result.toArrow(), one_machine.sql(query).to_arrow_table()
    assert actual.column_names == expected.column_names
    assert sorted(actual.cast(expected.schema).to_pylist(), key=repr) == sorted(
        expected.to_pylist(), key=repr
    )
    return actual.to_pylist()


def test_a_chain_shares_its_step_and_end_across_tasks(df, one_machine):
    query = f"""
        WITH smooth AS (FROM ts_smooth('sales', 'day', 'sold', {KEY}, span := 3, align := 'right', fill := 0))
        FROM (FROM ts_forecast(source := 'smooth', "time" := 'day', value := 'smooth', {KEY}, fill := 0,
                               model := ['drift', 'snaive'], horizon := 2, quantiles := [0.1, 0.9]))"""
    result = duckts.spark.sql(df, query, key=["IT.EM", "shop"], partitions=4)
    rows = assert_as_on_one_machine(one_machine, result, query)
    assert {str(r["day"]) for r in rows if not r["error"]} == {"2024-03-01", "2024-03-02"}
    assert {r["it.em"] for r in rows if r["error"]} == {"twice"}


def test_the_grouped_form_in_the_sessions_time_zone(df, one_machine):
    query = """SELECT "it.em", shop, ts_diff((day + 60)::TIMESTAMPTZ, sold) AS changes, count(*)
               FROM sales GROUP BY 1, shop"""
    assert_as_on_one_machine(one_machine, duckts.spark.sql(df, query, ["it.em", "shop"], partitions=2), query)


def test_joins_and_unions_that_keep_to_each_key(df, one_machine):
    query = f"""
        WITH fits AS (FROM ts_fit_arima('sales', 'day', 'sold', {KEY}, model := 'arima(0:3,0,0:1)')),
             levels AS (SELECT shop, avg(sold::INTEGER) AS level FROM sales GROUP BY ALL),
             wanted AS (FROM range(9) r(shop) ORDER BY shop LIMIT 3)
        SELECT f.*, level FROM fits f JOIN levels l ON f.shop = l.shop SEMI JOIN wanted w ON f.shop = w.shop
        UNION ALL BY NAME SELECT DISTINCT shop, (SELECT max(shop) FROM wanted) AS n FROM sales"""
    rows = assert_as_on_one_machine(one_machine, duckts.spark.sql(df, query, "shop", partitions=3), query)
    assert any(term["std_error"] for r in rows for term in r["coefficients"] or [])


def test_the_docs_example(spark):
    (code,) = [b.split("```")[0] for b in (ROOT / "docs/spark.md").read_text().split("```python\n")[1:]]
    scope = {}
    exec(code, scope)
    assert scope["ahead"].schema["month"].dataType == pyspark.sql.types.DateType()


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("FROM ts_acf('sales', 'day', 'sold', key := 'it.em')", "key must include 'shop'"),
        (f"FROM ts_acf('sales', 'day', 'price', {KEY})", "no column 'price'"),
        ("SELECT ts_summary(day, sold).n FROM sales", "aggregate without GROUP BY"),
        ("SELECT round(geomean(sold)) FROM sales", "aggregate without GROUP BY"),
        ("SELECT ts_mae(sold, 1) FROM sales", "aggregate without GROUP BY"),
        ("FROM sales WHERE day = (SELECT MAX(day) FROM sales)", "aggregate without GROUP BY"),
        ("SELECT day, sum(sold) FROM sales GROUP BY ALL", "GROUP BY would work across values of 'shop'"),
        ("SELECT shop, sum(sold) FROM sales GROUP BY ROLLUP (shop)", "GROUP BY would"),
        ("SELECT rank() OVER (ORDER BY sold) FROM sales", "a window would"),
        ("SELECT DISTINCT day FROM sales", "DISTINCT would"),
        ("FROM sales LIMIT 3", "LIMIT would"),
        ("FROM sales USING SAMPLE 3", "a sample would"),
        ("FROM sales a JOIN sales b USING (day)", "a join would work across values of 'shop'"),
        ("FROM sales a JOIN sales b ON a.shop = b.shop OR a.day = b.day", "a join would"),
        ("FROM range(9) r(shop) LEFT JOIN sales USING (shop)", "this join would repeat"),
        ("SELECT day FROM sales UNION SELECT day + 1 FROM sales", "a set operation needs the key"),
        ("SELECT shop FROM sales UNION ALL SELECT 0", "a set operation would repeat"),
        ("FROM sales WHERE day IN (SELECT day FROM sales WHERE sold > 9)", "a subquery in an expression"),
        ("SELECT DISTINCT * EXCLUDE (sales.shop) FROM sales", "DISTINCT would"),
        (
            "SELECT shop, sum(sold) FROM (SELECT * REPLACE (1 AS shop) FROM sales) GROUP BY 1",
            "an earlier step",
        ),
        (
            f"WITH s AS (SELECT shop % 2 AS shop, * FROM sales) FROM ts_acf('s', 'day', 'sold', {KEY})",
            "ts_acf needs the key columns",
        ),
        ("PIVOT sales ON shop IN (1, 2) USING sum(sold)", "PIVOT"),
        ("WITH unread AS (FROM sales) SELECT 1", "must come from its table"),
        ("FROM sales JOIN prices USING (shop)", "must read one table"),
        ("DROP TABLE sales", "one SELECT statement"),
    ],
)
def test_a_query_that_cannot_be_split_is_refused_before_any_task(df, query, message):
    with pytest.raises(Exception, match=message) as refusal:
        duckts.spark.sql(df, query, "shop")
    assert not isinstance(refusal.value, pyspark.errors.PySparkException)


def test_a_time_zone_may_be_an_offset_of_whole_hours(spark, df, request):
    setting, query = (
        "spark.sql.session.timeZone",
        "SELECT DISTINCT shop, hour(to_timestamp(0)) AS h FROM sales",
    )
    request.addfinalizer(lambda: spark.conf.set(setting, "America/New_York"))
    spark.conf.set(setting, "+08:00")
    assert duckts.spark.sql(df, query, "shop", partitions=1).first().h == 8
    spark.conf.set(setting, "UTC+05:30")
    with pytest.raises(ValueError, match="to a name such as 'Asia/Kolkata'"):
        duckts.spark.sql(df, query, "shop")


def test_an_unknown_key_is_refused(df):
    with pytest.raises(ValueError, match="key must name one or more of the columns"):
        duckts.spark.sql(df, "FROM sales", "store")
