"""The times of a batch's series: one shared step, and where each series starts."""

from __future__ import annotations

from duckts.kernels.runtime import Ints, Texts


class Grid:
    step_text: str  # as `every` takes it: '1 month', '15 minutes', 'business day', '1'

    @property
    def calendar_index(self) -> Ints:
        """(calendar_index + position) % period is the season; January, Monday and midnight are 0."""
        raise NotImplementedError

    def steps_through(self, moment: str | int) -> Ints:
        """How many of each series' steps are at or before a time; it may be negative or past the end."""
        raise NotImplementedError

    def steps_within(self, span: str, after: Ints) -> Ints:
        """How many steps follow each series' position `after` within a span such as '2 years'."""
        raise NotImplementedError

    def time_texts(self, positions: Ints) -> Texts:
        """The time at one position of each series, as text that `positions_of` reads."""
        raise NotImplementedError

    def positions_of(self, times: Texts) -> Ints:
        """The position of one time in each series. Raises ValueError for text that spells no time."""
        raise NotImplementedError
