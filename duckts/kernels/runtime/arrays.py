"""A batch of series as one buffer with offsets, which is Arrow's list layout."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Texts = NDArray[np.object_]  # str, or None for NULL


@dataclass(frozen=True)
class Each:
    """Marks an array as having one entry (or row) per series."""

    rows: NDArray[Any]


@dataclass(frozen=True)
class Ragged:
    """Series `i` is `flat[offsets[i]:offsets[i + 1]]`. Offsets run from 0 to `len(flat)`."""

    flat: NDArray[Any]
    offsets: Ints

    @staticmethod
    def of(flat: NDArray[Any], lengths: Ints) -> Ragged:
        return Ragged(flat, offsets_of(lengths))

    @staticmethod
    def empty(lengths: Ints, *width: int, dtype: DTypeLike = np.float64) -> Ragged:
        offsets = offsets_of(lengths)
        return Ragged(np.empty((offsets[-1], *width), dtype), offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, series: int) -> NDArray[Any]:
        return self.flat[self.offsets[series] : self.offsets[series + 1]]

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def like(self, flat: NDArray[Any]) -> Ragged:
        """Other values in this layout."""
        return Ragged(flat, self.offsets)

    def blank(self, *width: int) -> Ragged:
        """An uninitialised output in this layout."""
        return self.like(np.empty((len(self.flat), *width)))

    def spread(self, per_series: NDArray[Any]) -> NDArray[Any]:
        """Each series' entry, repeated beside each of its values."""
        return np.repeat(per_series, self.lengths, axis=0)

    def positions(self) -> Ints:
        """Each value's place in its series, from 0."""
        return np.arange(len(self.flat)) - self.spread(self.offsets[:-1])

    def reduce(self, operation: np.ufunc, flat: NDArray[Any], dtype: DTypeLike | None = None) -> NDArray[Any]:
        """`operation` over each series' share of `flat`. No series may be empty."""
        return operation.reduceat(flat, self.offsets[:-1], dtype=dtype)

    def count(self, flags: Bools) -> Ints:
        """How many of each series' flags are set."""
        return np.diff(np.searchsorted(np.flatnonzero(flags), self.offsets))

    def observed(self) -> Ints:
        """How many of each series' values are not missing."""
        return self.lengths - self.count(np.isnan(self.flat))

    def locate(self, series: Ints, starts: Ints | int, lengths: Ints) -> Ragged:
        """The indices into `flat` of a window of each listed series."""
        offsets = offsets_of(lengths)
        shifts = np.repeat(self.offsets[series] + starts - offsets[:-1], lengths)
        return Ragged(np.arange(offsets[-1]) + shifts, offsets)

    def windows(self, series: Ints, starts: Ints | int, lengths: Ints) -> Ragged:
        """A new batch of windows. A series may be listed many times."""
        where = self.locate(series, starts, lengths)
        return where.like(self.flat[where.flat])

    def take(self, series: Ints) -> Ragged:
        if len(series) and (np.diff(series) == 1).all():  # neighbours need no copy
            offsets = self.offsets[series[0] : series[-1] + 2]
            return Ragged(self.flat[offsets[0] : offsets[-1]], offsets - offsets[0])
        return self.windows(series, 0, self.lengths[series])


def offsets_of(lengths: Ints) -> Ints:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def groups_of(*columns: NDArray[Any]) -> list[Ints]:
    """The indices that share a value in every column, each group in ascending order."""
    if len(columns[0]) == 0:
        return []
    varying = [column for column in columns if (column != column[0]).any()]
    if not varying:
        return [np.arange(len(columns[0]))]
    order = np.lexsort(varying)
    changes = np.any([column[order[1:]] != column[order[:-1]] for column in varying], axis=0)
    return np.split(order, np.flatnonzero(changes) + 1)
