"""What a new process waits for: registering, the first forecast, and compiling on first use ever.

python -m benchmarks.startup
"""

from __future__ import annotations

import compileall
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import duckts
from benchmarks.harness import print_table

FORECAST = """
con = duckts.connect()
con.register("sales", duckts.sample())
con.sql("FROM ts_forecast('sales', 'month', 'revenue', key := 'item', model := '{model}')").fetchall()
"""


def main() -> None:
    compileall.compile_dir(Path(duckts.__file__).parent, quiet=1)  # as pip does on installing
    registering = seconds(
        "import duckts; duckts.register(con)", setup="import duckdb; con = duckdb.connect()"
    )
    again = seconds("duckts.register(con.cursor())", setup="import duckts; con = duckts.connect()")
    rows = [["`import duckts` and `register`", registering], ["`register` on another cursor", again]]
    for model in ("arima", "auto"):
        script = "import duckts" + FORECAST.format(model=model)
        with tempfile.TemporaryDirectory() as cache:
            rows.append(
                [f"first `{model}` forecast ever, compiling", seconds(script, cache=cache, repeats=1)]
            )
            rows.append([f"`import duckts` to first `{model}` forecast", seconds(script, cache=cache)])
    print_table(["Wait", "Seconds"], rows)


def seconds(script: str, setup: str = "", cache: str | None = None, repeats: int = 3) -> float:
    timed = f"import time\n{setup}\nstart = time.perf_counter()\n{script}\nprint(time.perf_counter() - start)"
    environment = os.environ | ({"DUCKTS_CACHE_DIR": cache} if cache else {})
    runs = (subprocess.check_output([sys.executable, "-c", timed], env=environment) for _ in range(repeats))
    return min(float(output.split()[-1]) for output in runs)


if __name__ == "__main__":
    main()
