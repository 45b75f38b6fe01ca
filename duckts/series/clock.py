"""How the numbers in a time column map to the calendar."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from duckts.kernels.runtime import Bools, Ints, Texts
from duckts.series.time_text import days_spelled
from duckts.series.units import NANOSECONDS_PER_DAY
from duckts.series.zones import instants_of, offsets_at

_EPOCH = datetime(1970, 1, 1)
_NUMPY_UNIT = {1: "D", 86_400: "s", 86_400 * 10**3: "ms", 86_400 * 10**6: "us", NANOSECONDS_PER_DAY: "ns"}
_TIME_OF_DAY = re.compile(r"[ T][0-9]{1,2}:[0-9]{2}")
# `fromisoformat` alone passes over stray characters, and drops nanoseconds.
_TIMESTAMP = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}[ T][0-9]{2}:[0-9]{2}"
    r"(:[0-9]{2}(\.[0-9]{1,6}(?P<nanoseconds>[0-9]{0,3}))?)? ?(Z|[+-][0-9]{2}(:?[0-9]{2}){0,2})?"
)
CALENDAR_YEARS = (1600, 2400)  # only in these may 202403 and 20240315 be read as the calendar


@dataclass(frozen=True)
class Clock:
    ticks_per_day: int  # 1 for dates; 0 for a counter, which has no calendar
    zone: tzinfo | None = None  # for instants whose wall clock is not UTC
    digits: int = 0  # 6 or 8 where integers such as 202403 or 20240315 stand for dates
    latest: int = 2**63 - 2  # the last tick that the column's type holds

    @property
    def is_counter(self) -> bool:
        return self.ticks_per_day == 0

    @property
    def is_integer(self) -> bool:
        return self.is_counter or self.digits > 0

    @property
    def nanoseconds_per_tick(self) -> int:
        return NANOSECONDS_PER_DAY // self.ticks_per_day

    def reading_digits(self, digits: int) -> Clock:
        last_day_of_9999 = 2_932_896
        return replace(self, ticks_per_day=1, digits=digits, latest=last_day_of_9999) if digits else self

    def ticks(self, stored: Ints) -> Ints:
        if not self.digits:
            return stored
        month, day = (stored, 1) if self.digits == 6 else np.divmod(stored, 100)
        months = 12 * (month // 100 - 1970) + month % 100 - 1
        return months.astype("M8[M]").astype("M8[D]").astype(np.int64) + day - 1

    def stored(self, ticks: Ints) -> Ints:
        if not self.digits:
            return ticks
        months = ticks.astype("M8[D]").astype("M8[M]")
        years, month = np.divmod(months.astype(np.int64), 12)
        stored = 100 * (years + 1970) + month + 1
        return (
            stored if self.digits == 6 else 100 * stored + ticks - months.astype("M8[D]").astype(np.int64) + 1
        )

    def spells_dates(self, stored: Ints) -> Bools:
        years = stored // 10 ** (self.digits - 4)
        plausible = (years >= CALENDAR_YEARS[0]) & (years < CALENDAR_YEARS[1])
        return plausible & (self.stored(self.ticks(np.where(plausible, stored, 0))) == stored)

    def wall(self, ticks: Ints) -> Ints:
        return ticks + offsets_at(self.zone, ticks, self.ticks_per_day // 86_400) if self.zone else ticks

    def instants(self, wall: Ints) -> Ints:
        return instants_of(self.zone, wall, self.ticks_per_day // 86_400) if self.zone else wall

    def texts(self, ticks: Ints) -> Texts:
        """ISO 8601, in UTC where there is a zone; a counter's own numbers."""
        if self.is_counter:
            return ticks.astype(str).astype(object)
        times = ticks.astype(f"M8[{_NUMPY_UNIT[self.ticks_per_day]}]")
        if self.ticks_per_day > 86_400 and not (ticks % (self.ticks_per_day // 86_400)).any():
            times = times.astype("M8[s]")
        return np.datetime_as_string(times, timezone="UTC" if self.zone else "naive").astype(object)

    def shown(self, tick: int) -> str:
        """A time as its user knows it, for a message."""
        ticks = np.array([tick])
        if self.digits:
            return str(self.stored(ticks)[0])
        return str(replace(self, zone=None).texts(self.wall(ticks))[0]).replace("T", " ")

    def moment(self, written: str | int) -> Moment:
        """Raises ValueError unless this is a time of the clock's kind."""
        text = str(written).strip().upper()
        if self.is_counter:
            tick = int(text)
            return Moment(tick, tick)._clipped()
        is_utc = self.zone and text.endswith("Z")  # then its midnight is not the wall clock's
        if not is_utc and (days := days_spelled(text)):
            midnight, next_midnight = (self._tick_of(_EPOCH + timedelta(days[1]), late) for late in (0, 1))
            exact = midnight if days[0] == days[1] else next_midnight - 1
            return Moment(exact, exact if _TIME_OF_DAY.search(text) else next_midnight - 1)._clipped()
        if not (timestamp := _TIMESTAMP.fullmatch(text)):
            raise ValueError(text)
        tick = self._tick_of(datetime.fromisoformat(text), 0)
        tick += int((timestamp["nanoseconds"] or "").ljust(3, "0")) // self.nanoseconds_per_tick
        return Moment(tick, tick)._clipped()

    def _tick_of(self, time: datetime, days_later: int) -> int:
        since = time.replace(tzinfo=None) - _EPOCH + timedelta(days_later)
        if self.ticks_per_day > 1:  # a date has no zone
            zone = time.tzinfo or self.zone or UTC
            since -= zone.utcoffset(_EPOCH + min(since, datetime.max - _EPOCH)) or timedelta()
        return since // timedelta(microseconds=1) * 1000 // self.nanoseconds_per_tick


@dataclass(frozen=True)
class Moment:
    """A time given as an option. A bare date is midnight to an hourly series, but all day to a daily one."""

    tick: int
    end_of_day: int

    def _clipped(self) -> Moment:
        limit = 2**63 - 3 * NANOSECONDS_PER_DAY
        return Moment(*(max(-limit, min(limit, tick)) for tick in (self.tick, self.end_of_day)))
