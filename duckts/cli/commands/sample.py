"""Write the sample table: monthly sales of six kinds of US retailer.

example:
  duckts sample -o sales.csv
"""

import argparse

from duckts.cli.output import add_output_argument, write_result
from duckts.sample_data import sample


def configure(parser: argparse.ArgumentParser) -> None:
    add_output_argument(parser)


def run(arguments: argparse.Namespace) -> None:
    import duckdb

    with duckdb.connect() as con:
        write_result(con.from_arrow(sample()), arguments.output)
