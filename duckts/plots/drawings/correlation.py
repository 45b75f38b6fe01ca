"""Correlations by lag, periods, and the roots of ARMA polynomials."""

import numpy as np
from matplotlib.axes import Axes

from duckts.plots import marks
from duckts.plots.panel import Drawing, Panel
from duckts.plots.rows import Rows
from duckts.plots.style import BLUE, GREY, INK, VERMILION
from duckts.plots.ticks import whole_numbers


def correlogram(axes: Axes, rows: Rows, column: str) -> None:
    lags, bound = rows["lag"], rows["bound"]
    marks.spikes(axes, lags, rows[column], INK)
    # Half a lag wider at each end, so that the first and last spikes stand within it.
    edges, bound = np.concatenate([lags[:1] - 0.5, lags, lags[-1:] + 0.5]), np.pad(bound, 1, "edge")
    marks.band(axes, edges, -bound, bound, label="95% bounds for white noise")


def _correlations(title: str, column: str, *footnotes: str) -> Drawing:
    def draw(panel: Panel, rows: Rows) -> None:
        correlogram(panel.axes("lag", title.lower()), rows, column)
        panel.footnotes += footnotes

    return Drawing(title, draw)


def _theory(panel: Panel, rows: Rows) -> None:
    for column, label in ("acf", "ACF"), ("pacf", "PACF"), ("psi", "psi weight"):
        marks.spikes(panel.axes("lag", label), rows["lag"], rows[column], INK)


def _variogram(panel: Panel, rows: Rows) -> None:
    axes = panel.axes("lag", "variogram")
    marks.line(axes, rows["lag"], rows["variogram"], BLUE)
    marks.points(axes, rows["lag"], rows["variogram"], alpha=1)
    marks.level(axes, 0)
    whole_numbers(axes.xaxis)


def _periods(panel: Panel, rows: Rows) -> None:
    axes = panel.axes("period, in steps", "strength")
    found = rows.where(~np.isnan(rows["period"]))
    axes.bar(np.arange(len(found)), found["strength"], width=0.5, color=BLUE)
    axes.set_xticks(
        np.arange(len(found)),
        [f"{period:.4g}" if period < 1000 else f"{period:.0f}" for period in found["period"]],
    )
    axes.set(xlim=(-1, len(found)), ylim=(0, 1))


def _inverse_roots(panel: Panel, ar: Rows, ma: Rows) -> None:
    axes = panel.axes("real part", "imaginary part")
    circle = np.exp(2j * np.pi * np.linspace(0, 1, 181))
    axes.plot(circle.real, circle.imag, color=GREY, linewidth=0.9)
    reach = 1.0
    for roots, label, color, shape in (ar, "AR", BLUE, "o"), (ma, "MA", VERMILION, "x"):
        if len(roots):
            inverse = 1 / (roots["re"] + 1j * roots["im"])
            style = {"marker": shape, "markersize": 6, "markeredgewidth": 1.4, "fillstyle": "none"}
            marks.points(axes, inverse.real, inverse.imag, color, alpha=1, label=label, **style)
            reach = max(reach, np.abs(inverse).max())
    if not len(ar) + len(ma):
        panel.captions.append("No AR or MA terms")
    axes.set(xlim=(-1.15 * reach, 1.15 * reach), ylim=(-1.15 * reach, 1.15 * reach))
    axes.set_aspect("equal", anchor="W")
    panel.footnotes.append("A stationary, invertible model has all its inverse roots inside the unit circle.")


def _fitted_roots(panel: Panel, rows: Rows) -> None:
    panel.name_model(rows)
    _inverse_roots(panel, rows.unnested("ar_roots"), rows.unnested("ma_roots"))


def _given_roots(panel: Panel, rows: Rows) -> None:
    _inverse_roots(panel, rows.having("part", "ar"), rows.having("part", "ma"))


ACF = _correlations("Autocorrelation", "acf")
PACF = _correlations("Partial autocorrelation", "pacf")
CCF = _correlations("Cross-correlation", "ccf", "At a positive lag, the other series comes first.")
THEORY = Drawing("An ARMA process", _theory, height=1.1)
VARIOGRAM = Drawing("Variogram", _variogram)
PERIODS = Drawing("Periods", _periods, width=3.5)
FITTED_ROOTS = Drawing("Inverse roots", _fitted_roots, width=3.5, height=2.4)
GIVEN_ROOTS = Drawing("Inverse roots", _given_roots, width=3.5, height=2.4)
