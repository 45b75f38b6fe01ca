"""The options that speak of time, among them those that every function takes."""

from __future__ import annotations

from typing import Any

from duckts.functions.options import Choice, Flag, Kind, Number, Option, Several, Text, Whole
from duckts.kernels.limits import MAX_PERIOD, MAX_SEASONS
from duckts.series.clock import Clock
from duckts.series.steps import Duration
from duckts.series.units import NO_UNIT
from duckts.series.values import AGGREGATES

_ANY_INTEGER = Whole(-(2**63), 2**63 - 1)


class Span(Kind):
    """Read as text, for `Grid.steps_within`."""

    allowed = "a span such as '2 years'"

    def read(self, value: Any) -> str:
        if Duration.read(Text().read(value)).unit == NO_UNIT:
            raise ValueError(value)
        return value


class Moment(Kind):
    """Read as text or an integer, for `Grid.steps_through`."""

    allowed = "a time"

    def read(self, value: Any) -> str | int:
        if not isinstance(value, str):
            return _ANY_INTEGER.read(value)
        if not value.strip().removeprefix("-").isdecimal():
            Clock(ticks_per_day=1).moment(value)
        return value


class _Every(Kind):
    allowed = "a step such as '1 month', '15 minutes' or 'business day', or a positive integer"

    def read(self, value: Any) -> Duration:
        return Duration.read(value if isinstance(value, str) else str(_ANY_INTEGER.read(value)))


class _Periods(Kind):
    """Read in ascending order; a period of 1 is no season."""

    allowed = f"1, a number from 2 to {MAX_PERIOD:,}, or a list of up to {MAX_SEASONS} of those"

    def read(self, value: Any) -> tuple[float, ...]:
        periods = set(Several(Number(at_least=1, at_most=MAX_PERIOD), MAX_SEASONS).read(value)) - {1}
        if min(periods, default=2) < 2:
            raise ValueError(value)
        return tuple(sorted(periods))


COMMON_OPTIONS = (
    Option("every", _Every(), "The step between values. Inferred by default."),
    Option("aggregate", Choice(*AGGREGATES), "Combines the rows in each step; without it, two are an error."),
    Option("period", _Periods(), "Steps in a season. By default it follows from the step."),
    Option("fill", Number(), "The value of absent steps, such as 0 for sales. A NULL stays missing."),
    Option("until", Moment(), "The end of every history: later values are ignored."),
    Option("strict", Flag(), "Whether a series' error fails the query.", default=False),
)
