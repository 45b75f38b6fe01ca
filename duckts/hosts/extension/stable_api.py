"""DuckDB's stable C API (v1.5.6), through the table of functions that it hands an extension.

The stock shell exports no symbols, so a function is known only by its place in duckdb_extension.h.
"""

import contextlib
import ctypes
import functools
from collections.abc import Callable, Iterator, Sequence
from ctypes import byref, c_char_p, c_int, c_void_p
from typing import Any

VERSION = b"v1.5.6"
_ANY_TYPE = 34

# name: (slot, result, number of arguments). Every argument is a pointer or an integer.
_FUNCTIONS: dict[str, tuple[int, Any, int]] = {
    "open_ext": (1, c_int, 4),
    "connect": (3, c_int, 2),
    "disconnect": (6, None, 1),
    "library_version": (7, c_char_p, 0),
    "create_config": (8, c_int, 1),
    "set_config": (11, c_int, 3),
    "destroy_config": (12, None, 1),
    "query": (13, c_int, 3),
    "destroy_result": (14, None, 1),
    "column_logical_type": (18, c_void_p, 2),
    "result_error": (21, c_char_p, 1),
    "create_logical_type": (156, c_void_p, 1),
    "destroy_logical_type": (184, None, 1),
    "destroy_data_chunk": (187, None, 1),
    "data_chunk_get_vector": (190, c_void_p, 2),
    "vector_get_column_type": (193, c_void_p, 1),
    "create_scalar_function": (209, c_void_p, 0),
    "destroy_scalar_function": (210, None, 1),
    "scalar_function_set_name": (211, None, 2),
    "scalar_function_set_special_handling": (213, None, 1),
    "scalar_function_add_parameter": (215, None, 2),
    "scalar_function_set_return_type": (216, None, 2),
    "scalar_function_set_function": (218, None, 2),
    "register_scalar_function": (219, c_int, 2),
    "scalar_function_set_error": (221, None, 2),
    "to_arrow_schema": (411, c_void_p, 5),
    "data_chunk_to_arrow": (412, c_void_p, 3),
    "schema_from_arrow": (413, c_void_p, 3),
    "data_chunk_from_arrow": (414, c_void_p, 4),
    "destroy_arrow_converted_schema": (415, None, 1),
    "destroy_error_data": (469, None, 1),
    "error_data_message": (471, c_char_p, 1),
    "connection_get_arrow_options": (504, None, 2),
    "vector_reference_vector": (540, None, 2),
}


def c_function(address: int, result: Any, argument_count: int) -> Callable[..., Any]:
    return ctypes.CFUNCTYPE(result, *[c_void_p] * argument_count)(address)


def addresses_in(table: int, slots: Sequence[int]) -> tuple[int, ...]:
    entries = (c_void_p * (max(slots) + 1)).from_address(table)
    return tuple(entries[slot] or 0 for slot in slots)


class Api:
    """Each function of _FUNCTIONS is a method, under its name without `duckdb_`."""

    def __init__(self, addresses: Sequence[int]) -> None:
        self._functions = {
            name: c_function(address, result, count)
            for address, (name, (_, result, count)) in zip(addresses, _FUNCTIONS.items(), strict=True)
        }

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return self._functions[name]

    @contextlib.contextmanager
    def owning(self, kind: str, address: int | None = None) -> Iterator[c_void_p]:
        """A handle that `duckdb_destroy_<kind>` frees after the block."""
        handle = c_void_p(address)
        try:
            yield handle
        finally:
            self._functions[f"destroy_{kind}"](byref(handle))

    def check(self, error: int | None) -> None:
        if error:
            with self.owning("error_data", error):
                raise RuntimeError(self.error_data_message(error).decode())

    def execute(self, connection: c_void_p, sql: str) -> None:
        with self._result(connection, sql):
            pass

    def logical_type(self, connection: c_void_p, text: str) -> int:
        """The caller owns the type."""
        if text == "ANY":
            return self.create_logical_type(_ANY_TYPE)
        with self._result(connection, f"SELECT NULL::{text}") as result:
            return self.column_logical_type(result, 0)

    @contextlib.contextmanager
    def _result(self, connection: c_void_p, sql: str) -> Iterator[Any]:
        result = (c_void_p * 6)()
        try:
            if self.query(connection, sql.encode(), result):
                raise RuntimeError(self.result_error(result).decode())
            yield result
        finally:
            self.destroy_result(result)


def api_from(table: int) -> Api:
    """One Api per copy of DuckDB in the process, however many databases load the extension.

    The table itself is freed after LOAD.
    """
    return _api_at(addresses_in(table, [slot for slot, _, _ in _FUNCTIONS.values()]))


_api_at = functools.cache(Api)
