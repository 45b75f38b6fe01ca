"""What LOAD does: register the UDFs, then the macros, writing nothing to the user's database."""

import contextlib
import ctypes
import functools
from ctypes import byref, c_int, c_void_p
from pathlib import Path
from typing import Any

from duckts.engine import catalog, interrupts
from duckts.hosts.extension import stable_api
from duckts.hosts.extension.install import companion_path, load_statement
from duckts.hosts.extension.stable_api import Api, addresses_in, c_function
from duckts.hosts.extension.versions import FALLBACK_CATALOG, SLOT_SHIFT, UDF_PREFIX

_Callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)


def load(folder: str, extension: int, access: int, interrupt_counter: int) -> None:
    """Called by loader.c, which makes an exception the error of LOAD."""
    get_database, get_api = addresses_in(access, [1, 2])
    api = stable_api.api_from(c_function(get_api, c_void_p, 2)(extension, stable_api.VERSION))
    database = c_void_p.from_address(c_function(get_database, c_void_p, 1)(extension))
    connection = c_void_p()
    if api.connect(database, byref(connection)):
        raise RuntimeError("cannot connect to the database")
    try:
        _register_udfs(api, connection, interrupt_counter)
        _register_macros(api, connection, Path(folder))
    finally:
        api.disconnect(byref(connection))


def _register_udfs(api: Api, connection: c_void_p, interrupt_counter: int) -> None:
    with contextlib.ExitStack() as owned:

        @functools.cache
        def type_named(text: str) -> c_void_p:
            return owned.enter_context(api.owning("logical_type", api.logical_type(connection, text)))

        for udf, callback in _callbacks(api, interrupt_counter):
            function = owned.enter_context(api.owning("scalar_function", api.create_scalar_function()))
            api.scalar_function_set_name(function, (UDF_PREFIX + udf.name).encode())
            for parameter in udf.parameters:
                api.scalar_function_add_parameter(function, type_named(parameter))
            api.scalar_function_set_return_type(function, type_named(udf.returns))
            api.scalar_function_set_special_handling(function)
            api.scalar_function_set_function(function, callback)
            if api.register_scalar_function(connection, function):
                raise RuntimeError(f"DuckDB refused the function {udf.name}")


def _register_macros(api: Api, connection: c_void_p, folder: Path) -> None:
    version = api.library_version().decode()
    if version in SLOT_SHIFT:
        api.execute(connection, load_statement(companion_path(folder, version)))
        return
    api.execute(connection, f"ATTACH ':memory:' AS {FALLBACK_CATALOG} (READ_WRITE); USE {FALLBACK_CATALOG}")
    for macro in catalog.macros(UDF_PREFIX):
        api.execute(connection, f"CREATE MACRO {macro.sql}")


@functools.cache  # which also keeps the callbacks alive for as long as any database may call them
def _callbacks(api: Api, interrupt_counter: int) -> list[tuple[catalog.Udf, Any]]:
    counter = c_int.from_address(interrupt_counter)
    return [(udf, _Callback(functools.partial(_run, api, udf, counter))) for udf in catalog.udfs()]


def _run(api: Api, udf: catalog.Udf, counter: c_int, call: int, chunk: int, output: int) -> None:
    earlier_interrupts = counter.value
    try:
        from duckts.hosts.extension.arrow_bridge import bridge_for  # pyarrow is too slow to import at LOAD

        bridge = bridge_for(api)
        with interrupts.watching(lambda: counter.value != earlier_interrupts):
            result = udf.function(*bridge.read(chunk, len(udf.parameters)))
        bridge.write(result, output)
    except BaseException as error:  # ctypes would swallow it, and DuckDB read an unwritten vector
        api.scalar_function_set_error(call, (str(error) or type(error).__name__).encode(errors="replace"))
