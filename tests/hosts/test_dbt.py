import json
import shutil
import sys

import pytest

import duckts
from tests.commands import ROOT, succeed
from tests.support import rows


def test_the_example_project_builds_pythons_numbers(tmp_path, shop, examples, pythons_results):
    pytest.importorskip("dbt.adapters.duckdb", reason="needs `pip install dbt-duckdb`")
    project = shutil.copytree(ROOT / "examples/dbt", tmp_path / "project")
    shutil.copy(shop, project)
    (project / "models/examples.sql").write_text(
        "{{ config(post_hook=" + json.dumps(examples.statements) + ") }} FROM {{ ref('sales') }}"
    )
    succeed(sys.executable, "-c", "from dbt.cli.main import cli; cli()", "build", cwd=project)

    assert examples.results() == pythons_results
    with duckts.connect(str(project / "shop.duckdb"), read_only=True) as con:
        forecasts = (
            "SELECT item, month, forecast, lower, upper FROM {} WHERE month >= '2020-01-01' ORDER BY ALL"
        )
        assert rows(con, forecasts.format("forecasts")) == rows(con, forecasts.format("outlook"))
        assert all(0.5 < row["seasonal_strength"] < 1 for row in rows(con, "FROM summary"))
