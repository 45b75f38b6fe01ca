"""A result as a table on a terminal, CSV in a pipe, or a file."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from duckts.cli.arguments import output_path
from duckts.cli.messages import CommandError
from duckts.hosts.files import replacing

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_TERMINAL_ROWS = 200
_FORMULA = r"(?s)^\s*[=+@-]."


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=output_path([".csv", ".parquet"]),
        metavar="OUT",
        help="a .csv or .parquet file (default: a table on a terminal, CSV in a pipe)",
    )


def refuse_to_replace(inputs: Iterable[str | Path], output: Path | None) -> None:
    if output and output.exists() and any(os.path.exists(name) and output.samefile(name) for name in inputs):
        raise CommandError("the output would replace the input; give -o another name")


def is_on_screen(path: Path | None) -> bool:
    return path is None and sys.stdout.isatty()


def write_result(result: DuckDBPyRelation, path: Path | None) -> None:
    if path:
        write = result.to_parquet if path.suffix.lower() == ".parquet" else _without_formulas(result).to_csv
        with replacing(path) as draft:
            write(str(draft), use_tmp_file=False)
    elif is_on_screen(path):
        result.show(max_rows=_TERMINAL_ROWS, max_width=shutil.get_terminal_size().columns)
    else:
        # By way of a file, so that a query that fails prints no rows.
        with tempfile.TemporaryDirectory() as scratch:
            spool = Path(scratch, "result.csv")
            result.to_csv(str(spool))
            with spool.open("rb") as rows:
                shutil.copyfileobj(rows, sys.stdout.buffer)


def _without_formulas(result: DuckDBPyRelation) -> DuckDBPyRelation:
    """A CSV file gets opened in a spreadsheet, which runs =1+1, quoted or not, but leaves '=1+1 as text."""
    from duckts.engine.sql_text import identifier

    columns = []
    for place, (name, kind) in enumerate(zip(result.columns, result.types, strict=True), 1):
        cell = f"#{place}"
        if str(kind).startswith(("VARCHAR", "ENUM")):
            text = f"{cell}::VARCHAR"
            is_formula = f"regexp_matches({text}, '{_FORMULA}') AND try_cast({text} AS DOUBLE) IS NULL"
            cell = f"if({is_formula}, chr(39) || {text}, {text})"
        heading = f"'{name}" if re.match(_FORMULA, name) else name
        columns.append(f"{cell} AS {identifier(heading)}")
    return result.project(", ".join(columns))
