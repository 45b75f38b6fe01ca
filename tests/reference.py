"""R's answers on real data, read in place from the folder beside the checkout."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

SHARED = Path(os.environ.get("DUCKTS_SHARED", Path(__file__).parents[2] / "shared"))
REFERENCE = SHARED / "reference"
_ABSENT = "the reference set is not in ../shared, nor in DUCKTS_SHARED"


def cases(topic, keep=lambda case: True):
    """A topic's cases as parameters for `pytest.mark.parametrize`, or one that skips."""
    return _parameters(REFERENCE / "expected" / f"{topic}.json", lambda file: file["cases"], "id", keep)


def awkward_series(keep=lambda case: True):
    return _parameters(SHARED / "awkward-series.json", lambda file: file, "name", keep)


def case(topic, identifier):
    if not REFERENCE.exists():
        pytest.skip(_ABSENT)
    (found,) = cases(topic, lambda candidate: candidate["id"] == identifier)
    return found.values[0]


def _parameters(path, listed, label, keep):
    if not path.exists():
        return [pytest.param(None, marks=pytest.mark.skip(reason=_ABSENT))]
    kept = [pytest.param(c, id=c[label]) for c in listed(json.loads(path.read_text())) if keep(c)]
    assert kept, f"no case of {path.name} was kept"
    return kept


def load_case(con, case, name="series"):
    """A table of the case's rows: `time`, `y` and the file's other columns."""
    data = con.read_csv(str(REFERENCE / "data" / case["data"]))
    time, span = data.columns[0], case["rows"]
    tests = [f"\"{time}\" BETWEEN '{span['from']}' AND '{span['to']}'"]
    tests += [f"\"{column}\" = '{value}'" for column, value in case.get("where", {}).items()]
    blanked = case.get("rows_set_to_null", [])
    con.execute(
        f"""CREATE OR REPLACE TEMP TABLE {name} AS
            SELECT "{time}" AS time,
                   if(row_number() OVER (ORDER BY "{time}") IN {blanked}, NULL, "{case["column"]}")::DOUBLE y,
                   * EXCLUDE ("{time}")
            FROM data WHERE {" AND ".join(tests)}"""
    )


def assert_matches(actual, expected, tolerance, scale=None):
    """Relative, with an absolute floor of `tolerance * scale` (by default the values' own size).

    `expected` is a number, a list, or the summary that stands for a long vector.
    """
    actual = np.asarray(actual, float)
    if not isinstance(expected, dict):
        expected = np.asarray(expected, float)
        scale = np.nanmean(np.abs(expected)) if scale is None else scale
        assert actual.size == expected.size
        np.testing.assert_allclose(actual, expected, rtol=tolerance, atol=tolerance * scale)
        return
    assert (len(actual), np.isnan(actual).sum()) == (expected["n"], expected["n_missing"])
    present = expected["n"] - expected["n_missing"]
    scale = expected["sum_abs"] / present if scale is None else scale
    assert_matches(actual[:12], expected["first"], tolerance, scale)
    assert_matches(actual[-12:], expected["last"], tolerance, scale)
    assert_matches(np.nansum(actual), expected["sum"], tolerance, scale * present)
    assert_matches(np.nansum(np.abs(actual)), expected["sum_abs"], tolerance, scale * present)
