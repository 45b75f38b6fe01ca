"""`ts_help`, which describes the declarations."""

from __future__ import annotations

import difflib

import numpy as np

from duckts.functions import declarations
from duckts.functions.declaration import Declaration, SeriesFunction, SqlMacro, TableFunction, table_function
from duckts.functions.options import Option, Text
from duckts.functions.results import TEXT, Columns, ListOf, Lists
from duckts.functions.time_options import COMMON_OPTIONS
from duckts.kernels.runtime import CallError, Texts


@table_function(
    options=[Option("name", Text(), "one function's name; by default, all")],
    columns={
        **dict.fromkeys(("name", "summary", "signature", "example", "description"), TEXT),
        "options": ListOf(dict.fromkeys(("name", "default", "allowed", "description"), TEXT)),
        "columns": ListOf(TEXT),
    },
    example="SELECT unnest(options, recursive := true) FROM ts_help('ts_acf')",
)
def ts_help(name: str | None) -> Columns:
    """List the functions, each with its options, its columns and an example."""
    functions = list(declarations().values()) if name is None else [_find(name)]
    options = [options_of(function) for function in functions]
    columns = [list(getattr(function, "columns", ())) for function in functions]
    every_option = [option for own in options for option in own]
    return {
        "name": _texts([function.name for function in functions]),
        "summary": _texts([function.doc.partition("\n")[0] for function in functions]),
        "signature": _texts([signature(function) for function in functions]),
        "example": _texts([function.example for function in functions]),
        "description": _texts([function.doc for function in functions]),
        "options": Lists(
            np.array([len(own) for own in options]),
            {
                "name": _texts([option.name for option in every_option]),
                "default": _texts([shown_default(option) for option in every_option]),
                "allowed": _texts([option.kind.allowed for option in every_option]),
                "description": _texts([option.doc for option in every_option]),
            },
        ),
        "columns": Lists(
            np.array([len(own) for own in columns]), _texts([c for own in columns for c in own])
        ),
    }


def options_of(function: Declaration) -> list[Option]:
    """Its own, then those that every function of series takes."""
    if isinstance(function, SeriesFunction):
        return [*function.options, *COMMON_OPTIONS]
    return list(function.options) if isinstance(function, TableFunction) else []


def signature(function: Declaration) -> str:
    """In the table form where there are two, and without the options that all share."""
    if isinstance(function, SqlMacro):
        return f"{function.name}({', '.join(function.parameters)})"
    own = [option for option in options_of(function) if option not in COMMON_OPTIONS]
    required = [option.name for option in own if option.required]
    optional = [o.name + f" := {shown_default(o)}" * (o.default is not None) for o in own if not o.required]
    if isinstance(function, SeriesFunction):
        required = ["source", "time", "value", *required, "key"]
    return f"{function.name}({', '.join(required + optional)})"


def shown_default(option: Option) -> str | None:
    default = option.default
    if default is None:
        return None
    return (
        repr(default)
        if isinstance(default, str)
        else str(list(default) if isinstance(default, tuple) else default).lower()
    )


def _find(name: str) -> Declaration:
    known, wanted = declarations(), "ts_" + name.strip().lower().removeprefix("ts_")
    if wanted not in known:
        nearest = difflib.get_close_matches(wanted[:100], known, 3, cutoff=0)
        raise CallError(f"name must be a function's name, such as {', '.join(nearest)}; ts_help() lists all")
    return known[wanted]


def _texts(texts: list[str] | list[str | None]) -> Texts:
    return np.array(texts, object)
