"""Refusals that several of the toolbox's functions share."""

import numpy as np

from duckts.kernels.autocorrelation import Scores
from duckts.kernels.runtime import Floats, Ragged
from duckts.series.batch import Batch

TOO_LARGE = "the values are too large to compute with; rescale them"


def varying_scores(batch: Batch, least: int) -> Scores:
    """The batch as z-scores. A series that is constant, or has fewer than `least` values, fails."""
    scores = Scores.of(batch.values)
    batch.remarks.fail(scores.observed < least, f"too short: give at least {least} values")
    batch.remarks.fail(scores.deviations == 0, "the series is constant; give values that vary")
    batch.remarks.fail(~np.isfinite(scores.deviations), TOO_LARGE)
    return scores


def note_lost_to_gaps(batch: Batch, name: str) -> None:
    """For a result that needs neighbouring values: say why a gap's NULL has spread."""
    if (gappy := batch.values.observed() < batch.values.lengths).any():
        text = f"{name} is NULL wherever it needs a value from a gap; give fill, or use ts_fill_gaps"
        batch.remarks.note(gappy, text)


def refuse_overflow(batch: Batch, layout: Ragged, *columns: Floats) -> None:
    for column in columns:
        if (infinite := np.isinf(column)).any():
            batch.remarks.fail(layout.count(infinite) > 0, TOO_LARGE)
