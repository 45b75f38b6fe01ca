"""A call's options, read and checked."""

from __future__ import annotations

import functools
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from duckts.functions import declarations
from duckts.functions.declaration import SeriesFunction, Shape, TableFunction
from duckts.functions.help import options_of
from duckts.functions.options import InputColumns, Kind, Option, TextColumn
from duckts.functions.results import TEXT, TIME, ColumnType
from duckts.functions.time_options import COMMON_OPTIONS
from duckts.kernels.runtime import CallError, Texts
from duckts.series.settings import Settings

REMARK_COLUMNS: dict[str, ColumnType] = {"note": TEXT, "error": TEXT}


@dataclass(frozen=True)
class Call:
    function: SeriesFunction
    options: Mapping[str, Any]  # the function's own
    settings: Settings
    strict: bool


def option_of_kind(function: SeriesFunction, kind: type[Kind]) -> Option | None:
    return next((option for option in function.options if isinstance(option.kind, kind)), None)


def fields_of(function: SeriesFunction) -> dict[str, ColumnType]:
    """The fields of one result row."""
    timed = function.shape in (Shape.BY_TIME, Shape.TIMED)
    return {**({"time": TIME} if timed else {}), **function.columns, **REMARK_COLUMNS}


def read_options(function: SeriesFunction | TableFunction, written: str) -> dict[str, Any]:
    given = json.loads(written)
    return {option.name: option.read(given.get(option.name)) for option in options_of(function)}


@functools.lru_cache(maxsize=256)
def read_call(name: str, written: str) -> Call:
    """Raises CallError for a mistake."""
    function = declarations()[name]
    assert isinstance(function, SeriesFunction)
    options = read_options(function, written)
    common = {option.name: options.pop(option.name) for option in COMMON_OPTIONS}
    strict, names, are_series = common.pop("strict"), (), False
    if inputs := option_of_kind(function, InputColumns):
        names, are_series = options[inputs.name] or (), inputs.kind == InputColumns(many=False)
        refuse_repeats(inputs.name, names)
    if function.check:
        function.check(**options)
    for option in function.options:
        if isinstance(option.kind, InputColumns):
            del options[option.name]
    settings = Settings(
        **common, keeps_edges=function.keeps_edges, input_names=names, inputs_are_series=are_series
    )
    return Call(function, options, settings, strict)


def runs_of(call: Call, texts: Texts | None) -> list[dict[str, Any]]:
    """The options of each run of the implementation: one, or one for each item of `fans_out`."""
    function, options = call.function, dict(call.options)
    if text_option := option_of_kind(function, TextColumn):
        options[text_option.name] = texts
    fan = function.fans_out
    return [options | {fan: item} for item in options[fan]] if fan else [options]


def text_column_of(call: Call) -> str | None:
    option = option_of_kind(call.function, TextColumn)
    return call.options[option.name] if option else None


def refuse_repeats(argument: str, names: tuple[str, ...]) -> None:
    seen = set()
    for name in names:
        if folded(name) in seen:
            raise CallError(f"{argument} names the column '{name}' twice; name it once")
        seen.add(folded(name))


def folded(name: str) -> bytes:
    """DuckDB ignores the case of ASCII letters only."""
    return name.encode().lower()
