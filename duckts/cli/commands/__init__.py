"""A module per command, listed in cli/main.py.

Its docstring is its help, with the summary first. It has `configure(parser)` and `run(arguments)`,
and fails by raising CommandError. Every command's module is imported on every run, so whatever is
slow to import (duckdb, numpy, pyarrow) is imported inside `run`.
"""
