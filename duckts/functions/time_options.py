"""The options that speak of time, among them those that every function takes."""

from __future__ import annotations

from typing import Any

from duckts.functions.options import Kind, Text


class Span(Kind):
    """Read as text, for `Grid.steps_within`."""

    allowed = "a span such as '2 years'"

    def read(self, value: Any) -> str:
        return Text().read(value)


class Moment(Kind):
    """Read as text or an integer, for `Grid.steps_through`."""

    allowed = "a time"

    def read(self, value: Any) -> str | int:
        return Text().read(value)
