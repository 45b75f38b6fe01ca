import csv
import io
from dataclasses import dataclass

import pytest

from duckts.cli.main import main


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def command(capfd, monkeypatch, tmp_path):
    """Runs `duckts` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        try:
            code = main(list(map(str, arguments)))
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capfd.readouterr())

    return run
