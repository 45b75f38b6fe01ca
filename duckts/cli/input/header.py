"""Finding the wanted columns among a file's first rows."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from duckts.cli.messages import CommandError

HEADER_WITHIN = 50  # rows: titles and export details may stand above it


def find_header(rows: Sequence[Sequence[str]], wanted: list[str], path: Path) -> int:
    if not rows:
        raise CommandError(f"{path} is empty")
    best = min(range(len(rows)), key=lambda n: (len(lacking(rows[n], wanted)), -sum(map(bool, rows[n]))))
    if missing := lacking(rows[best], wanted):
        has = ", ".join(cell.strip() for cell in rows[best] if cell.strip())
        raise CommandError(f"{path} has no column '{missing[0]}'; its columns are: {has[:500]}")
    return best


def lacking(row: Sequence[str], wanted: list[str]) -> list[str]:
    present = set(map(folded, row))
    return [name for name in wanted if folded(name) not in present]


def places_in(header: Sequence[str], wanted: list[str]) -> list[int]:
    names = list(map(folded, header))
    for name in wanted:
        if names.count(folded(name)) > 1:
            raise CommandError(f"more than one column is named '{name}'; rename the others")
    return [names.index(folded(name)) for name in wanted]


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())
