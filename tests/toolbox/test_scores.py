import numpy as np
import pytest

from tests.support import load_series, row
from tests.toolbox.calls import noise

SCORES = ", ".join(
    f"ts_{name}(a, f) AS {name}" for name in ("me", "mae", "mse", "rmse", "mpe", "mape", "smape")
)


def scores(con, pairs):
    return row(con, f"SELECT {SCORES} FROM (VALUES {pairs}) AS pairs(a, f)")


def test_scores_agree_with_numpy(con):
    a, f = noise(50), noise(50, seed=1)
    load_series(con, a, a=a, f=f)
    e = a - f
    assert row(con, f"SELECT {SCORES} FROM series") == pytest.approx(
        {
            "me": e.mean(),
            "mae": np.abs(e).mean(),
            "mse": (e**2).mean(),
            "rmse": np.sqrt((e**2).mean()),
            "mpe": 100 * (e / a).mean(),
            "mape": 100 * np.abs(e / a).mean(),
            "smape": 200 * (np.abs(e) / (np.abs(a) + np.abs(f))).mean(),
        }
    )


def test_missing_pairs_are_left_out(con):
    missing = "(NULL, 1), (0, NULL), ('NaN'::DOUBLE, 1), (0, 'NaN'::DOUBLE)"
    assert scores(con, f"(4, 3), (2, 4), {missing}") == scores(con, "(4, 3), (2, 4)")
    assert set(scores(con, missing).values()) == {None}


@pytest.mark.parametrize(
    ("pair", "error"),
    [
        ("1::UTINYINT, 200::UTINYINT", -199),
        ("2000000000, -2000000000", 4e9),
        ("9000000000000000000, -9000000000000000000", 1.8e19),
        ("9.5::DECIMAL(2, 1), -9.5::DECIMAL(2, 1)", 19),
    ],
)
def test_no_type_overflows(con, pair, error):
    result = scores(con, f"({pair})")
    assert (result["me"], result["mse"]) == pytest.approx((error, error**2))


def test_zero_actuals(con):
    hit, missed = scores(con, "(0, 0), (10, 5)"), scores(con, "(0, 1), (10, 10)")
    assert (hit["mpe"], hit["mape"], hit["smape"]) == pytest.approx((25, 25, 100 / 3))
    assert (missed["mpe"], missed["mape"], missed["smape"], missed["mae"]) == (None, None, 100, 0.5)


def test_arguments_may_be_expressions(con):
    sql = "SELECT ts_mae(a + 1, f * 2) AS mae FROM (VALUES (1, 2), (5, 1)) AS pairs(a, f)"
    assert row(con, sql) == {"mae": 3}
