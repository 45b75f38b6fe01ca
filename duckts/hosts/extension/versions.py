"""The DuckDB releases in which the macros can go into the system catalog.

That takes the unstable part of the C API, whose table of functions moves between releases. To add a
release, compare the functions that system_macros.py calls in its duckdb_extension_v2.h.
"""

# How far each release has moved that table from where 2.0.0 has it.
SLOT_SHIFT = {"v2.0.0": 0, "v2.0.1": 21}

# In any other release they go into an attached in-memory database of this name.
FALLBACK_CATALOG = "duckts_functions"

UDF_PREFIX = "_duckts_"
