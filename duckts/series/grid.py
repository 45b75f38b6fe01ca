"""The times of a batch's series: one shared step, and where each series starts."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from duckts.kernels.limits import MAX_GRID
from duckts.kernels.runtime import (
    Bools,
    CallError,
    Each,
    Ints,
    Ragged,
    Texts,
    for_each_series,
    lean_kernel,
    map_series,
)
from duckts.series.clock import Clock, Moment
from duckts.series.placing import DAY_OF_MONTH, INDEX, LAST_DAY, OFFSET, position_through, write_times
from duckts.series.steps import Duration, Step
from duckts.series.units import BUSINESS_DAY, DAY, MONTH, TICK

_FAR = 1000 * MAX_GRID  # positions are clipped to this, so that sums of them cannot overflow
_YEAR_2000 = 10_957  # days


@dataclass(frozen=True)
class Grid:
    clock: Clock
    step: Step
    anchors: Ints  # a row per series, as `placing` lays it out

    @property
    def step_text(self) -> str:
        """As `every` takes it: '1 month', '15 minutes', 'business day', '1'."""
        return self.step.text(self.clock)

    @property
    def integer_time(self) -> bool:
        return self.clock.is_integer

    @property
    def calendar_index(self) -> Ints:
        """(calendar_index + position) % period is the season; January, Monday and midnight are 0."""
        unit, count, index = self.step.unit, self.step.count, self.anchors[:, INDEX]
        if unit != TICK:
            return (index + 3 * (unit == DAY)) // count
        if self.clock.is_counter:
            return index - (count == 1)  # counters start at 1
        # One fixed offset for the zone, so that any window of a series counts alike.
        reference = np.array([_YEAR_2000 * self.clock.ticks_per_day])
        shift = self.clock.wall(reference) - reference + 3 * self.clock.ticks_per_day
        return index + (self.anchors[:, OFFSET] + shift) // count

    def take(self, series: Ints) -> Grid:
        return replace(self, anchors=self.anchors[series])

    def starting_at(self, positions: Ints) -> Grid:
        anchors = self.anchors.copy()
        anchors[:, INDEX] += positions * self._stride
        return replace(self, anchors=anchors)

    def ticks(self, positions: Ragged) -> Ints:
        times = positions.like(np.empty_like(positions.flat))
        for_each_series(write_times, Each(self.anchors), *self._counting, positions, times)
        return times.flat if self.step.unit == TICK else self.clock.instants(times.flat)

    def ticks_at(self, positions: Ints) -> Ints:
        """The time at one position of each series."""
        return self.ticks(Ragged(np.array(positions, np.int64), np.arange(len(positions) + 1)))

    def holds(self, positions: Ints) -> Bools:
        """Whether the time column's type reaches one position of each series."""
        return positions <= self._unclipped_positions(np.full(len(positions), self.clock.latest))

    def positions_through(self, ticks: Ints) -> Ints:
        """Each series' last position at or before its time."""
        times = ticks if self.step.unit == TICK else self.clock.wall(ticks)
        return np.clip(self._unclipped_positions(times), -_FAR, _FAR).astype(np.int64)

    def nearest_positions(self, ticks: Ints) -> Ints:
        """As `positions_through`, but a time a tenth of a step early belongs to that step."""
        length = self.step.count if self.step.unit == TICK else self.clock.ticks_per_day
        return self.positions_through(ticks + (0 if self.clock.is_counter else length // 10))

    def steps_through(self, moment: str | int | Moment) -> Ints:
        """How many of each series' steps are at or before a time; it may be negative or past the end."""
        if not isinstance(moment, Moment):
            moment = read_moment(self.clock, moment)
        tick = moment.tick if self.step.unit == TICK else moment.end_of_day
        return self.positions_through(np.full(len(self.anchors), tick)) + 1

    def steps_within(self, span: str, after: Ints) -> Ints:
        """How many steps follow each series' position `after` within a span such as '2 years'."""
        try:
            length = Duration.read(span).on(self.clock)
        except ValueError as reason:
            raise CallError(f"the span '{span}' {reason}") from None
        if length.unit == self.step.unit:
            return np.full(len(after), min(length.count // self.step.count, _FAR))
        if (length.unit, self.step.unit) == (DAY, TICK):  # elapsed time, even where the clocks change
            return np.full(len(after), min(length.count * self.clock.ticks_per_day // self.step.count, _FAR))
        start = self.ticks_at(after)
        end = start + length.count if length.unit == TICK else self._later(start, length)
        return self.positions_through(end) - after

    def time_texts(self, positions: Ints) -> Texts:
        """The time at one position of each series, as text that `positions_of` reads."""
        return self.clock.texts(self.ticks_at(positions))

    def positions_of(self, times: Texts) -> Ints:
        """The position of one time in each series. Raises ValueError for text that spells no time."""
        ticks = {text: self.clock.moment(text).tick for text in set(times)}
        return self.nearest_positions(np.array([ticks[text] for text in times], np.int64))

    @property
    def _stride(self) -> int:
        return 1 if self.step.unit == TICK else self.step.count

    @property
    def _counting(self) -> tuple[int, int, int]:
        return self.clock.ticks_per_day, self.step.unit, self.step.count

    def _unclipped_positions(self, times: Ints) -> np.ndarray:
        return map_series(position_through, Each(times), Each(self.anchors), *self._counting)

    def _later(self, ticks: Ints, length: Step) -> Ints:
        """The same time of day, some days, business days or months on."""
        days, time_of_day = np.divmod(self.clock.wall(ticks), self.clock.ticks_per_day)
        dates, next_dates = days.astype("M8[D]"), (days + 1).astype("M8[D]")
        anchors = np.column_stack([days, time_of_day, np.ones_like(days)])
        if length.unit == MONTH:
            months = dates.astype("M8[M]")
            anchors[:, INDEX] = months.astype(np.int64)
            ends_month = next_dates.astype("M8[M]") != months
            anchors[:, DAY_OF_MONTH] = np.where(ends_month, LAST_DAY, (dates - months).astype(np.int64) + 1)
        elif length.unit == BUSINESS_DAY:
            anchors[:, INDEX] = np.busday_count(np.datetime64("1969-12-30"), next_dates)
        return Grid(self.clock, length, anchors).ticks_at(np.ones_like(days))


def runs_from(starts: Ints, lengths: Ints) -> Ragged:
    """Consecutive positions for each series."""
    runs = Ragged.empty(lengths, dtype=np.int64)
    for_each_series(_count_up, Each(starts), runs)
    return runs


@lean_kernel
def _count_up(start: int, run: Ints) -> None:
    for i in range(run.size):
        run[i] = start + i


def read_moment(clock: Clock, written: str | int) -> Moment:
    try:
        return clock.moment(written)
    except ValueError:
        kind = "an integer, as the times are" if clock.is_counter else "a date or timestamp, as the times are"
        raise CallError(f"{written!r} must be {kind}") from None
