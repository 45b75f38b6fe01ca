"""What a method of `ts_decompose` is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from duckts.functions.options import Option
from duckts.kernels.runtime import Floats
from duckts.kernels.seasons import whole_seasons
from duckts.series.batch import Batch


@dataclass(frozen=True)
class Components:
    """In the layout of the batch's values. Under `multiplicative` the seasonals are factors."""

    trend: Floats
    seasonals: Floats  # a column for each period


@dataclass(frozen=True)
class Method:
    """`decompose(batch, multiplicative, **options)` is given its own options only, with their defaults.

    Under `multiplicative`, a series that is not positive has already failed, and holds ones.
    Two methods may each have an option of one name. `check(**options)` may raise CallError.
    """

    decompose: Callable[..., Components]
    options: Sequence[Option] = ()
    check: Callable[..., None] | None = None


def require_two_seasons(batch: Batch) -> None:
    least = 2 * whole_seasons(batch.periods)[0]
    batch.remarks.fail(
        batch.values.observed() < least,
        f"too short for two seasons: give at least {least} values, or a shorter period",
    )


def note_rounded_periods(batch: Batch, periods: Sequence[float]) -> None:
    """Only where the rounding adds up to a twentieth of a cycle."""
    for period in periods:
        slip = abs(period - round(period)) * np.floor(batch.values.lengths / period)
        batch.remarks.note(slip > period / 20, f"the period {period:g} was rounded to {round(period)}")
