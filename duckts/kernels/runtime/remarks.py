"""The two kinds of trouble: a mistake in the call, and something to say about one series."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from duckts.kernels.runtime.arrays import Bools, Ints, Texts

Message = str | Callable[[int], str]  # a callable is given the series' index


class CallError(ValueError):
    """A mistake in the call. Its text is one sentence naming the argument and what is allowed."""


class Remarks:
    """The `note` and `error` of each series in a batch."""

    def __init__(self, size: int) -> None:
        self.notes: Texts = np.empty(size, object)
        self.errors: Texts = np.empty(size, object)
        self.noted: Bools = np.zeros(size, bool)
        self.failed: Bools = np.zeros(size, bool)

    def __len__(self) -> int:
        return len(self.failed)

    def fail(self, where: Bools | bool, message: Message) -> None:
        """Say what is wrong and what to do. A series keeps its first error."""
        series = np.flatnonzero(where & ~self.failed)
        self.errors[series] = _texts(message, series)
        self.failed[series] = True

    def note(self, where: Bools | bool, message: Message) -> None:
        series = np.flatnonzero(where & ~self.failed)
        self._add_notes(series, _texts(message, series))

    def absorb(self, other: Remarks, series: Ints | None = None) -> None:
        """Add the remarks of `other`, whose entries stand for the listed series (by default, all)."""
        series = np.arange(len(self)) if series is None else series
        self._add_notes(series[other.noted], other.notes[other.noted])
        fresh = other.failed & ~self.failed[series]
        self.errors[series[fresh]] = other.errors[fresh]
        self.failed[series[fresh]] = True

    def take(self, series: Ints) -> Remarks:
        taken = Remarks(0)
        taken.notes, taken.noted = self.notes[series], self.noted[series]
        taken.errors, taken.failed = self.errors[series], self.failed[series]
        return taken

    def _add_notes(self, series: Ints, texts: Texts) -> None:
        again = self.noted[series]
        for index, text in zip(series[again], texts[again], strict=True):
            if text not in self.notes[index]:
                self.notes[index] += "; " + text
        self.notes[series[~again]] = texts[~again]
        self.noted[series] = True


def _texts(message: Message, series: Ints) -> Texts:
    if isinstance(message, str):
        return np.full(len(series), message, object)
    return np.array([message(index) for index in series.tolist()], object)
