"""Compiling loader.c. The build hook runs this file too, so it imports nothing of ours."""

import os
import shlex
import subprocess
from pathlib import Path

SOURCE = Path(__file__).with_name("loader.c")
PREBUILT = SOURCE.with_name("loader.bin")  # in a wheel that was built with a compiler at hand


def compile_loader(target: Path) -> None:
    """Raises OSError where there is no working C compiler."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    command = [*compiler, "-shared", "-fPIC", "-O2", "-o", str(target), str(SOURCE), "-ldl", "-lpthread"]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode:
        raise OSError(f"{compiler[0]} failed: {run.stderr.strip()}")
