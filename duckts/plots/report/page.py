"""Putting the page together."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Any

from duckts.engine.sql_text import identifier
from duckts.plots import PlotError
from duckts.plots.drawings import components, diagnostics, forecasts, monitoring
from duckts.plots.figures import Tables
from duckts.plots.panel import Drawing, Names
from duckts.plots.report import sentences, table
from duckts.plots.report.findings import Details, Overview, details, survey
from duckts.plots.report.sentences import counted
from duckts.plots.report.table import escape
from duckts.plots.sheet import compose, render
from duckts.plots.workspace import Workspace

_FOLDER = Path(__file__).parent
_FIGURE_WIDTH = 10.4  # inches


@dataclasses.dataclass(frozen=True)
class Report:
    html: str
    series: int
    failed: int
    drawn: int


def make_report(
    space: Workspace,
    name: str,
    time: str,
    value: str,
    keys: Sequence[str],
    options: Mapping[str, Any],
    most: int,
) -> Report:
    """`name` is the source's, and `most` the number of series to draw."""
    space.number(keys, {"time": identifier(time), "value": identifier(value)})
    overview = survey(space, options)
    sound = [series for series in overview if series.error is None]
    if not sound:
        raise PlotError(f"{len(overview):,} of {len(overview):,} series failed: {overview[0].error}")
    drawn, sections = sound[:most], []
    if drawn:
        found, names = details(space, options, len(drawn)), Names(space.time_label(time), value)
        sections = [_section(series, space.title(series.texts) or value, names, found) for series in drawn]

    script = (_FOLDER / "page.js").read_text("utf-8")
    page = Template((_FOLDER / "page.html").read_text("utf-8")).substitute(
        title=escape(f"{value} in {name}"),
        style=(_FOLDER / "page.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        summary=_summary(overview),
        model=escape(options.get("model") or "auto"),
        header=table.header(keys or ["Series"]),
        rows=table.body(overview, len(drawn), value),
        rows_at_first=table.ROWS_AT_FIRST,
        choice=_choice(len(drawn), len(sound), len(overview)),
        sections="\n".join(sections),
    )
    return Report(page, len(overview), len(overview) - len(sound), len(drawn))


def _summary(overview: Sequence[Overview]) -> str:
    ratios = [series.ratio for series in overview if series.ratio is not None]
    failed = sum(series.error is not None for series in overview)
    alarmed = sum(bool(series.recent_alarms) for series in overview)
    said = f"Of {len(overview):,} series, {f'{failed:,}' if failed else 'none'} failed"
    said += f" and {counted(alarmed, 'has', 'have') if alarmed else 'none has'} a recent alarm."
    if ratios:
        better = sum(ratio < 1 for ratio in ratios)
        said += f" The model beat the naive forecast on {better:,} of the {len(ratios):,} with a backtest."
    return said


def _choice(drawn: int, sound: int, total: int) -> str:
    order = "those with the largest recent alarms, alternating with those where the model lost most to naive"
    if drawn == 0:
        return "No series is drawn."
    if drawn < sound:
        return f"Drawn here: the {drawn:,} of {total:,} series that most need a look. First come {order}."
    scope = "Every series" if sound == total else "Every series that did not fail"
    return f"{scope} is drawn. First come {order}." if drawn > 1 else ""


def _section(series: Overview, title: str, names: Names, found: Details) -> str:
    place = series.place

    def part(drawing: Drawing, tables: Tables, sentence: str) -> str:
        text = f"<h4>{drawing.title}</h4><p>{escape(sentence)}</p>"
        if tables[0][place].failure:
            return text
        wide = dataclasses.replace(drawing, width=_FIGURE_WIDTH)
        svg = base64.b64encode(render(compose(wide, "", names, {place: ""}, tables), "svg")).decode()
        described = escape(f"{drawing.title} of {title}")
        # As an image, a figure can neither restyle the page nor run anything.
        return f'{text}<img alt="{described}" src="data:image/svg+xml;base64,{svg}">'

    residuals, *_, test = (rows[place] for rows in found.residuals)
    parts = [
        part(forecasts.FORECAST, [found.forecasts], sentences.on_forecast(series, found.forecasts[place])),
        part(
            components.DECOMPOSITION,
            [found.components],
            sentences.on_components(series, found.components[place]),
        ),
        part(diagnostics.RESIDUALS, found.residuals, sentences.on_residuals(residuals, test)),
    ]
    if series.alarms:
        parts.insert(
            1,
            part(
                monitoring.ANOMALIES, [found.anomalies], sentences.on_alarms(series, found.anomalies[place])
            ),
        )
    heading = f'<h3>{escape(title)}</h3><a class="back" href="#all">Back to the table</a>'
    return f'<section id="series-{place}">{heading}{"".join(parts)}</section>'
