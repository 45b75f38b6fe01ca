"""Finds each series' step and its rows' positions, and says what is wrong where it cannot."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from duckts.kernels.limits import MAX_GRID
from duckts.kernels.runtime import Bools, Each, Ints, Ragged, map_series
from duckts.kernels.runtime.arrays import groups_of
from duckts.series.clock import Clock
from duckts.series.inference import COUNT, DISTINCT, UNIT, place_on_given_step, place_on_inferred_step
from duckts.series.integers import calendar_digits
from duckts.series.placing import OFF_GRID, SHARED_STEP, TOO_LONG
from duckts.series.rows import SourceRows
from duckts.series.settings import Settings
from duckts.series.steps import Step
from duckts.series.units import TICK

TOO_LONG_ERROR = (
    f"the series spans more than the limit of {MAX_GRID:,} steps; look for a stray time, "
    "or give a longer step with every and aggregate"
)


@dataclass(frozen=True)
class Placement:
    positions: Ragged
    anchors: Ints
    findings: Ints
    outcomes: Ints

    @property
    def placed(self) -> Bools:
        return self.outcomes <= SHARED_STEP

    def step(self, series: int) -> Step:
        return Step(int(self.findings[series, UNIT]), int(self.findings[series, COUNT]))


def by_clock(rows: SourceRows, clock: Clock, digits: int | None) -> Iterator[tuple[Ints, SourceRows, Clock]]:
    """The series that read their times alike, sorted, with those times as ticks."""
    rows = rows.with_known_times().in_time_order()
    digits_of = calendar_digits(rows, clock, digits)
    for series in groups_of(digits_of):
        reading = clock.reading_digits(int(digits_of[series[0]]))
        part = rows.take(series)
        yield series, part.with_times(reading.ticks(part.times.flat)), reading


def find_placement(times: Ragged, clock: Clock, settings: Settings) -> Placement:
    """No series may be empty. Raises ValueError if the clock cannot count `settings.every`."""
    kernel: Callable[..., int]
    if settings.every:
        kernel, step, flag = place_on_given_step, settings.every.on(clock), settings.aggregate is not None
    else:
        step = settings.shared.step if settings.shared.digits == clock.digits else Step()
        kernel, flag = place_on_inferred_step, settings.fill is None
    positions = times.like(np.empty_like(times.flat))
    anchors, findings = np.zeros((2, len(times), 3), np.int64)
    wall = _wall_times(times, clock, step if settings.every else None)
    outcomes = map_series(
        kernel, times, wall, clock.ticks_per_day, step.unit, step.count, flag,
        positions, Each(anchors), Each(findings),
    )  # fmt: skip
    return Placement(positions, anchors, findings, outcomes.astype(np.int64))


def report_trouble(placement: Placement, rows: SourceRows, clock: Clock, settings: Settings) -> None:
    remarks, outcomes = rows.remarks, placement.outcomes
    remarks.fail(outcomes == TOO_LONG, TOO_LONG_ERROR)
    if settings.every:
        step = settings.every.on(clock).text(clock)
        off_grid = f"the times are not whole steps of {step} apart; add aggregate to gather them into steps"
    else:
        off_grid = "the times keep no regular step; correct any stray time, or give every and aggregate"
        remarks.note(
            (placement.findings[:, DISTINCT] == 1) & (settings.shared.digits is None),
            lambda i: f"one time shows no step, so {placement.step(i).text(clock)} is assumed; give every",
        )
    remarks.fail(outcomes == OFF_GRID, off_grid)
    if settings.aggregate is not None:
        return

    def repeated(series: int) -> str:
        time = rows.times[series][1:][np.diff(placement.positions[series]) == 0][0]
        return f"two rows fall in the step at {clock.shown(time)}; add a key to part them, or give aggregate"

    remarks.fail(
        (outcomes == SHARED_STEP) | (placement.findings[:, DISTINCT] < rows.times.lengths) & placement.placed,
        repeated,
    )


def _wall_times(times: Ragged, clock: Clock, given: Step | None) -> Ragged:
    """Only a calendar step looks past a series' first wall time, and zones are slow to ask."""
    if clock.zone is None:
        return times
    needed = np.full(len(times), given is None or given.unit != TICK)
    if given is None:
        gaps = np.diff(times.flat, prepend=0)
        gaps[times.offsets[:-1]] = 0
        needed = times.count((gaps > 0) & (gaps <= clock.ticks_per_day // 2)) == 0
    asked = times.spread(needed)
    asked[times.offsets[:-1]] = True
    wall = times.flat.copy()
    wall[asked] = clock.wall(wall[asked])
    return times.like(wall)
