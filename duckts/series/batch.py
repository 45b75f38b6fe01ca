"""What a function's implementation is given."""

from __future__ import annotations

from dataclasses import dataclass

from duckts.kernels.runtime import Bools, Ints, Ragged, Remarks
from duckts.kernels.seasons import shortest_season
from duckts.series.grid import Grid


@dataclass(frozen=True)
class Batch:
    """Sound series that share their options, step and seasons.

    Each is in time order on its grid, begins and ends with a value, and holds no infinity.
    Between the ends NaN is missing. Position 0 is a series' first value.
    """

    values: Ragged
    # A column for each name, from position 0. It runs past `values` where the source has later rows.
    inputs: Ragged
    input_names: tuple[str, ...]
    periods: tuple[float, ...]  # the seasons that count, shortest first, each above 1
    grid: Grid
    trailing: Ints  # missing steps between the last value and the end of the history (`until`)
    remarks: Remarks
    absent: Bools | None  # the steps of `values` that had no row; only for a function that keeps edges

    def __len__(self) -> int:
        return len(self.values)

    @property
    def period(self) -> int:
        return shortest_season(self.periods)
