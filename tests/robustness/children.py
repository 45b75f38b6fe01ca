"""Python in a child process, where a crash, a hang or a flood of memory harms no other test."""

import json
import resource
import subprocess
import sys

from tests.commands import ROOT, environment


def start(script, *arguments, **variables):
    """`script` is a file of tests/robustness/scripts."""
    command = [sys.executable, ROOT / "tests/robustness/scripts" / script, *arguments]
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(list(map(str, command)), env=environment(**variables), text=True, **pipes)


def peak_bytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def finish(child):
    """The JSON that the child printed, and what it said beside."""
    try:
        printed, said = child.communicate(timeout=480)
    finally:
        child.kill()
    assert child.returncode == 0, said
    return json.loads(printed), said
