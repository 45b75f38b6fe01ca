"""Arguments that several commands take."""

import argparse
from collections.abc import Callable, Collection
from pathlib import Path


def add_series_arguments(parser: argparse.ArgumentParser) -> None:
    """A file and the columns that make its series: what `load_series` reads."""
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="CSV or other delimited text, Excel, Parquet or JSON"
    )
    parser.add_argument("--time", required=True, metavar="T", help="the column of dates or times")
    parser.add_argument("--value", required=True, metavar="V", help="the column of numbers")
    parser.add_argument(
        "--key", nargs="+", action="extend", default=[], metavar="K", help="columns that tell series apart"
    )
    reading = parser.add_argument_group("where the file leaves doubt")
    reading.add_argument(
        "--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y; for numbers, spreadsheet or counter"
    )
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    reading.add_argument("--encoding", default="utf-8", help="such as cp1252 or utf-16 (default: utf-8)")
    reading.add_argument(
        "--sheet", help="the name of a workbook's sheet (default: the one with these columns)"
    )


def add_time_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of every SQL function: what `time_options` reads."""
    time = parser.add_argument_group("time, as in the SQL functions")
    time.add_argument(
        "--every", type=number_or_text, metavar="STEP", help="such as '1 month' (default: inferred)"
    )
    time.add_argument("--aggregate", metavar="HOW", help="sum, mean, min, max or last of the rows in a step")
    time.add_argument("--period", type=number_or_text, nargs="+", metavar="N", help="steps in a season")
    time.add_argument(
        "--fill", type=float, metavar="X", help="the value of absent steps, such as 0 for sales"
    )
    time.add_argument("--until", type=number_or_text, metavar="TIME", help="the end of every history")


def time_options(arguments: argparse.Namespace) -> dict[str, object]:
    return {name: getattr(arguments, name) for name in ("every", "aggregate", "period", "fill", "until")}


def number_or_text(text: str) -> int | float | str:
    for kind in int, float:
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def output_path(suffixes: Collection[str]) -> Callable[[str], Path]:
    """An argument type that refuses, before any work, a file that could not be written after it."""

    def check(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"the name must end in {' or '.join(suffixes)}")
        if not path.parent.is_dir():
            raise argparse.ArgumentTypeError(f"there is no folder {path.parent}")
        return path

    return check
