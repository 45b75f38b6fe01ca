"""Time-series analysis and forecasting as DuckDB SQL functions.

Try it on the sample table:

  duckts sample -o sales.csv
  duckts forecast sales.csv --time month --value revenue --key store item
  duckts sql "FROM ts_acf('sales.csv', 'month', 'revenue', key := 'item', lags := 3)"
  duckts sql "FROM ts_help()"

`duckts COMMAND --help` says more. Exit codes: 0 done, 1 failed, 2 wrong usage, 130 interrupted.
"""

import argparse
import importlib
import os
import re
import sys
from collections.abc import Sequence

from duckts.cli.messages import CommandError, say

COMMANDS = ("forecast", "plot", "report", "sql", "shell", "install", "warm", "sample")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parse(sys.argv[1:] if argv is None else list(argv))
    try:
        arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return _interrupted()
    except BrokenPipeError:  # as after `| head`; without this Python complains again as it exits
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
        return 1
    except Exception as error:
        import duckdb

        if re.search("KeyboardInterrupt|Query interrupted", str(error)):  # Ctrl-C during a query
            return _interrupted()
        if not isinstance(error, CommandError | duckdb.Error):
            raise
        say(str(error))
        return 1
    return 0


def _interrupted() -> int:
    say("interrupted")
    return 130


def _parse(argv: list[str]) -> argparse.Namespace:
    layout = argparse.RawDescriptionHelpFormatter
    summary, _, details = __doc__.partition("\n\n")
    parser = argparse.ArgumentParser("duckts", description=summary, epilog=details, formatter_class=layout)
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command")
    for name in COMMANDS:
        module = importlib.import_module(f"duckts.cli.commands.{name}")
        summary, _, details = (module.__doc__ or "").partition("\n\n")
        command = commands.add_parser(
            name, help=summary, description=summary, epilog=details, formatter_class=layout
        )
        command.set_defaults(run=module.run)
        module.configure(command)
    if argv[:1] == ["shell"] and argv[1:] not in (["--help"], ["-h"]):
        argv = ["shell", "--", *argv[1:]]  # all of them are DuckDB's
    arguments = parser.parse_args(argv)
    if arguments.version:
        from importlib.metadata import version

        print("duckts", version("duckts"))
        parser.exit()
    if arguments.command is None:
        parser.exit(2, parser.format_help())
    return arguments
