"""A source that is spread over machines, each holding whole series.

A host runs the call on every part for its votes, settles them here, and runs it again with the outcome.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duckts.engine.calls import folded
from duckts.engine.sql_text import literal, sql_file, struct_of
from duckts.kernels.runtime import CallError


@dataclass(frozen=True)
class Part:
    """Stands in a call's `source`, as a struct."""

    source: str
    split_by: Sequence[str]
    shared: str | None  # until this is known, the call gives its votes instead of its results

    @property
    def sql(self) -> str:
        columns = f"[{', '.join(map(literal, self.split_by))}]"
        return struct_of(
            {"source": literal(self.source), "split_by": columns, "shared": literal(self.shared)}
        )

    @staticmethod
    def read(argument: Any) -> Part | None:
        is_part = isinstance(argument, dict) and list(argument) == ["source", "split_by", "shared"]
        return Part(**argument) if is_part else None

    def check(self, keys: Sequence[str]) -> None:
        for column in self.split_by:
            if folded(column) not in map(folded, keys):
                raise CallError(f"key must include '{column}', by which the source is split")


def settling_query(votes: str) -> str:
    """Gives `Part.shared` from a table of all the parts' votes."""
    return f"""
        WITH __ts_votes AS (
            SELECT unit, count, digits, sum(weight) AS weight, max(last) AS last, sum(series) AS series
            FROM {votes} GROUP BY ALL
        ) {sql_file("engine/shared")}"""
