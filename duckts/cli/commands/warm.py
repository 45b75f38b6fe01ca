"""Compile everything now, so that no query has to.

Each function otherwise compiles on its first use, which takes seconds. The code is kept in
$DUCKTS_CACHE_DIR (default ~/.cache/duckts) and is made for this kind of processor, so warm a
server or image as the user, and on the hardware, that will run it.
"""

import argparse
import time

from duckts.cli.messages import say


def configure(parser: argparse.ArgumentParser) -> None:
    """It takes no arguments."""


def run(arguments: argparse.Namespace) -> None:
    from duckts.cli.warming import create_tables, warming_queries
    from duckts.hosts.python import connect
    from duckts.kernels.runtime.cache import cache_folder

    start = time.monotonic()
    with connect() as con:
        create_tables(con)
        for subject, queries in warming_queries().items():
            say(f"warming {subject}")
            for query in queries:
                con.sql(query).fetchall()
    say(f"ready after {time.monotonic() - start:.0f} s; the compiled code is in {cache_folder()}")
