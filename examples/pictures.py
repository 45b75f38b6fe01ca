"""Draws the pictures in the README and in docs/plots.md. It needs the extra duckts[plot]."""

from pathlib import Path

import duckts

FORECASTS = """
    FROM ts_forecast('sales', 'month', 'revenue', key := 'item', horizon := 24, history := true)
    WHERE month >= '2014-01-01' AND item IN ('books', 'liquor', 'new cars', 'used cars')
"""


def draw(folder: Path) -> None:
    with duckts.connect() as con:
        con.register("sales", duckts.sample())
        columns = {"time": "month", "value": "revenue", "key": "item"}
        figures = {
            "forecast": duckts.plot(
                con.sql(FORECASTS), title="US retail sales, forecast two years ahead", label="million dollars"
            ),
            "season": duckts.plot(con.sql("FROM sales WHERE store = 'leisure'"), "season", **columns),
            "residuals": duckts.plot(con.sql("FROM sales WHERE item = 'used cars'"), "residuals", **columns),
        }
    for name, figure in figures.items():
        figure.savefig(folder / f"{name}.png", dpi=100 if name == "forecast" else 80)


if __name__ == "__main__":
    draw(Path(__file__).parents[1] / "docs" / "images")
