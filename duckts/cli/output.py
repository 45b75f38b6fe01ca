"""A result as a table on a terminal, CSV in a pipe, or a file."""

from __future__ import annotations

import argparse
import shutil
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from duckts.cli.arguments import output_path
from duckts.hosts.files import replacing

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_TERMINAL_ROWS = 200


def add_output_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=output_path([".csv", ".parquet"]),
        metavar="OUT",
        help="a .csv or .parquet file (default: a table on a terminal, CSV in a pipe)",
    )


def is_on_screen(path: Path | None) -> bool:
    return path is None and sys.stdout.isatty()


def write_result(result: DuckDBPyRelation, path: Path | None) -> None:
    if path:
        write = result.to_parquet if path.suffix.lower() == ".parquet" else result.to_csv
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
