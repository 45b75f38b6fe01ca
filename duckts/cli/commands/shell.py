"""Run the stock DuckDB shell with the functions loaded.

examples:
  duckts shell shop.duckdb
  duckts shell -csv -c "FROM ts_forecast('sales.csv', 'month', 'revenue', key := 'item')"

The shell is the one from PyPI's duckdb-cli, or else `duckdb` on PATH. It gets all the arguments
(`duckts shell -help` lists them), and its exit code is ours.
"""

import argparse
import importlib.util
import os
import shutil
from pathlib import Path

from duckts.cli.commands.install import installed_extension
from duckts.cli.messages import CommandError
from duckts.hosts.extension.install import load_statement
from duckts.hosts.extension.versions import FALLBACK_CATALOG, SLOT_SHIFT

_FIND_MACROS = (
    f"SET search_path = if(version() IN {list(SLOT_SHIFT)}, "
    f"current_setting('search_path'), 'main,{FALLBACK_CATALOG}.main');"
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("passed_on", nargs="*", metavar="ARGS", help="the shell's own arguments")


def run(arguments: argparse.Namespace) -> None:
    shell = find_shell()
    setup = f"{load_statement(installed_extension())} {_FIND_MACROS}"
    os.execv(shell, [shell, "-unsigned", "-cmd", setup, *arguments.passed_on])


def find_shell() -> str:
    # The package's binary itself: its `duckdb` script would start one more Python.
    package = importlib.util.find_spec("duckdb_cli")
    packaged = package and package.origin and shutil.which("duckdb", path=Path(package.origin).parent)
    if shell := packaged or shutil.which("duckdb"):
        return shell
    raise CommandError("there is no DuckDB shell here; `pip install duckdb-cli`, or put `duckdb` on PATH")
