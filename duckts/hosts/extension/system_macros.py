"""The macros, put in DuckDB's system catalog, where every connection and every view finds them.

No SQL and no stable C function can write there. This takes a second extension file, the companion,
which DuckDB loads only into the exact release that it is stamped for.
"""

import contextlib
import ctypes
from ctypes import byref, c_char_p, c_double, c_int, c_uint64, c_void_p
from typing import Any

from duckts.engine import catalog
from duckts.hosts.extension.stable_api import addresses_in
from duckts.hosts.extension.versions import SLOT_SHIFT, UDF_PREFIX

# Places in duckdb_extension_v2.h of DuckDB 2.0.0.
_SLOTS = {
    "error_info_destroy": 32,
    "error_info_get_text": 35,
    "error_info_set_code": 36,
    "error_info_set_text": 37,
    "factory_create_type_from_id": 38,
    "factory_create_type_from_text": 40,
    "logical_type_destroy": 49,
    "value_create_bool": 86,
    "value_create_double": 89,
    "value_create_int": 92,
    "value_create_null": 96,
    "value_create_varchar": 117,
    "value_destroy": 118,
    "function_signature_add_parameter": 174,
    "context_get_factory": 530,
    "extension_register_macro_function": 581,
    "macro_function_create": 596,
    "macro_function_destroy": 597,
    "macro_function_get_signature": 599,
    "macro_function_set_body": 600,
    "macro_function_set_name": 601,
}
_ANY_TYPE = 3
_BY_POSITION_OR_NAME = 1
_INVALID_INPUT = 2001


class _Text(ctypes.Structure):
    _fields_ = (("start", c_char_p), ("length", c_uint64))


def _text(value: str) -> Any:
    encoded = value.encode()
    return byref(_Text(encoded, len(encoded)))


class _Api(contextlib.ExitStack):
    """Frees what `create` made when its block ends."""

    def __init__(self, table: int, shift: int) -> None:
        super().__init__()
        addresses = addresses_in(table, [slot + shift for slot in _SLOTS.values()])
        self.raw = dict(zip(_SLOTS, map(ctypes.CFUNCTYPE(c_int), addresses), strict=True))

    def call(self, name: str, *arguments: Any) -> None:
        error, message = c_void_p(), _Text()
        if self.raw[name](*arguments, byref(error)):
            self.callback(self.raw["error_info_destroy"], byref(error))
            self.raw["error_info_get_text"](error, byref(message))
            raise RuntimeError(message.start[: message.length].decode())

    def get(self, name: str, *arguments: Any) -> c_void_p:
        handle = c_void_p()
        self.call(name, *arguments, byref(handle))
        return handle

    def create(self, kind: str, name: str, *arguments: Any) -> c_void_p:
        handle = self.get(name, *arguments)
        self.callback(self.raw[f"{kind}_destroy"], byref(handle))
        return handle


def load(version: str, table: int, handles: int, error_slot: int) -> None:
    """Called by loader.c."""
    extension, context = map(c_void_p, addresses_in(handles, [0, 1]))
    with _Api(table, SLOT_SHIFT[version]) as api:
        try:
            factory = api.get("context_get_factory", context)
            for macro in catalog.macros(UDF_PREFIX):
                api.call("extension_register_macro_function", extension, _build(api, factory, macro))
        except Exception as error:
            api.raw["error_info_set_code"](c_void_p(error_slot), _INVALID_INPUT)
            api.raw["error_info_set_text"](c_void_p(error_slot), _text(str(error)))


def _build(api: _Api, factory: c_void_p, macro: catalog.Macro) -> c_void_p:
    function = api.create("macro_function", "macro_function_create", factory, int(macro.is_table))
    api.call("macro_function_set_name", function, _text(macro.name))
    api.call("macro_function_set_body", function, _text(macro.body))
    signature = api.get("macro_function_get_signature", function)
    untyped = api.create(
        "logical_type", "factory_create_type_from_id", factory, _ANY_TYPE, None, None, c_uint64(0)
    )
    for name in macro.parameters:
        default = _value(api, factory, macro.defaults[name]) if name in macro.defaults else None
        api.call(
            "function_signature_add_parameter", signature, _text(name), untyped, default, _BY_POSITION_OR_NAME
        )
    return function


def _value(api: _Api, factory: c_void_p, value: bool | int | float | str | None) -> c_void_p:
    content: Any
    match value:
        case None:
            kind = "null"
            content = api.create("logical_type", "factory_create_type_from_text", factory, _text('"NULL"'))
        case bool():
            kind, content = "bool", value
        case int():
            kind, content = "int", value
        case float():
            kind, content = "double", c_double(value)
        case str():
            kind, content = "varchar", _text(value)
    return api.create("value", f"value_create_{kind}", factory, content)
