"""DuckDB's vectors as Arrow arrays, and back."""

import contextlib
import functools
from collections.abc import Sequence
from ctypes import addressof, byref, c_char_p, c_void_p
from typing import Any

import pyarrow as pa

from duckts.hosts.extension.stable_api import Api

# The structs of Arrow's C data interface, which only DuckDB and pyarrow look into.
_ArrowSchema = c_void_p * 9
_ArrowArray = c_void_p * 10


class ArrowBridge:
    def __init__(self, api: Api) -> None:
        # Converting needs a connection for life. One to the user's database would keep it from ever
        # closing, and so leave its WAL behind.
        self._api, self._connection, self._options = api, c_void_p(), c_void_p()
        database = c_void_p()
        with api.owning("config") as config:
            api.create_config(byref(config))
            api.set_config(config, b"threads", b"1")
            api.set_config(config, b"autoinstall_known_extensions", b"false")
            if api.open_ext(None, byref(database), config, None):
                raise RuntimeError("cannot open an in-memory database")
        api.connect(database, byref(self._connection))
        api.connection_get_arrow_options(self._connection, byref(self._options))

    def read(self, chunk: int, column_count: int) -> list[pa.Array]:
        api, array = self._api, _ArrowArray()
        vectors = [api.data_chunk_get_vector(chunk, column) for column in range(column_count)]
        schema = self._schema_of(vectors)
        api.check(api.data_chunk_to_arrow(self._options, chunk, array))
        return pa.RecordBatch._import_from_c(addressof(array), schema).columns

    def write(self, values: Any, vector: int) -> None:
        api, schema, array = self._api, _ArrowSchema(), _ArrowArray()
        if isinstance(values, pa.ChunkedArray):
            values = values.combine_chunks()
        # DuckDB takes it on trust that the two vectors have one type.
        values = values.cast(self._schema_of([vector])[0].type)
        pa.record_batch([values], ["result"])._export_to_c(addressof(array), addressof(schema))
        with api.owning("arrow_converted_schema") as converted, api.owning("data_chunk") as chunk:
            error = api.schema_from_arrow(self._connection, schema, byref(converted))
            pa.Schema._import_from_c(addressof(schema))  # which releases it
            api.check(error)
            api.check(api.data_chunk_from_arrow(self._connection, array, converted, byref(chunk)))
            api.vector_reference_vector(vector, api.data_chunk_get_vector(chunk, 0))

    def _schema_of(self, vectors: Sequence[int]) -> pa.Schema:
        api, schema, count = self._api, _ArrowSchema(), len(vectors)
        names = (c_char_p * count)(*(b"%d" % column for column in range(count)))
        with contextlib.ExitStack() as stack:
            types = [
                stack.enter_context(api.owning("logical_type", api.vector_get_column_type(vector)))
                for vector in vectors
            ]
            api.check(api.to_arrow_schema(self._options, (c_void_p * count)(*types), names, count, schema))
        return pa.Schema._import_from_c(addressof(schema))


bridge_for = functools.cache(ArrowBridge)
