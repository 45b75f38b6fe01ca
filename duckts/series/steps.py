"""Steps and spans: as users write them, and as a time column counts them."""

from __future__ import annotations

import re
from dataclasses import dataclass
from fractions import Fraction

from duckts.kernels.limits import MAX_PERIOD, MAX_TIME_TEXT
from duckts.series.clock import Clock
from duckts.series.units import BUSINESS_DAY, DAY, MONTH, NANOSECONDS_PER_DAY, NO_UNIT, TICK

# Largest first. Here a tick is a nanosecond.
_WORDS = {
    "year": (MONTH, 12),
    "quarter": (MONTH, 3),
    "month": (MONTH, 1),
    "business day": (BUSINESS_DAY, 1),
    "week": (DAY, 7),
    "day": (DAY, 1),
    "hour": (TICK, 3600 * 10**9),
    "minute": (TICK, 60 * 10**9),
    "second": (TICK, 10**9),
    "millisecond": (TICK, 10**6),
    "microsecond": (TICK, 10**3),
    "nanosecond": (TICK, 1),
}
_SHORT = {"min": "minute", "sec": "second", "mon": "month", "weekday": "business day"}
_AMOUNT = r"[0-9]{1,18}(?:\.[0-9]{1,9})?"
_TERM = re.compile(rf"(?:({_AMOUNT}) ?)?({'|'.join([*_WORDS, *_SHORT])})s?(?: |$)")
_CLOCK_TERM = re.compile(rf"([0-9]{{1,9}}):([0-9]{{2}}):({_AMOUNT})$")  # how DuckDB prints an INTERVAL
_LONGEST = {TICK: 2**61, DAY: 3_660_000, BUSINESS_DAY: 2_600_000, MONTH: 120_000}
_CALENDAR_PERIODS = {
    (MONTH, 1): (12.0,),
    (MONTH, 3): (4.0,),
    (DAY, 7): (52.0,),
    (BUSINESS_DAY, 1): (5.0,),
    (DAY, 1): (7.0, 365.25),
}


@dataclass(frozen=True)
class Step:
    """`count` units, where a tick is that of one clock."""

    unit: int = NO_UNIT
    count: int = 0

    def text(self, clock: Clock) -> str:
        if clock.is_counter:
            return str(self.count)
        count = self.count * (clock.nanoseconds_per_tick if self.unit == TICK else 1)
        word, size = next((w, s) for w, (unit, s) in _WORDS.items() if unit == self.unit and count % s == 0)
        if (word, count) == ("business day", 1):
            return word
        return f"{count // size} {word}{'s' * (count != size)}"

    def periods(self, clock: Clock) -> tuple[float, ...]:
        if self.unit != TICK:
            return _CALENDAR_PERIODS.get((self.unit, self.count), ())
        day = clock.ticks_per_day / self.count
        return tuple(period for period in (day, 7 * day) if 2 <= period <= MAX_PERIOD)


@dataclass(frozen=True)
class Duration:
    """A length of time as it was written: in nanoseconds, days or months, or with no unit at all."""

    unit: int
    count: int

    @staticmethod
    def read(text: str) -> Duration:
        """Raises ValueError unless the text is one positive length, such as '15 minutes'."""
        if len(text) > MAX_TIME_TEXT:
            raise ValueError(text)
        rest = " ".join(text.lower().split())
        if re.fullmatch("[0-9]{1,18}", rest) and int(rest):
            return Duration(NO_UNIT, int(rest))
        totals = dict.fromkeys(_LONGEST, Fraction())
        while rest:
            if term := _CLOCK_TERM.match(rest):
                hours, minutes, seconds = map(Fraction, term.groups())
                totals[TICK] += (3600 * hours + 60 * minutes + seconds) * 10**9
            elif term := _TERM.match(rest):
                unit, size = _WORDS[_SHORT.get(term[2], term[2])]
                totals[unit] += Fraction(term[1] or 1) * size
            else:
                raise ValueError(text)
            rest = rest[term.end() :]
        days = totals[DAY] + totals[TICK] / NANOSECONDS_PER_DAY
        totals[DAY], totals[TICK] = (
            (days, days * 0) if days % 1 == 0 else (days * 0, days * NANOSECONDS_PER_DAY)
        )
        ((unit, count),) = [(unit, count) for unit, count in totals.items() if count]
        if count % 1 or count > _LONGEST[unit]:
            raise ValueError(text)
        return Duration(unit, int(count))

    def on(self, clock: Clock) -> Step:
        """Raises ValueError, with the reason, if the clock cannot count this length."""
        if self.unit == NO_UNIT:
            if clock.is_integer:
                return Step({0: TICK, 6: MONTH, 8: DAY}[clock.digits], self.count)
            raise ValueError("needs a unit, as in '7 days', because the times are not integers")
        if clock.is_counter:
            if self.unit == MONTH and self.count % 12 == 0:
                return Step(TICK, self.count // 12)
            raise ValueError("must be an integer, because the times are plain integers")
        if clock.digits == 6 and self.unit != MONTH:
            raise ValueError("must be whole months, because the times are months")
        if self.unit != TICK:
            if clock.ticks_per_day * self.count >= 2**62:
                raise ValueError("is longer than the time column's type can count")
            return Step(self.unit, self.count)
        if self.count % clock.nanoseconds_per_tick:
            raise ValueError("is finer than the time column's type can hold")
        return Step(TICK, self.count // clock.nanoseconds_per_tick)
