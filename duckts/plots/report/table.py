"""The table of all series. A cell's `data-sort` is the number that page.js sorts it by."""

from __future__ import annotations

import html
import math
from collections.abc import Callable, Sequence

from duckts.plots.report.findings import Overview
from duckts.plots.report.sentences import number_text
from duckts.plots.text import printable

ROWS_AT_FIRST = 200  # a browser takes seconds to lay out 10,000

_COUNT, _SHARE = "{:,}".format, "{:.2f}".format
_COLUMNS: dict[str, tuple[str, Callable[[float], str]]] = {
    "Values": ("n", _COUNT),
    "Gaps": ("missing", _COUNT),
    "Trend strength": ("trend_strength", _SHARE),
    "Seasonal strength": ("seasonal_strength", _SHARE),
    "Backtest error": ("mae", number_text),
    "Error ÷\N{NO-BREAK SPACE}naive": (
        "ratio",
        lambda ratio: _SHARE(ratio) if ratio < 100 else number_text(ratio),
    ),
    "Alarms": ("alarms", _COUNT),
    "Recent alarms": ("recent_alarms", _COUNT),
}


def escape(text: str) -> str:
    return html.escape(printable(text))


def header(keys: Sequence[str]) -> str:
    columns = [
        *((key, "") for key in keys),
        *((name, ' class="number"') for name in _COLUMNS),
        ("Errors", ""),
    ]
    return "".join(f'<th scope="col"{kind}><button>{escape(name)}</button></th>' for name, kind in columns)


def body(overview: Sequence[Overview], drawn: int, lone_name: str) -> str:
    """Failures first, since they have no picture to catch the eye."""
    ordered = sorted(overview, key=lambda series: series.error is None)
    return "\n".join(
        f"<tr{' hidden' * (row >= ROWS_AT_FIRST)}>{_cells(series, series.place <= drawn, lone_name)}</tr>"
        for row, series in enumerate(ordered)
    )


def _cells(series: Overview, is_drawn: bool, lone_name: str) -> str:
    keys = ["<i>NULL</i>" if text is None else escape(text) for text in series.texts or [lone_name]]
    if is_drawn:
        keys = [f'<a href="#series-{series.place}">{key}</a>' for key in keys]
    cells = [f"<td>{key}</td>" for key in keys]
    for field, shown in _COLUMNS.values():
        number = getattr(series, field)
        if number is None:
            cells.append("<td></td>")
        elif math.isinf(number):
            cells.append('<td data-sort="1e308">∞</td>')
        else:
            cells.append(f'<td data-sort="{number!r}">{shown(number)}</td>')
    return "".join([*cells, f"<td>{escape(_errors(series))}</td>"])


def _errors(series: Overview) -> str:
    parts = ("No backtest", series.backtest_error), ("Alarms not checked", series.alarms_error)
    return series.error or " ".join(f"{part}: {error}." for part, error in parts if error)
