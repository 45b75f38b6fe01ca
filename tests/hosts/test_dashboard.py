import pytest

import duckts
from tests.commands import ROOT
from tests.support import rows

SCRIPT = (ROOT / "examples/dashboard.sql").read_text()


def test_the_result_is_history_then_forecast_and_band(shop):
    with duckts.connect(str(shop)) as con:
        result = rows(con, SCRIPT)
    past, future = result[:24], result[24:]
    assert (past[0]["actual"], past[-1]["actual"]) == (1207, 1053)
    assert [row["month"].month for row in future] == list(range(1, 13))
    assert all(row["actual"] is None and row["lower"] < row["forecast"] < row["upper"] for row in future)


def test_a_filter_on_the_keys_spares_the_other_series(shop):
    # Under `strict`, a spoilt series fails any query that reaches it.
    strict = SCRIPT.replace("history := true", "history := true, strict := true")
    with duckts.connect(str(shop)) as con:
        expected = rows(con, SCRIPT)
        con.execute("INSERT INTO sales FROM sales WHERE item = 'liquor'")
        assert rows(con, strict) == expected
        with pytest.raises(Exception, match="aggregate"):
            rows(con, "FROM outlook")


def test_the_manuals_query_is_the_examples(shop):
    block = (ROOT / "docs/bi-tools.md").read_text().partition("```sql\n")[2].partition("```")[0]
    with duckts.connect(str(shop)) as con:
        assert rows(con, block)[-36:] == rows(con, SCRIPT)
