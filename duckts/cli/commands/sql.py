"""Run a query, or a file of them, with the functions loaded.

examples:
  duckts sql "FROM ts_help('ts_forecast')"
  duckts sql "FROM ts_summary('sales.csv', 'month', 'revenue', key := 'item')" -o summary.csv
  duckts sql nightly.sql --database shop.duckdb

Statements run in order and stop at the first error. Each result is printed; with -o, the last
statement's is written. This needs neither the extension nor the DuckDB shell.
"""

import argparse
import os
import re
import sys
from pathlib import Path

from duckts.cli.messages import CommandError
from duckts.cli.output import add_output_argument, refuse_to_replace, write_result


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY", help="SQL, a file of SQL, or - for standard input")
    parser.add_argument("-d", "--database", default=":memory:", metavar="FILE", help="a DuckDB file to open")
    parser.add_argument("--read-only", action="store_true", help="open the database read-only")
    add_output_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    from duckdb import StatementType

    from duckts.hosts.python import connect

    script = read_script(arguments.query)
    refuse_to_replace(re.split("['\"]", script), arguments.output)
    with connect(arguments.database, read_only=arguments.read_only) as con:
        statements = con.extract_statements(script)
        if not statements:
            raise CommandError("the query is empty")
        for statement in statements:
            result = con.sql(statement)
            if arguments.output:
                if statement is statements[-1]:
                    write_result(result, arguments.output)
                else:
                    result.materialize()  # a query runs only when read, and its error must stop the script
            elif statement.type == StatementType.EXPLAIN:
                print(*(plan for _, plan in result.fetchall()), sep="\n", flush=True)
            elif statement.type == StatementType.SELECT or result.columns not in (["Count"], ["Success"]):
                write_result(result, None)


def read_script(query: str) -> str:
    if query == "-":
        return sys.stdin.read()
    if os.path.isfile(query) or (query.lower().endswith(".sql") and len(query.split()) == 1):
        try:
            return Path(query).read_text(encoding="utf-8-sig")
        except UnicodeError as error:
            raise CommandError(f"{query} is not UTF-8 text; a database goes after --database") from error
    return query
