"""Accuracy measures for anyone's forecasts, as plain SQL aggregates."""

from duckts.functions.declaration import SqlMacro

_ZERO_ACTUALS = " NULL if an actual of 0 was missed, since that error has no percentage."


def _score(name: str, summary: str, more: str = "") -> SqlMacro:
    example = f"""SELECT store, item, {name}(revenue, last_year)
FROM (SELECT *, lag(revenue, 12) OVER (PARTITION BY store, item ORDER BY month) AS last_year FROM sales)
GROUP BY store, item"""
    doc = f"{summary}\n\nA row where either number is NULL or NaN is left out.{more}"
    return SqlMacro(name, doc, example, parameters=("actual", "forecast"))


ts_me = _score("ts_me", "The mean error, actual - forecast: above 0 where forecasts run low.")
ts_mae = _score("ts_mae", "The mean absolute error.")
ts_mse = _score("ts_mse", "The mean squared error.")
ts_rmse = _score("ts_rmse", "The root mean squared error.")
ts_mpe = _score("ts_mpe", "The mean error as a percentage of the actual.", _ZERO_ACTUALS)
ts_mape = _score("ts_mape", "The mean absolute error as a percentage of the actual.", _ZERO_ACTUALS)
ts_smape = _score(
    "ts_smape",
    "The symmetric mean absolute percentage error, from 0 to 200.",
    " Each row counts 200 |actual - forecast| / (|actual| + |forecast|), or 0 where both are 0.",
)
