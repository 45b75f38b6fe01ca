"""Colours, sizes and fonts. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from typing import Any

from matplotlib import font_manager, rcParams

INK = "#222222"
GREY = "#666666"
PALE = "#b5b5b5"
BLUE = "#0072b2"
ORANGE = "#e69f00"
VERMILION = "#d55e00"

# Models differ in their dashes too, which survive a grey print.
MODEL_STYLES = (
    (BLUE, "solid"),
    (VERMILION, (0, (4, 1.2))),
    ("#009e73", (0, (1.2, 1))),
    ("#cc79a7", (0, (5, 1, 1, 1))),
    (ORANGE, (0, (2.5, 1))),
    ("#56b4e9", (0, (8, 1.5))),
)

# In points.
HEADING, TITLE, LABEL, SMALL = 13, 10, 9, 8

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # a key such as $x$ is text
    "text.usetex": False,
    "text.color": INK,
    "figure.facecolor": "white",
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "axes.facecolor": "white",
    "axes.edgecolor": PALE,
    "axes.labelcolor": GREY,
    "axes.labelsize": LABEL,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.xmargin": 0.03,
    "axes.ymargin": 0.08,
    "grid.color": "#ececec",
    "lines.linewidth": 1.1,
    "legend.fontsize": LABEL,
    "legend.frameon": False,
    "xtick.color": PALE,
    "ytick.color": PALE,
    "xtick.labelcolor": GREY,
    "ytick.labelcolor": GREY,
    "xtick.labelsize": SMALL,
    "ytick.labelsize": SMALL,
}

# Those of Linux, macOS and Windows for the Chinese, Japanese and Korean that matplotlib's own font lacks.
_FALLBACK_FONTS = (
    *("Noto Sans CJK JP", "WenQuanYi Zen Hei", "Droid Sans Fallback"),
    *("Hiragino Sans GB", "Apple SD Gothic Neo", "Microsoft YaHei", "Malgun Gothic"),
)


def font_families() -> list[str]:
    """The user's choice, then the fallbacks that are installed."""
    installed = set(font_manager.get_font_names())
    return [*rcParams["font.family"], *(name for name in _FALLBACK_FONTS if name in installed)]
