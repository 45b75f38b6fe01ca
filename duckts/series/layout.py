"""From the source's rows to batches on a grid."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.limits import MAX_GRID
from duckts.kernels.runtime import Bools, CallError, Each, Floats, Ints, Ragged, Remarks, for_each_series
from duckts.kernels.runtime.arrays import groups_of, offsets_of
from duckts.kernels.seasons import counted_seasons
from duckts.series.batch import Batch
from duckts.series.clock import Clock, Moment
from duckts.series.grid import Grid, read_moment
from duckts.series.inference import COUNT, UNIT
from duckts.series.placement import TOO_LONG_ERROR, by_clock, find_placement, report_trouble
from duckts.series.rows import SourceRows
from duckts.series.settings import Settings
from duckts.series.unfinished import note_unfinished_step
from duckts.series.values import AGGREGATES, LAST, MEAN, find_extent, scatter

_NO_VALUES_ERROR = "the series has no values; check the value column and any filter"
_NONE_UNTIL_ERROR = "the series has no values up to until; give a later one"
_TOO_WIDE_ERROR = (
    f"the absent steps times the regressors are past the limit of {MAX_GRID:,}; look for a stray time, "
    "or give a longer step with every and aggregate"
)
_BATCH_CELLS = 1 << 21  # a few rows can span a long grid, so batches are cut by steps and inputs


@dataclass(frozen=True)
class OnGrid:
    """Series that all failed, or none of which did."""

    series: Ints
    batch: Batch
    leading: Ints  # steps from the first row to position 0
    steps: Ints  # from the first row to the last, or to the end of the history


@dataclass(frozen=True)
class OffGrid:
    """Failed series of which only the distinct times are known, as the column stores them."""

    series: Ints
    times: Ragged
    remarks: Remarks


def lay_out(
    rows: SourceRows, clock: Clock, settings: Settings, foresee: Callable[[int], None]
) -> Iterator[OnGrid | OffGrid]:
    """Every series appears in exactly one part. `foresee` hears of absent steps before they take memory."""
    for series, same_clock, reading in by_clock(rows, clock, settings.shared.digits):
        for part in _lay_out_ticks(same_clock, reading, settings, foresee):
            yield replace(part, series=series[part.series])


def _lay_out_ticks(
    rows: SourceRows, clock: Clock, settings: Settings, foresee: Callable[[int], None]
) -> Iterator[OnGrid | OffGrid]:
    try:
        check_settings(clock, settings)
    except CallError as mistake:
        if not clock.is_integer:
            raise
        rows.remarks.fail(True, str(mistake))  # other series' integers may read another way
        yield _off_grid(np.arange(len(rows)), rows, clock)
        return
    until = None if settings.until is None else clock.moment(settings.until)
    empty = rows.times.like(rows.values).observed() == 0
    rows.remarks.fail(empty, _NO_VALUES_ERROR)
    if until:
        rows = _ending_at(rows, until)
        empty = rows.times.like(rows.values).observed() == 0
        rows.remarks.fail(empty, _NONE_UNTIL_ERROR)
    if empty.any():
        yield _off_grid(np.flatnonzero(empty), rows, clock)
    present = np.flatnonzero(~empty)
    rows = rows.take(present)
    placement = find_placement(rows.times, clock, settings)
    report_trouble(placement, rows, clock, settings)
    placed = placement.placed
    for series in groups_of(
        placed, placement.findings[:, UNIT] * placed, placement.findings[:, COUNT] * placed
    ):
        if not placed[series[0]]:
            yield replace(_off_grid(series, rows, clock), series=present[series])
            continue
        grid = Grid(clock, placement.step(series[0]), placement.anchors[series])
        positions = placement.positions.take(series)
        for part in _lay_out_step(rows.take(series), positions, grid, until, settings, foresee):
            yield replace(part, series=present[series[part.series]])


def check_settings(clock: Clock, settings: Settings) -> None:
    try:
        if settings.every:
            settings.every.on(clock)
    except ValueError as reason:
        raise CallError(f"every {reason}") from None
    try:
        if settings.until is not None:
            read_moment(clock, settings.until)
    except CallError as reason:
        raise CallError(f"until: {reason}") from None


def _ending_at(rows: SourceRows, until: Moment) -> SourceRows:
    later = rows.times.flat > until.end_of_day
    if rows.inputs:  # later rows still hold the future's regressors
        return replace(rows, values=np.where(later, np.nan, rows.values))
    return rows.where(~later)


def _off_grid(series: Ints, rows: SourceRows, clock: Clock) -> OffGrid:
    times = rows.times.take(series)
    distinct = (np.diff(times.flat, prepend=0) != 0) | (times.positions() == 0)
    known = Ragged.of(clock.stored(times.flat[distinct]), times.count(distinct))
    return OffGrid(series, known, rows.remarks.take(series))


def _lay_out_step(
    rows: SourceRows,
    positions: Ragged,
    grid: Grid,
    until: Moment | None,
    settings: Settings,
    foresee: Callable[[int], None],
) -> Iterator[OnGrid | OffGrid]:
    row_steps = positions.flat[positions.offsets[1:] - 1] + 1
    ends = _history_ends(rows, positions, grid, until, settings)
    steps = row_steps if ends is None else np.maximum(row_steps, ends)
    holds_the_end = settings.fill is not None or settings.keeps_edges or rows.inputs
    laid_steps = steps if holds_the_end else row_steps  # else the steps up to `until` are only counted
    cells = np.minimum(laid_steps, MAX_GRID) * (1 + len(rows.inputs))
    too_wide = (steps - positions.lengths) * float(len(rows.inputs)) > MAX_GRID
    too_long = (steps > MAX_GRID) | too_wide
    rows.remarks.fail(steps > MAX_GRID, TOO_LONG_ERROR)
    rows.remarks.fail(too_wide, _TOO_WIDE_ERROR)
    if too_long.any():
        yield _off_grid(np.flatnonzero(too_long), rows, grid.clock)
    fitting = np.flatnonzero(~too_long)
    shown = ends if until and ends is not None else steps
    foresee(int((shown - positions.lengths)[fitting].sum()))
    for piece in groups_of(offsets_of(cells[fitting])[:-1] // _BATCH_CELLS):
        series = fitting[piece]
        laid = _Laid(rows.take(series), positions.take(series), laid_steps[series], settings)
        if settings.every and settings.aggregate == "sum":
            note_unfinished_step(laid.rows, laid.positions, grid.take(series))
        for part in laid.batches(grid.take(series), None if ends is None else ends[series], shown[series]):
            yield replace(part, series=series[part.series])


def _history_ends(
    rows: SourceRows, positions: Ragged, grid: Grid, until: Moment | None, settings: Settings
) -> Ints | None:
    """How many steps each history has; None where it simply ends at the last value."""
    if until:
        return np.maximum(grid.steps_through(until), 0)
    if settings.fill is None:
        return None
    ends = positions.reduce(np.maximum, np.where(np.isnan(rows.values), 0, positions.flat)) + 1
    if settings.shared.last is None:
        return ends
    last = grid.clock.ticks(np.full(len(ends), settings.shared.last))
    in_buckets = settings.every and settings.aggregate
    return np.maximum(ends, (grid.positions_through if in_buckets else grid.nearest_positions)(last) + 1)


@dataclass(frozen=True)
class _Laid:
    """Series of one step whose grids fit in memory together."""

    rows: SourceRows
    positions: Ragged
    steps: Ints
    settings: Settings

    def batches(self, grid: Grid, ends: Ints | None, shown: Ints) -> Iterator[OnGrid | OffGrid]:
        settings, remarks = self.settings, self.rows.remarks
        values = self._on_grid(self.rows.values, ends, is_series=True)
        if (shown < self.steps).any():
            values = values.windows(np.arange(len(shown)), 0, np.minimum(shown, self.steps))
        extents = np.empty((len(values), 3), np.int64)
        for_each_series(find_extent, values, Each(extents))
        first, last, infinite = extents.T
        remarks.fail(last < 0, _NONE_UNTIL_ERROR)
        remarks.fail(
            infinite >= 0,
            lambda i: (
                f"the value at {grid.clock.shown(grid.take(np.array([i])).ticks_at(infinite[i : i + 1])[0])} "
                "is infinite; replace it with NULL or a number"
            ),
        )
        lengths = last - first + 1
        trailing = np.zeros_like(last) if ends is None else ends - last - 1
        if settings.keeps_edges:
            first, lengths, trailing = np.zeros_like(first), shown, np.zeros_like(last)
        inputs = self._inputs(ends)
        periods = grid.step.periods(grid.clock) if settings.period is None else settings.period
        seasons = counted_seasons(periods, lengths)
        if settings.period is not None:
            remarks.note(seasons < len(periods), lambda i: _dropped_seasons(periods[seasons[i] :]))
        for series in groups_of(last < 0, remarks.failed, seasons):
            if last[series[0]] < 0:
                yield _off_grid(series, self.rows, grid.clock)
                continue
            start = first[series]
            batch = Batch(
                _windows(values, series, start, lengths[series]),
                _windows(inputs, series, start, self.steps[series] - start),
                settings.input_names,
                periods[: seasons[series[0]]],
                grid.take(series).starting_at(start),
                trailing[series],
                remarks.take(series),
                self._absent(series, shown) if settings.keeps_edges else None,
            )
            yield OnGrid(series, batch, start, shown[series])

    def _on_grid(self, column: Floats, ends: Ints | None, is_series: bool) -> Ragged:
        settings, positions = self.settings, self.positions
        if (
            settings.aggregate is None
            and not self.rows.remarks.failed.any()
            and (positions.lengths == self.steps).all()
        ):
            return positions.like(column)
        aggregate = AGGREGATES.index(settings.aggregate or "last")
        fill = math.nan if settings.fill is None else settings.fill
        if not is_series:
            aggregate, fill = LAST if aggregate == LAST else MEAN, math.nan
        laid = Ragged.empty(self.steps)
        filled = Each(self.steps if ends is None else ends)
        for_each_series(scatter, positions, positions.like(column), aggregate, fill, filled, laid)
        return laid

    def _absent(self, series: Ints, shown: Ints) -> Bools:
        absent = Ragged.of(np.ones(self.steps.sum(), bool), self.steps)
        absent.flat[self.positions.flat + self.positions.spread(absent.offsets[:-1])] = False
        return _windows(absent, series, np.zeros_like(series), shown[series]).flat

    def _inputs(self, ends: Ints | None) -> Ragged:
        inputs = Ragged.empty(self.steps, len(self.rows.inputs))
        for index, (name, column) in enumerate(zip(self.settings.input_names, self.rows.inputs, strict=True)):
            inputs.flat[:, index] = self._on_grid(column, ends, self.settings.inputs_are_series).flat
            infinite = inputs.count(np.isinf(inputs.flat[:, index])) > 0
            self.rows.remarks.fail(infinite, f"{name} has an infinite value; replace it with a number")
        return inputs


def _windows(whole: Ragged, series: Ints, starts: Ints, lengths: Ints) -> Ragged:
    if whole.flat.ndim == 2 and not whole.flat.shape[1]:
        return Ragged.empty(lengths, 0)
    if (lengths == whole.lengths[series]).all():
        return whole.take(series)
    return whole.windows(series, starts, lengths)


def _dropped_seasons(periods: tuple[float, ...]) -> str:
    return f"too short for two cycles of period {', '.join(f'{p:g}' for p in periods)}, which is left out"
