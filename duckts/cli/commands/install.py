"""Put the extension where DuckDB clients can load it, and say how.

examples:
  duckts install
  duckdb -unsigned -cmd "$(duckts install --print-sql)"

The extension starts this Python, so it works on this machine only. Run this again after moving
the environment or upgrading duckts.
"""

import argparse
from pathlib import Path

from duckts.cli.messages import CommandError
from duckts.hosts.extension.install import InstallError, install, load_statement
from duckts.hosts.extension.versions import FALLBACK_CATALOG, SLOT_SHIFT

_INSTRUCTIONS = """\
Installed. Open the database with unsigned extensions allowed:

  shell      duckdb -unsigned
  Node       DuckDBInstance.create(path, {{allow_unsigned_extensions: 'true'}})
  JDBC, ODBC the connection property allow_unsigned_extensions=true

Then run:

  {load}

In a DuckDB other than {releases}, each connection also needs:

  SET search_path = 'main,{catalog}.main';"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--print-sql", action="store_true", help="print only the SQL that loads it")
    parser.add_argument("--folder", type=Path, help="where to put it (default: under ~/.local/share/duckts)")


def run(arguments: argparse.Namespace) -> None:
    load = load_statement(installed_extension(arguments.folder))
    instructions = _INSTRUCTIONS.format(load=load, releases=" or ".join(SLOT_SHIFT), catalog=FALLBACK_CATALOG)
    print(load if arguments.print_sql else instructions)


def installed_extension(folder: Path | None = None) -> Path:
    try:
        return install(folder)
    except InstallError as error:
        raise CommandError(error) from error
