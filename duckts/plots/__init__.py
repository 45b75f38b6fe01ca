"""Pictures of results and of series. They only draw: the numbers come from SQL.

`results` and `named` decide what to draw, and get its rows from a `workspace`. Each of the `drawings`
fills one series' panel, and a `sheet` lays the panels out.
"""

from __future__ import annotations

import importlib.util
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

KINDS = ("series", "season", "subseries", "lag", "scatter", "residuals")
PANELS = 12
MOST_PANELS = 100


class PlotError(ValueError):
    """The data or the arguments cannot be drawn."""


def require_matplotlib() -> None:
    if importlib.util.find_spec("matplotlib") is None:
        raise ModuleNotFoundError(
            "pictures need matplotlib, which comes with the extra duckts[plot]: "
            "run `pip install '.[plot]'` in the duckts checkout, or `pip install matplotlib`",
            name="matplotlib",
        )


def plot(
    data: Any,
    kind: str | None = None,
    *,
    time: str | None = None,
    value: str | Sequence[str] | None = None,
    key: str | Sequence[str] | None = None,
    panels: int = PANELS,
    title: str | None = None,
    label: str | None = None,
    **options: Any,
) -> Figure:
    """Draw a function's result or, given a `kind`, a source's series, with a panel for each key.

    data: a DuckDB relation, an Arrow table or a DataFrame.
    kind: 'series', 'season', 'subseries', 'lag', 'scatter' or 'residuals'.
    time, value, key: a source's columns; for 'scatter', `value` is a list. A result needs `time` and
        `key` only where they are no longer its first columns.
    panels: the most series to draw; they are the first in the order of their keys.
    title, label: the figure's heading, and the name of the values on its axes.
    options: with a `kind`, those of the SQL functions, such as `period`, `model` or `lags`.
    """
    require_matplotlib()
    from duckts.plots.named import plot_named
    from duckts.plots.request import Request
    from duckts.plots.results import plot_result
    from duckts.plots.workspace import workspace_of

    if kind not in (None, *KINDS):
        raise PlotError(f"kind must be one of {', '.join(KINDS)}; leave it out for a function's result")
    if not isinstance(panels, int) or not 1 <= panels <= MOST_PANELS:
        raise PlotError(f"panels must be a whole number from 1 to {MOST_PANELS}")
    given = {name: option for name, option in options.items() if option is not None}
    with workspace_of(data) as space:
        keys = None if key is None else space.find("key", key)
        time = None if time is None else space.find("time", time)[0]
        values = [] if value is None else space.find("value", value)
        request = Request(time, values, keys, panels, title, label, given)
        return plot_named(space, kind, request) if kind else plot_result(space, request)
