"""The `baseline` option: the stretch at the start of a series that counts as normal."""

from __future__ import annotations

from typing import Any

import numpy as np

from duckts.functions.options import Either, Option, Text, Whole
from duckts.functions.time_options import Moment
from duckts.kernels.runtime import Ints
from duckts.series.batch import Batch


class _QuotedMoment(Moment):
    """Refuses 0 and negative numbers, which are likelier a wrong count than a time."""

    def read(self, value: Any) -> str | int:
        return super().read(Text().read(value))


BASELINE = Option(
    "baseline",
    Either(Whole(1, 2**53), _QuotedMoment()),
    "The normal stretch at the start: a count of values, or its last time. Where time is an integer, "
    "a number too large to be a count (1990, 202403) is a time; quoted, it always is.",
)


def baseline_lengths(batch: Batch, baseline: int | str | None) -> Ints:
    """How many of each series' steps the baseline covers: from 0 to all, which is the default."""
    values = batch.values
    if baseline is None:
        return values.lengths
    if isinstance(baseline, str):
        return np.clip(batch.grid.steps_through(baseline), 0, values.lengths)
    lengths = values.lengths
    counted = baseline <= values.observed()
    present = np.flatnonzero(~np.isnan(values.flat))
    starts = values.offsets[:-1][counted]
    lengths[counted] = present[np.searchsorted(present, starts) + baseline - 1] - starts + 1
    if batch.grid.integer_time and not counted.all():
        through = batch.grid.steps_through(baseline)
        lengths = np.where(~counted & (through > 0), np.minimum(through, lengths), lengths)
        counted |= through > 0
    batch.remarks.note(
        ~counted,
        f"there are fewer than {baseline} values, so the baseline is all of them (a time goes in quotes)",
    )
    return lengths
