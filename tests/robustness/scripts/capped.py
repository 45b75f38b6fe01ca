"""Runs the queries of a JSON file under caps on memory and time, and prints how each one went."""

import json
import resource
import sys
import time
from pathlib import Path

import duckdb

import duckts
from tests.robustness.children import peak_bytes

# Allocators reserve far more than they use, so the peak that was used is reported too.
resource.setrlimit(resource.RLIMIT_DATA, (8 << 30, 8 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (200, 200))  # compiling included

setup, queries = json.loads(Path(sys.argv[1]).read_text())
con = duckts.connect(config={"memory_limit": "1GB", "threads": 2})
con.execute(setup)


def outcome(query):
    began = time.process_time()
    try:
        found = {"rows": con.sql(query).fetchall()}
    except duckdb.Error as refusal:
        found = {"refusal": str(refusal)[:1000]}
    return found | {"seconds": time.process_time() - began, "peak": peak_bytes()}


def once_compiled(query):
    first = outcome(query)
    return first if first["seconds"] < 1 else outcome(query)


print(json.dumps({query: once_compiled(query) for query in queries}))
