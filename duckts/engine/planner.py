"""Writes the query behind a table-form call, while DuckDB binds it."""

from __future__ import annotations

import json
from typing import Any

from duckts.engine.calls import (
    Call,
    fields_of,
    folded,
    option_of_kind,
    read_call,
    read_options,
    refuse_repeats,
    text_column_of,
)
from duckts.engine.parts import Part
from duckts.engine.sql_text import identifier, literal, sql_file, struct_of
from duckts.functions import declarations
from duckts.functions.declaration import TableFunction
from duckts.functions.options import InputColumns, Kind, Option, Several, Text, TextColumn
from duckts.functions.results import TIME
from duckts.kernels.limits import MAX_FROZEN_LENGTH, MAX_KEYS
from duckts.kernels.runtime import CallError


class _Name(Text):
    def __init__(self, allowed: str) -> None:
        self.allowed = allowed

    def read(self, value: Any) -> str:
        if not value or "\0" in super().read(value):
            raise ValueError(value)
        return value


_COLUMN: Kind = _Name("a column's name, in quotes")
_ARGUMENTS = (
    Option("source", _Name("the name of a table, view or file, in quotes"), "", required=True),
    Option("time", _COLUMN, "", required=True),
    Option("value", _COLUMN, "", required=True),
    Option("key", Several(_COLUMN, MAX_KEYS, least=0), "", default=()),
)


def plan(name: str, arguments: str, prefix: str) -> str:
    """`prefix` begins the names of the UDFs."""
    function = declarations()[name]
    try:
        if isinstance(function, TableFunction):
            function.implementation(**read_options(function, arguments))  # so that a mistake shows now
            return f"SELECT __row.* FROM (SELECT unnest({prefix}{name}({literal(arguments)})) AS __row)"
        return _series_query(name, json.loads(arguments), prefix)
    except CallError as mistake:
        # Raised by DuckDB itself, the message comes without a Python traceback.
        return f"FROM query(error({literal(f'{name}: {mistake}'.replace(chr(0), ''))}))"


def _series_query(name: str, given: dict[str, Any], prefix: str) -> str:
    part = Part.read(given["source"])
    if part:
        given["source"] = part.source
    source, time, value, keys = (argument.read(given.pop(argument.name)) for argument in _ARGUMENTS)
    refuse_repeats("key", keys)
    if folded(time) in map(folded, keys):
        raise CallError(f"key must not include the time column '{time}'")
    if part:
        part.check(keys)
    for option, text in given.items():  # now, since copying so long a text again would delay its refusal
        if isinstance(text, str) and len(text) > MAX_FROZEN_LENGTH:
            raise CallError(f"{option} is longer than the limit of {MAX_FROZEN_LENGTH:,} characters")
    written = json.dumps(given)
    call = read_call(name, written)
    settings, texts = call.settings, text_column_of(call)
    inputs = {f"input{place}": identifier(column) for place, column in enumerate(settings.input_names)}
    needs_end = settings.fill is not None and settings.until is None
    return sql_file("engine/table_form").format(
        udf=prefix,
        function=name,
        source=literal(source),
        wanted=literal(json.dumps([name, written, _wanted_columns(call, time, value, keys)])),
        keys="".join(f"{identifier(key)}, " for key in keys),
        grouping=", ".join(map(identifier, keys)) or "()",
        time=identifier(time),
        time_name=literal(time),
        value=identifier(value),
        inputs=f"list({struct_of({k: f'{c}::DOUBLE' for k, c in inputs.items()})})" if inputs else "NULL",
        texts=f"[min({identifier(texts)}::VARCHAR), max({identifier(texts)}::VARCHAR)]" if texts else "NULL",
        surveyed_times="__ts_times" if needs_end or not settings.every else "NULL",
        surveyed_values="__ts_values" if needs_end else "NULL",
        shared=f"SELECT {literal(part.shared)}" if part and part.shared else sql_file("engine/shared"),
        output="__ts_votes" if part and not part.shared else "__ts_results",
        options=literal(written),
        columns=_result_columns(call, time, keys),
        strictness=_strictness(name, keys) if call.strict else "",
    )


def _wanted_columns(call: Call, time: str, value: str, keys: tuple[str, ...]) -> list[tuple[str, str, str]]:
    """Each named column: its argument, what it must hold, and its name."""
    wanted = [("time", "time", time), ("value", "number", value), *(("key", "any", key) for key in keys)]
    if inputs := option_of_kind(call.function, InputColumns):
        wanted += [(inputs.name, "number", _column_name(inputs, name)) for name in call.settings.input_names]
    if (option := option_of_kind(call.function, TextColumn)) and (texts := text_column_of(call)) is not None:
        wanted.append((option.name, "text", _column_name(option, texts)))
    return wanted


def _column_name(option: Option, name: str) -> str:
    return Option(option.name, _COLUMN, "").read(name)


def _result_columns(call: Call, time: str, keys: tuple[str, ...]) -> str:
    fields = fields_of(call.function)
    taken = {folded(name) for name in ([*keys, time] if "time" in fields else keys)}
    columns = []
    for field, field_type in fields.items():
        name, expression = field, f"__ts_row.{identifier(field)}"
        if field == "time":  # COLUMNS keeps the name as the source spells it
            columns.append(f"_ts_time({expression}, COLUMNS([{literal(time)}]))")
            continue
        while folded(name) in taken:
            name = f"ts_{name}"
        expression = f"_ts_time({expression}, {identifier(time)})" if field_type == TIME else expression
        columns.append(f"{expression} AS {identifier(name)}")
    return ", ".join(columns)


def _strictness(name: str, keys: tuple[str, ...]) -> str:
    """A filter, so that it runs whichever columns the user selects."""
    named = [f"{literal(f'{key} = ')} || coalesce({identifier(key)}::VARCHAR, 'NULL')" for key in keys]
    series = f"' for ' || concat_ws(', ', {', '.join(named)})" if keys else "''"
    return f"WHERE coalesce(error({literal(name)} || {series} || ': ' || __ts_row.error), true)"
