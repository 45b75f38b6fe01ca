"""The wanted columns of a file, in the temporary table `cells`.

Text and workbooks arrive as text, since a reader that guesses types settles 01/02/2024 in silence.
"""

import argparse
import csv
import glob
import gzip
import itertools
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from duckts.cli.input.header import HEADER_WITHIN, find_header, folded, places_in
from duckts.cli.input.workbook import read_workbook
from duckts.cli.messages import CommandError
from duckts.engine.sql_text import identifier

_JSON_READER = "read_json(?, hive_partitioning = false, dateformat = 'iso', timestampformat = 'iso')"
_TYPED_READERS = {
    ".parquet": "read_parquet(?, hive_partitioning = false)",
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], _JSON_READER),
}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Cells:
    columns: list[str]  # time, value and keys, as the file spells them
    point_is_usual: bool = True  # as the decimal mark, in this kind of file


def read_cells(con: DuckDBPyConnection, arguments: argparse.Namespace) -> Cells:
    path, wanted = arguments.file, [arguments.time, arguments.value, *arguments.key]
    if len(set(map(folded, wanted))) < len(wanted):
        raise CommandError("--time, --value and --key must name different columns")
    if reader := _TYPED_READERS.get(path.suffix.lower()):
        # DuckDB takes a name for a pattern, and would read sales1.json for sales[1].json.
        rows = con.sql(f"FROM {reader}", params=[glob.escape(str(path))])
        find_header([rows.columns], wanted, path)
        return Cells(_keep(rows, rows.columns, wanted, "{}"))
    if path.suffix.lower() in _WORKBOOKS:
        table = read_workbook(path, arguments.sheet, arguments.decimal or ".", wanted)
        return Cells(_keep(con.from_arrow(table), table.column_names, wanted))
    return _read_text(con, path, arguments.encoding, wanted)


def _read_text(con: DuckDBPyConnection, path: Path, encoding: str, wanted: list[str]) -> Cells:
    """By way of a copy: unlike DuckDB, Python reads any encoding, mixed line ends and pipes."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, "plain.csv")
        try:
            with opener(path, "rt", encoding=encoding) as source, plain.open("w", encoding="utf-8") as target:
                header, skipped, separator = _copy_table(source, target, wanted, path)
        except (UnicodeError, LookupError) as error:
            raise CommandError(
                f"{path} is not {encoding} text ({error}); give --encoding, such as cp1252 or utf-16"
            ) from error
        except EOFError as error:
            raise CommandError(f"{path} is cut short") from error
        rows = con.sql(
            """FROM read_csv(?, delim = ?, skip = ?, columns = ?, header = false, auto_detect = false,
                             quote = '"', escape = '"', null_padding = true, parallel = false)""",
            params=[str(plain), separator, skipped + 1, {f"c{n}": "VARCHAR" for n in range(len(header))}],
        )
        return Cells(_keep(rows, header, wanted), point_is_usual=separator == ",")


def _copy_table(source: TextIO, target: TextIO, wanted: list[str], path: Path) -> tuple[list[str], int, str]:
    """Returns the header, the count of lines above it, and the separator."""
    csv.field_size_limit(2**31 - 1)
    lines = [line.removeprefix("\ufeff") for line in itertools.islice(source, HEADER_WITHIN)]
    splits = list(itertools.product(range(len(lines)), _SEPARATORS))
    candidates = [next(csv.reader(lines[n:], delimiter=mark, skipinitialspace=True)) for n, mark in splits]
    found = find_header(candidates, wanted, path)
    skipped, separator = splits[found]
    # DuckDB would count a quoted title of two lines as one. The stand-ins keep its line numbers true.
    target.writelines(["title\n"] * skipped + lines[skipped:])
    shutil.copyfileobj(source, target)
    return candidates[found], skipped, separator


def _keep(
    rows: DuckDBPyRelation,
    header: Sequence[str],
    wanted: list[str],
    cleaning: str = "nullif(nfc_normalize(trim({})), '')",
) -> list[str]:
    places = places_in(header, wanted)
    names = [header[place].strip() for place in places]
    sources = [cleaning.format(identifier(rows.columns[place])) for place in places]
    selection = ", ".join(
        f"{source} AS {identifier(name)}" for source, name in zip(sources, names, strict=True)
    )
    rows.query("file_rows", f"CREATE TEMP TABLE cells AS SELECT {selection} FROM file_rows")
    return names
