"""A last step whose rows stop early, as this month's orders do: its sum looks like a collapse."""

from __future__ import annotations

import numpy as np

from duckts.kernels.runtime import Ragged
from duckts.series.grid import Grid
from duckts.series.rows import SourceRows

_COMPARED, _FEWEST_COMPARED = 8, 3  # earlier steps, which show how near its end a step's rows usually come


def note_unfinished_step(rows: SourceRows, positions: Ragged, grid: Grid) -> None:
    """Nothing proves that no more rows will come, so the sum stands, with a note."""
    valued = ~np.isnan(rows.values)
    places, times = Ragged.of(positions.flat[valued], positions.count(valued)), rows.times.flat[valued]
    closing = np.diff(places.flat, append=0) != 0
    closing[places.offsets[1:] - 1] = True
    counts = places.count(closing)
    kept = np.minimum(counts, _COMPARED + 1)
    recent = Ragged.of(np.flatnonzero(closing), counts).windows(np.arange(len(kept)), counts - kept, kept)
    steps, latest = recent.like(places.flat[recent.flat]), recent.offsets[1:] - 1
    starts, ends = grid.ticks(steps), grid.ticks(steps.like(steps.flat + 1))
    idle = (ends - times[recent.flat]) / (ends - starts)  # the share of a step that follows its last row
    usual = recent.reduce(np.maximum, np.where(recent.positions() < recent.spread(kept - 1), idle, 0))
    rows.remarks.note(
        (counts > _FEWEST_COMPARED) & (idle[latest] > 1.5 * usual + 0.1),
        lambda i: (
            f"the last step's rows stop at {grid.clock.shown(times[recent.flat[latest[i]]])}, so its sum may "
            f"be incomplete; to leave it out, give an until just before {grid.clock.shown(starts[latest[i]])}"
        ),
    )
