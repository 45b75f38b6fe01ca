import datetime
import decimal
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.commands import ROOT

sa = pytest.importorskip("sqlalchemy")


@pytest.fixture
def open_engine():
    # As the entry point does, so that the tests also run from a clone that is not installed.
    entry_points = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["entry-points"]
    sa.dialects.registry.register("duckts", *entry_points["sqlalchemy.dialects"]["duckts"].split(":"))
    engines = []
    yield lambda url: engines.append(sa.create_engine(url)) or engines[-1]
    for engine in engines:
        engine.dispose()


def test_examples_give_pythons_numbers(open_engine, shop, examples, pythons_results):
    with open_engine(f"duckts:///{shop}?read_only=true").connect() as connection:
        for statement in examples.statements:
            connection.exec_driver_sql(statement)
    assert examples.results() == pythons_results


def test_the_url_gives_read_only_and_settings(open_engine, shop):
    with open_engine(f"duckts:///{shop}?read_only=true&threads=1").connect() as connection:
        assert connection.exec_driver_sql("SELECT current_setting('threads')").scalar() == 1
        with pytest.raises(sa.exc.DBAPIError, match="read-only"):
            connection.exec_driver_sql("DELETE FROM sales")


def test_a_saved_view_is_reflected_and_queried_from_pooled_connections(open_engine, shop):
    engine = open_engine(f"duckts:///{shop}?read_only=true")
    inspector = sa.inspect(engine)
    assert (inspector.get_table_names(), inspector.get_view_names()) == (["sales"], ["outlook"])
    assert inspector.get_schema_names() == ["main"]
    assert "ts_forecast" in inspector.get_view_definition("outlook")
    outlook = sa.Table("outlook", sa.MetaData(), autoload_with=engine)
    assert [c.type.python_type for c in outlook.c][:4] == [str, str, datetime.date, float]

    def last_actual(item):
        past = sa.select(outlook.c.actual).where(outlook.c.item == item, outlook.c.actual > 0)
        with engine.connect() as connection:
            return connection.execute(past.order_by(outlook.c.month.desc()).limit(1)).scalar()

    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(last_actual, ["books", "liquor", "clothes"] * 3)) == [1053, 6325, 23780] * 3


def test_options_may_be_parameters_and_cursors_may_interleave(open_engine, shop):
    query = sa.text("SELECT step FROM ts_forecast('sales', 'month', 'revenue', key := 'item', horizon := :h)")
    with open_engine(f"duckts:///{shop}").connect() as connection:
        first, second = connection.execute(query, {"h": 3}), connection.execute(query, {"h": 2})
        assert (max(first.scalars()), max(second.scalars())) == (3, 2)


def test_tables_round_trip_and_transactions_roll_back(open_engine, tmp_path):
    engine = open_engine(f"duckts:///{tmp_path}/new.duckdb")
    kinds = {
        "order": sa.Integer,
        "at": sa.DateTime,
        "x": sa.Float,
        "price": sa.Numeric(9, 2),
        "ok": sa.Boolean,
    }
    columns = [sa.Column(name, kind, primary_key=name == "order") for name, kind in kinds.items()]
    table = sa.Table("Orders", sa.MetaData(), *columns)
    table.metadata.create_all(engine)
    values = [(n, datetime.datetime(2024, 1, n), n / 7, decimal.Decimal("1.10"), True) for n in (1, 2, 3)]
    with engine.begin() as connection:
        connection.execute(table.insert(), [dict(zip(kinds, row, strict=True)) for row in values])
        connection.exec_driver_sql('ALTER TABLE "Orders" ADD COLUMN tags VARCHAR[]')
    with engine.connect() as connection, connection.begin() as transaction:
        assert connection.execute(table.delete()).rowcount == 3
        transaction.rollback()
    reflected = sa.Table("Orders", sa.MetaData(), autoload_with=engine)
    assert (reflected.primary_key.columns.keys(), str(reflected.c.tags.type)) == (["order"], "VARCHAR[]")
    with engine.connect() as connection:
        later = connection.execute(reflected.select().order_by("order").offset(1)).all()
        assert later == [(*row, None) for row in values[1:]]
        assert connection.execute(table.select().where(table.c.x.in_([]))).all() == []
    with pytest.raises(sa.exc.NoSuchTableError):
        sa.Table("absent", sa.MetaData(), autoload_with=engine)
