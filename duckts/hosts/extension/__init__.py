"""The loadable DuckDB extension.

`install` writes files that are loader.c, compiled, plus the address of this Python. On LOAD the loader
starts that Python and calls `entry.load`, which registers the UDFs through the stable C API and then
has `system_macros` register the macros.
"""
