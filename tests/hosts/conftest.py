import shutil

import pyarrow.parquet as pq
import pytest

import duckts
from duckts.cli.commands.shell import find_shell
from duckts.cli.messages import CommandError
from duckts.functions import declarations
from duckts.hosts.extension.install import InstallError, install
from tests.commands import ROOT

# The saved view, and the types and empty cases that a host must carry to Arrow and back.
MORE_QUERIES = {
    "outlook": "FROM outlook",
    "zoned": """WITH s AS (SELECT TIMESTAMPTZ '2024-03-30 00:00:00+00' + to_hours(i) AS t,
                           (i % 7)::DECIMAL(9, 2) AS y FROM range(60) r(i))
                SELECT epoch(t), diff FROM ts_diff('s', 't', 'y')""",
    "texts": """WITH s AS (SELECT strftime(month, '%Y-%m') AS t, nullif(item, 'books') AS k, revenue
                           FROM sales)
                FROM ts_forecast('s', 't', 'revenue', key := 'k', model := 'drift', quantiles := [0.1])""",
    "grouped": """SELECT item, ts_fit_lm(month, revenue, regressors := {x: month(month)}) AS fit
                  FROM sales GROUP BY item""",
    "many": """WITH s AS (SELECT i // 3 AS k, i % 3 AS t, nullif(i % 5, 0) AS y FROM range(6300) r(i))
               SELECT k, forecast, error
               FROM ts_forecast('s', 't', 'y', key := 'k', model := 'drift', horizon := 1)""",
    "no_rows": "SELECT ts_acf(month, revenue) AS result FROM sales WHERE false",
}


@pytest.fixture(scope="session")
def saved_shop(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "shop.duckdb"
    with duckts.connect(str(path)) as con:
        con.from_arrow(duckts.sample()).to_table("sales")
        con.execute((ROOT / "examples/dashboard.sql").read_text()).fetchall()
    return path


@pytest.fixture
def shop(saved_shop, tmp_path):
    """A database file with the sample table and the dashboard's view."""
    return shutil.copy(saved_shop, tmp_path / "shop.duckdb")


@pytest.fixture(scope="session")
def extension(tmp_path_factory):
    try:
        return install(tmp_path_factory.mktemp("extension") / "it's hére")
    except InstallError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def stock_shell():
    try:
        return find_shell()
    except CommandError as error:
        pytest.skip(str(error))


def leaves(value):
    if not isinstance(value, dict | list):
        return [value]
    return [leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in leaves(part)]


class Examples:
    """Every function's example, and more, as statements that leave their results in files."""

    def __init__(self, folder):
        self.folder = folder
        self.queries = {name: function.example for name, function in declarations().items()}
        self.queries |= MORE_QUERIES

    @property
    def statements(self):
        return [
            f"COPY ({query.rstrip().rstrip(';')}) TO '{self.folder}/{name}.parquet';"
            for name, query in self.queries.items()
        ]

    def results(self):
        tables = {name: pq.read_table(self.folder / f"{name}.parquet") for name in self.queries}
        return {name: [str(t.schema), *leaves(sorted(t.to_pylist(), key=repr))] for name, t in tables.items()}


@pytest.fixture
def examples(tmp_path):
    return Examples(tmp_path)


@pytest.fixture(scope="session")
def pythons_results(saved_shop, tmp_path_factory):
    examples = Examples(tmp_path_factory.mktemp("python"))
    with duckts.connect(str(saved_shop), read_only=True) as con:
        con.execute("\n".join(examples.statements))
    results = examples.results()
    assert all(len(values) > 1 for values in results.values())
    return {
        name: [pytest.approx(v, rel=1e-12, abs=0) if isinstance(v, float) else v for v in values]
        for name, values in results.items()
    }
