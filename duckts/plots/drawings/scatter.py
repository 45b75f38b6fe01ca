"""A series against its own past, and columns against each other."""

import numpy as np

from duckts.plots import marks
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import GREY, TITLE

_LAGS_ACROSS = 6


def _correlation_text(name: str, correlation: float) -> str:
    return f"{name} undefined" if np.isnan(correlation) else f"{name} = {correlation:.2f}".replace("-", "−")


def lag_plot(lags: list[int]) -> Drawing:
    across = min(len(lags), _LAGS_ACROSS)

    def draw(panel: Panel, rows: Rows, acf: Rows) -> None:
        values = rows["value"]
        if np.count_nonzero(~np.isnan(values)) < 2:
            panel.failure = "one value has no past to set it against"
            return
        correlations = dict(zip(acf["lag"], acf["acf"], strict=True))
        ends = [np.nanmin(values), np.nanmax(values)]
        grid = [axes for _ in range(0, len(lags), across) for axes in panel.row(across)]
        for place, (axes, lag) in enumerate(zip(grid, lags, strict=False)):
            axes.plot(ends, ends, color=GREY, linewidth=0.7, linestyle="--")
            marks.points(axes, values[:-lag], values[lag:])
            correlation = f", {_correlation_text('ACF', correlations[lag])}" if lag in correlations else ""
            axes.set(xlabel=f"lag {lag}{correlation}", ylabel="" if place % across else panel.names.value)
            axes.tick_params(labelleft=not place % across)
        for axes in grid[len(lags) :]:
            axes.set_visible(False)
        panel.footnotes.append(f"Each point is {panel.names.value} against its value that many steps before.")

    return Drawing("Lag plots", draw, width=max(3.5, 0.8 + 1.65 * across), height=1.4)


def scatter_matrix(size: int) -> Drawing:
    def draw(panel: Panel, rows: Rows, correlations: Rows) -> None:
        names = panel.names.columns
        columns = [rows[f"value{place}"] for place in range(size)]
        for down, y in enumerate(columns):
            row = panel.row(size)
            for across, (axes, x) in enumerate(zip(row, columns, strict=True)):
                if across < down:
                    marks.points(axes, x, y)
                elif across == down:
                    marks.histogram(axes, x)
                    axes.set_yticks([])
                else:
                    text = _correlation_text("r", correlations[f"r{down}_{across}"][0])
                    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", size=TITLE)
                    axes.set_axis_off()
                if across < down:
                    axes.sharex(panel.rows[across][across])
                axes.tick_params(labelleft=across == 0, labelbottom=down == size - 1)
            row[0].set_ylabel(names[down])
        for axes, name in zip(panel.rows[-1], names, strict=True):
            axes.set_xlabel(name)
        panel.footnotes.append("The diagonal has each column's histogram; r is the pair's correlation.")

    return Drawing("Scatter matrix", draw, width=max(5.2, 0.9 + 1.5 * size), height=1.4)
