"""The macros that users call, made from the declarations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from duckts.engine.calls import fields_of, option_of_kind
from duckts.engine.sql_text import Literal, identifier, literal, sql_file, struct_of
from duckts.functions import declarations
from duckts.functions.declaration import SeriesFunction, Shape, SqlMacro, TableFunction
from duckts.functions.help import options_of
from duckts.functions.options import InputColumns, Option, TextColumn
from duckts.functions.results import TIME


@dataclass(frozen=True)
class Macro:
    name: str
    parameters: Sequence[str]
    defaults: Mapping[str, Literal]
    body: str
    is_table: bool = False

    @property
    def sql(self) -> str:
        """What follows CREATE MACRO."""
        parameters = (
            identifier(name) + (f" := {literal(self.defaults[name])}" if name in self.defaults else "")
            for name in self.parameters
        )
        return f"{self.name}({', '.join(parameters)}) AS {'TABLE ' * self.is_table}{self.body}"


def macros(udf_prefix: str) -> list[Macro]:
    """In dependency order. Each UDF is called as `udf_prefix` and its name."""
    made = [
        Macro(f"_ts_{name}", parameters, {}, sql_file(f"engine/{name}").format(udf=udf_prefix))
        for name, parameters in _HELPERS.items()
    ]
    for function in declarations().values():
        if isinstance(function, SqlMacro):
            made.append(Macro(function.name, function.parameters, {}, sql_file(function.name)))
        elif isinstance(function, SeriesFunction):
            made += [_table_form(function, udf_prefix), _grouped_form(function, udf_prefix)]
        elif isinstance(function, TableFunction):
            made.append(_table_form(function, udf_prefix))
    return made


_HELPERS = {
    "number": ["x", "subject"],
    "time_like": ["t"],
    "time": ["n", "t"],
    "session": [],
    "options": ["name", "written"],
}


def _table_form(function: SeriesFunction | TableFunction, prefix: str) -> Macro:
    options = options_of(function)
    parameters, defaults = [option.name for option in options], _defaults(options)
    if isinstance(function, SeriesFunction):
        # `key` follows what must be given, so that a second series can be given by position.
        required = [option.name for option in options if option.required]
        parameters = [
            "source",
            "time",
            "value",
            *required,
            "key",
            *(p for p in parameters if p not in required),
        ]
        defaults["key"] = None
    arguments = struct_of({name: identifier(name) for name in parameters})
    body = f"FROM query({prefix}plan({literal(function.name)}, to_json({arguments}), {literal(prefix)}))"
    return Macro(function.name, parameters, defaults, body, is_table=True)


def _grouped_form(function: SeriesFunction, prefix: str) -> Macro:
    options = [option for option in options_of(function) if not isinstance(option.kind, TextColumn)]
    written, inputs = {option.name: identifier(option.name) for option in options}, "NULL"
    if option := option_of_kind(function, InputColumns):
        given, name = identifier(option.name), literal(option.name)
        if option.kind == InputColumns(many=True):
            inputs = f"list({given})"
            written[option.name] = f"any_value({prefix}input_names(get_type({given})::VARCHAR, {name}))::JSON"
        else:
            inputs = f"list({{input: _ts_number({given}, {name})}})"
            written[option.name] = f"""if(bool_or(typeof({given}) = '"NULL"'), NULL, {name})"""
    like = 'any_value(_ts_time_like("time"))'
    times = [
        f"{identifier(field)} := _ts_time(__ts_row.{identifier(field)}, {like})"
        for field, field_type in fields_of(function).items()
        if field_type == TIME
    ]
    body = sql_file("engine/grouped_form").format(
        udf=prefix,
        function=function.name,
        inputs=inputs,
        options=struct_of(written),
        row=f"struct_update(__ts_row, {', '.join(times)})" if times else "__ts_row",
    )
    if function.shape == Shape.ONE and function.fans_out:
        body = sql_file("engine/one_or_list").format(rows=body, option=identifier(function.fans_out))
    elif function.shape == Shape.ONE:
        body = f"({body})[1]"
    return Macro(
        function.name, ["time", "value", *(option.name for option in options)], _defaults(options), body
    )


def _defaults(options: Sequence[Option]) -> dict[str, Literal]:
    """A default that is no plain literal stands as NULL, which means the default anyway."""
    return {o.name: o.default if isinstance(o.default, Literal) else None for o in options}
