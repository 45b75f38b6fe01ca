"""Turns what an implementation returned into result rows: with times, remarks, and NULLs for failures."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from duckts.engine.calls import fields_of
from duckts.engine.to_arrow import arrow_type, column_array, number_array, take, text_array
from duckts.functions.declaration import SeriesFunction, Shape
from duckts.functions.results import TIME, Column, ColumnType, Rows
from duckts.kernels.runtime import Bools, Each, Ints, Ragged, Remarks, Texts
from duckts.series.grid import Grid, runs_from
from duckts.series.layout import OffGrid, OnGrid

_PAST_TYPE_ERROR = "the result's times go past what the time column's type holds; cast it to a wider type"


@dataclass(frozen=True)
class Piece:
    counts: Ints  # of each series' rows
    rows: pa.Array


def off_grid_piece(function: SeriesFunction, part: OffGrid, label: Mapping[str, str]) -> Piece:
    known = part.times.lengths * (function.shape == Shape.BY_TIME)
    layout = _Layout(np.maximum(known, 1), known, 0, part.remarks.failed)
    times = layout.computed(number_array(TIME, part.times.flat), blanked=False) if known.any() else None
    return _piece(function, layout, {"time": times}, part.remarks, label)


def on_grid_piece(function: SeriesFunction, part: OnGrid, result: Any, label: Mapping[str, str]) -> Piece:
    """`result` is None where the series failed before the implementation and it gave no rows."""
    grid, remarks = part.batch.grid, part.batch.remarks
    rows = _as_rows(function, part, result)
    by_time, arrays = function.shape == Shape.BY_TIME, {}
    shown = part.steps if by_time else rows.counts * (function.shape == Shape.TIMED or ~remarks.failed)
    if by_time or rows.positions is not None:
        given = rows.positions
        positions = runs_from(-part.leading, shown) if given is None else Ragged.of(given, shown)
        times, shown = _times(grid, positions, remarks)
        arrays["time"] = _Layout(np.maximum(shown, 1), shown, 0, remarks.failed).computed(
            times, blanked=False
        )
    layout = _Layout(np.maximum(shown, 1), rows.counts, part.leading if by_time else 0, remarks.failed)
    if not remarks.failed.all():
        for name, column_type in function.columns.items():
            arrays[name] = _column(column_type, rows.columns.get(name), layout, grid)
    return _piece(function, layout, arrays, remarks, label)


def _as_rows(function: SeriesFunction, part: OnGrid, result: Any) -> Rows:
    values = part.batch.values
    if result is None:
        return Rows(np.zeros(len(values), np.int64), {})
    if function.shape == Shape.BY_TIME:
        return Rows(values.lengths, {"value": values.flat, **result})
    return Rows(np.ones(len(values), np.int64), result) if function.shape == Shape.ONE else result


def _times(grid: Grid, positions: Ragged, remarks: Remarks) -> tuple[pa.Array, Ints]:
    """The rows' times and counts, less those of a series whose last time the column cannot hold."""
    counts = positions.lengths
    last = np.zeros_like(counts)
    last[counts > 0] = positions.flat[positions.offsets[1:][counts > 0] - 1]
    held = grid.holds(last)
    if not held.all():
        remarks.fail(~held, _PAST_TYPE_ERROR)
        positions = positions.windows(np.arange(len(counts)), 0, counts * held)
    return number_array(TIME, grid.clock.stored(grid.ticks(positions))), positions.lengths


def _column(column_type: ColumnType, column: Column, layout: _Layout, grid: Grid) -> pa.Array | None:
    if column is None:
        return None
    values = column.rows if isinstance(column, Each) else column
    counts = np.ones_like(layout.counts) if isinstance(column, Each) else layout.computed_counts
    if column_type == TIME:
        assert isinstance(values, np.ndarray)
        ticks = grid.ticks(Ragged.of(np.nan_to_num(values).astype(np.int64), counts))
        array = number_array(TIME, grid.clock.stored(ticks), np.isnan(values))
    else:
        array = column_array(column_type, values, int(counts.sum()))
    assert len(array) == counts.sum()
    return layout.repeated(array, ~layout.failed) if isinstance(column, Each) else layout.computed(array)


def _piece(
    function: SeriesFunction, layout: _Layout, arrays: dict[str, pa.Array | None], remarks: Remarks,
    label: Mapping[str, str],
) -> Piece:  # fmt: skip
    size = int(layout.counts.sum())
    for name, text in label.items():
        arrays[name] = take(text_array([text]), np.zeros(size, np.int64))
    arrays["note"] = _remark(remarks.notes, remarks.noted & ~remarks.failed, layout)
    arrays["error"] = _remark(remarks.errors, remarks.failed, layout)
    fields = fields_of(function)
    children = [
        pa.nulls(size, arrow_type(field)) if arrays.get(name) is None else arrays[name]
        for name, field in fields.items()
    ]
    return Piece(layout.counts, pa.StructArray.from_arrays(children, list(fields)))


def _remark(texts: Texts, present: Bools, layout: _Layout) -> pa.Array | None:
    return layout.repeated(text_array(texts.tolist()), present) if present.any() else None


@dataclass(frozen=True)
class _Layout:
    """Where each series' computed rows stand among its result rows."""

    counts: Ints
    computed_counts: Ints
    leading: Ints | int
    failed: Bools

    def computed(self, array: pa.Array, blanked: bool = True) -> pa.Array:
        sources = self._blanked_sources if blanked else self._sources(self.computed_counts)
        return array if sources is None else take(array, sources)

    def repeated(self, per_series: pa.Array, present: Bools) -> pa.Array:
        return take(per_series, np.repeat(np.where(present, np.arange(len(present)), -1), self.counts))

    @functools.cached_property
    def _blanked_sources(self) -> Ints | None:
        return self._sources(self.computed_counts * ~self.failed)

    def _sources(self, kept: Ints) -> Ints | None:
        """The computed row behind each result row, or -1; None where they are the same rows."""
        if (self.counts == kept).all() and (kept == self.computed_counts).all():
            return None
        everyone, sources = np.arange(len(kept)), np.full(self.counts.sum(), -1)
        shown = Ragged.of(sources, self.counts).locate(everyone, self.leading, kept)
        sources[shown.flat] = Ragged.empty(self.computed_counts, 0).locate(everyone, 0, kept).flat
        return sources
