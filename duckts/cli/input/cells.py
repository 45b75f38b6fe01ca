"""The wanted columns of a file, in the temporary table `cells`.

Text and workbooks arrive as text, since a reader that guesses types settles 01/02/2024 in silence.
"""

import argparse
import csv
import gzip
import itertools
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckts.cli.messages import CommandError
from duckts.engine.sql_text import identifier

_JSON_READER = "read_json(?, dateformat = 'iso', timestampformat = 'iso')"
_TYPED_READERS = {".parquet": "read_parquet(?)"} | dict.fromkeys([".json", ".jsonl", ".ndjson"], _JSON_READER)
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # rows: titles and export details may stand above it


@dataclass(frozen=True)
class Cells:
    columns: list[str]  # time, value and keys, as the file spells them
    decimal_marks: Sequence[str]  # the likelier first


def read_cells(con: DuckDBPyConnection, arguments: argparse.Namespace) -> Cells:
    path, wanted = arguments.file, [arguments.time, arguments.value, *arguments.key]
    if len(set(map(_folded, wanted))) < len(wanted):
        raise CommandError("--time, --value and --key must name different columns")
    marks = ".,"
    if reader := _TYPED_READERS.get(path.suffix.lower()):
        rows = con.sql(f"FROM {reader}", params=[str(path)])
        _find_header([rows.columns], wanted, path)
        columns = _keep(con, rows, rows.columns, wanted, "{}")
    elif path.suffix.lower() in _WORKBOOKS:
        columns = _read_workbook(con, path, arguments.sheet, arguments.decimal or ".", wanted)
    else:
        columns, separator = _read_text(con, path, arguments.encoding, wanted)
        marks = ",." if separator == ";" else marks
    return Cells(columns, arguments.decimal or marks)


def _read_text(
    con: DuckDBPyConnection, path: Path, encoding: str, wanted: list[str]
) -> tuple[list[str], str]:
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, "plain.csv")
        lines = _copy_as_utf8(path, encoding, plain)
        splits = [(skipped, separator) for skipped in range(len(lines)) for separator in _SEPARATORS]
        candidates = [
            next(csv.reader([lines[n]], delimiter=mark, skipinitialspace=True)) for n, mark in splits
        ]
        found = _find_header(candidates, wanted, path)
        header, (skipped, separator) = candidates[found], splits[found]
        rows = con.sql(
            """FROM read_csv(?, delim = ?, skip = ?, columns = ?, header = false, auto_detect = false,
                             quote = '"', escape = '"', null_padding = true, parallel = false)""",
            params=[str(plain), separator, skipped + 1, {f"c{n}": "VARCHAR" for n in range(len(header))}],
        )
        return _keep(con, rows, header, wanted), separator


def _copy_as_utf8(path: Path, encoding: str, copy: Path) -> list[str]:
    """Returns the first lines. Unlike DuckDB, Python reads any encoding, mixed line ends and pipes."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=encoding) as source, copy.open("w", encoding="utf-8") as target:
            lines = [line.removeprefix("\ufeff") for line in itertools.islice(source, _HEADER_WITHIN)]
            target.writelines(lines)
            shutil.copyfileobj(source, target)
    except (UnicodeError, LookupError, EOFError) as error:
        raise CommandError(
            f"{path} is not {encoding} text ({error}); give --encoding, such as cp1252 or utf-16"
        ) from error
    return [line[: csv.field_size_limit()] for line in lines]


def _read_workbook(
    con: DuckDBPyConnection, path: Path, sheet: str | None, decimal_mark: str, wanted: list[str]
) -> list[str]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        if sheet is not None and sheet not in book.sheet_names:
            raise CommandError(f"{path} has no sheet '{sheet}'; its sheets are {', '.join(book.sheet_names)}")
        grid = book.get_sheet_by_name(sheet or book.sheet_names[0], load_merged_cells=False).to_python()
    except CalamineError as error:
        raise CommandError(f"cannot read {path} as a workbook: {error}") from error
    texts = [[_as_text(cell, decimal_mark) for cell in row] for row in grid]
    found = _find_header(texts[:_HEADER_WITHIN], wanted, path)
    header, body = texts[found], texts[found + 1 :]
    table = pa.table({f"c{n}": pa.array([row[n] for row in body], pa.string()) for n in range(len(header))})
    return _keep(con, con.from_arrow(table), header, wanted)


def _as_text(cell: object, decimal_mark: str) -> str:
    return str(cell).removesuffix(".0").replace(".", decimal_mark) if isinstance(cell, float) else str(cell)


def _find_header(rows: Sequence[Sequence[str]], wanted: list[str], path: Path) -> int:
    def lacking(row: Iterable[str]) -> list[str]:
        present = set(map(_folded, row))
        return [name for name in wanted if _folded(name) not in present]

    if not rows:
        raise CommandError(f"{path} is empty")
    best = min(range(len(rows)), key=lambda n: (len(lacking(rows[n])), -sum(map(bool, rows[n]))))
    if missing := lacking(rows[best]):
        has = ", ".join(cell.strip() for cell in rows[best] if cell.strip())
        raise CommandError(f"{path} has no column '{missing[0]}'; its columns are: {has[:500]}")
    return best


def _keep(
    con: DuckDBPyConnection,
    rows: DuckDBPyRelation,
    header: Sequence[str],
    wanted: list[str],
    cleaning: str = "nullif(nfc_normalize(trim({})), '')",
) -> list[str]:
    folded = list(map(_folded, header))
    for name in wanted:
        if folded.count(_folded(name)) > 1:
            raise CommandError(f"more than one column is named '{name}'; rename the others")
    places = [folded.index(_folded(name)) for name in wanted]
    names = [header[place].strip() for place in places]
    sources = [cleaning.format(identifier(rows.columns[place])) for place in places]
    selection = ", ".join(
        f"{source} AS {identifier(name)}" for source, name in zip(sources, names, strict=True)
    )
    rows.query("file_rows", f"CREATE TEMP TABLE cells AS SELECT {selection} FROM file_rows")
    return names


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()
