"""Checks the source's columns while DuckDB binds the query, from the text of their types."""

from __future__ import annotations

import difflib
import json
import re

from duckts.engine.calls import folded, read_call
from duckts.kernels.runtime import CallError
from duckts.series.clock import Clock
from duckts.series.layout import check_settings
from duckts.series.units import NANOSECONDS_PER_DAY

_INTEGER = re.compile(r"U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|DECIMAL\(\d+, ?0\)")
_NUMBER = re.compile(rf"{_INTEGER.pattern}|FLOAT|DOUBLE|DECIMAL\([\d, ]+\)|BOOLEAN|\"NULL\"")
_TEXT = re.compile(r"VARCHAR( COLLATE .*)?|ENUM\(.*\)", re.DOTALL)
_TICKS_PER_DAY = {
    "DATE": 1,
    "TIMESTAMP_S": 86_400,
    "TIMESTAMP_MS": 86_400 * 10**3,
    "TIMESTAMP": 86_400 * 10**6,
    "TIMESTAMP WITH TIME ZONE": 86_400 * 10**6,
    "TIMESTAMP_NS": NANOSECONDS_PER_DAY,
    "TIMESTAMPTZ_NS": NANOSECONDS_PER_DAY,
}
_TOKEN = re.compile(r""""(?:[^"]|"")*"|'(?:[^']|'')*'|[(),]|[^"'(),]+""")
_FIELD = re.compile(r'\s*(?:"((?:[^"]|"")*)"|(\S+)) (.*)', re.DOTALL)
_MOST_LISTED = 20


def check_source(row_type: str, wanted: str) -> str:
    """`wanted` is the planner's list of the columns that the call names."""
    name, written, columns = json.loads(wanted)
    fields = _fields(row_type)
    types = {folded(field): field_type for field, field_type in fields.items()}
    for argument, role, column in columns:
        if folded(column) not in types:
            raise CallError(
                f"{argument}: the source has no column '{column}'; {_listed(column, list(fields))}"
            )
        column_type, subject = types[folded(column)], f"{argument}: the column '{column}'"
        if role == "number":
            check_number(column_type, subject)
        elif role == "text" and not (_TEXT.fullmatch(column_type) or column_type in ("JSON", '"NULL"')):
            raise CallError(f"{subject} must be text, not {column_type}")
        elif role == "time" and not _INTEGER.fullmatch(column_type):
            time_form(column_type, subject)
            check_settings(Clock(_TICKS_PER_DAY.get(column_type, 1)), read_call(name, written).settings)
    return "ok"


def check_number(column_type: str, subject: str) -> str:
    if not _NUMBER.fullmatch(column_type):
        raise CallError(f"{subject} must be numeric, not {column_type[:60]}; cast it or choose another")
    return "ok"


def time_form(column_type: str, subject: str) -> str:
    """'spelled' for text, whose times come back as dates; else 'stored'."""
    if _TEXT.fullmatch(column_type):
        return "spelled"
    if column_type in _TICKS_PER_DAY or _INTEGER.fullmatch(column_type):
        return "stored"
    raise CallError(
        f"{subject} must be a date, a timestamp, an integer or text, not {column_type[:60]}; cast it"
    )


def input_names(struct_type: str, argument: str) -> str:
    """The names of a struct of numbers, as JSON."""
    if struct_type == '"NULL"':
        return "null"
    if (
        not struct_type.startswith("STRUCT(")
        or not struct_type.endswith(")")
        or not (fields := _fields(struct_type))
    ):
        raise CallError(
            f"{argument} must be a struct of numbers, such as {{price: price}}, in the grouped form"
        )
    for name, field_type in fields.items():
        check_number(field_type, f"{argument}: the field '{name}'")
    return json.dumps(list(fields))


def _fields(struct_type: str) -> dict[str, str]:
    fields: list[list[str]] = [[]]
    depth = 0
    for token in _TOKEN.findall(struct_type.removeprefix("STRUCT(").removesuffix(")")):
        depth += (token == "(") - (token == ")")
        if token == "," and depth == 0:
            fields.append([])
        else:
            fields[-1].append(token)
    matches = filter(None, (_FIELD.fullmatch("".join(field)) for field in fields))
    return {match[2] or match[1].replace('""', '"'): match[3] for match in matches}


def _listed(wanted: str, names: list[str]) -> str:
    if len(names) <= _MOST_LISTED:
        return f"it has {', '.join(names)}"
    return f"the nearest are {', '.join(difflib.get_close_matches(wanted, names, 5, cutoff=0))}"
