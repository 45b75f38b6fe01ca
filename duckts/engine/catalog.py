"""What a host registers: the UDFs, and the macros over them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from duckts.engine.calls import fields_of, read_call
from duckts.engine.column_types import check_number, check_source, input_names, time_form
from duckts.engine.macros import Macro, macros
from duckts.engine.planner import plan
from duckts.engine.sql_text import type_text
from duckts.functions import declarations
from duckts.functions.declaration import SeriesFunction, TableFunction
from duckts.functions.results import INTEGER, ListOf
from duckts.kernels.runtime import CallError

__all__ = ["Macro", "Udf", "macros", "udfs"]

VOTE = dict.fromkeys(("unit", "count", "digits", "weight", "last"), INTEGER)


@dataclass(frozen=True)
class Udf:
    """A deterministic scalar function on Arrow arrays, which NULLs must reach."""

    name: str
    parameters: Sequence[str]  # SQL types; "ANY" takes any
    returns: str
    function: Callable[..., Any]


@functools.cache
def udfs() -> list[Udf]:
    """Cached for good, because DuckDB calls these after it has let go of them."""
    made = [
        Udf(check.__name__, ["VARCHAR"] * arity, "VARCHAR", _on_arrow("map_texts", check))
        for check, arity in (
            (plan, 3),
            (check_source, 2),
            (check_number, 2),
            (check_options, 2),
            (time_form, 2),
            (input_names, 2),
        )
    ]
    made.append(Udf("survey", ["ANY", "ANY", "VARCHAR"], type_text(VOTE), _on_arrow("survey", VOTE)))
    for name, function in declarations().items():
        if isinstance(function, SeriesFunction):
            returns = type_text(ListOf(fields_of(function)))
            made.append(Udf(name, ["ANY"] * 7 + ["VARCHAR"], returns, _on_arrow("run_series", function)))
        elif isinstance(function, TableFunction):
            returns = type_text(ListOf(function.columns))
            made.append(Udf(name, ["VARCHAR"], returns, _on_arrow("run_table", function)))
    return made


def check_options(name: str, written: str) -> str | None:
    """The mistake in a grouped call, if there is one."""
    try:
        read_call(name, written)
    except CallError as mistake:
        return f"{name}: {mistake}"
    return None


def _on_arrow(entry: str, subject: Any) -> Callable[..., Any]:
    def udf(*columns: Any) -> Any:
        from duckts.engine import entries  # loads Arrow, which registering does without

        return getattr(entries, entry)(subject, *columns)

    return udf
