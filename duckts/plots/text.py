"""Fitting the user's words into a figure."""

import textwrap
import unicodedata

_POINTS_PER_INCH = 72
_LONGEST = 2000  # more than any panel shows


def printable(text: str) -> str:
    """Control characters, which no font draws and SVG forbids, are spelt out."""
    return "".join(
        ascii(char)[1:-1] if unicodedata.category(char) in ("Cc", "Cs", "Cn") else char for char in text
    )


def width_of(text: str, size: float) -> float:
    """In inches, on the generous side. An estimate, since an SVG is shown in its reader's fonts."""
    return sum(map(_ems, text)) * size / _POINTS_PER_INCH


def fitted(text: str, size: float, width: float, lines: int = 1) -> list[str]:
    """Wrapped to the width. What is too long loses its middle, since names often differ at the end."""
    text = printable(text)
    kept = min(len(text), _LONGEST)
    while True:
        shown = text if kept == len(text) else f"{text[: kept - kept // 3]}…{text[len(text) - kept // 3 :]}"
        wrapped = _wrapped(shown, size, width)
        if len(wrapped) <= lines or kept < 2:
            return wrapped
        kept = int(kept * min(0.95, 1.5 * lines / len(wrapped)))


def _wrapped(text: str, size: float, width: float) -> list[str]:
    columns = max(1, int(len(text) * width / (width_of(text, size) or 1)) + 1)
    while True:
        lines = textwrap.wrap(text, columns)
        if columns == 1 or all(width_of(line, size) <= width for line in lines):
            return lines
        columns -= 1


def _ems(char: str) -> float:
    if char in " .,:;'|!()[]/-fijlrt":
        return 0.38
    if char in "MWmw@%…<>=+#&~^" or unicodedata.east_asian_width(char) in "WF":
        return 1.0
    return 0.76 if char.isupper() or not char.isascii() else 0.64
