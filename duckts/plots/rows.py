"""One series' rows, as the arrays that a drawing takes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Rows:
    table: pa.Table

    def __len__(self) -> int:
        return self.table.num_rows

    def __getitem__(self, name: str) -> Array:
        """Times as they are; anything else as floats, with NaN for NULL and for infinities."""
        column = self.table[name]
        if pa.types.is_timestamp(column.type):
            return column.to_numpy()
        return _floats(column)

    def where(self, wanted: Array) -> Rows:
        return Rows(self.table.filter(wanted))

    def distinct(self, name: str) -> list[Any]:
        """The values other than NULL, in order of appearance; none if there is no such column."""
        if name not in self.table.column_names:
            return []
        return pc.unique(self.table[name]).drop_null().to_pylist()

    def having(self, name: str, value: Any) -> Rows:
        return Rows(self.table.filter(pc.equal(self.table[name], value)))

    def items(self, name: str) -> list[Array]:
        """A column of equally long lists, as a column for each place in them."""
        column = self.table[name]
        length = pc.min(pc.list_value_length(column)).as_py() or 0
        return [_floats(pc.list_element(column, place)) for place in range(length)]

    def unnested(self, name: str) -> Rows:
        """The structs in a column of lists, as rows."""
        return Rows(pa.Table.from_struct_array(pc.list_flatten(self.table[name].combine_chunks())))

    def runs(self, name: str) -> Iterator[Rows]:
        """Each stretch of rows over which a column stays the same."""
        column = self[name]
        edges = [0, *(np.flatnonzero(column[1:] != column[:-1]) + 1), len(self)] if len(self) else [0]
        for place, start in enumerate(edges[:-1]):
            yield Rows(self.table.slice(start, edges[place + 1] - start))

    @property
    def failure(self) -> str | None:
        """Why there is nothing to draw, if every row has an error."""
        errors = self.distinct("error")
        return "; ".join(errors) if errors and not self.table["error"].null_count else None


def _floats(column: pa.ChunkedArray) -> Array:
    numbers = column.cast(pa.float64(), safe=False).to_numpy()
    return np.where(np.isfinite(numbers), numbers, np.nan)
