import pytest

import duckts
from tests.cli.conftest import command

__all__ = ["command"]

LONG_KEY = "Wholesale WAREHOUSE with a name that goes on and on " * 6


@pytest.fixture
def con(con):
    """With `sales`; `books`, one of its series; and `awkward`, of gaps, one point and a failure."""
    con.from_arrow(duckts.sample()).to_table("sales")
    con.execute("CREATE TABLE books AS FROM sales WHERE item = 'books'")
    con.execute(
        f"""CREATE TABLE awkward AS
            SELECT '{LONG_KEY}' AS item, month, revenue * 1e4 AS revenue FROM books WHERE year(month) <> 2012
            UNION ALL SELECT '$x$ <b>', DATE '2020-01-01', 3
            UNION ALL SELECT 'twice', DATE '2020-01-01', 3 FROM range(2)"""
    )
    return con
