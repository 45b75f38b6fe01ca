"""Time-series analysis and forecasting as DuckDB SQL functions."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from duckts.hosts.python import connect, register
    from duckts.plots import plot
    from duckts.sample_data import sample

__all__ = ["connect", "plot", "register", "sample"]

# Imported on first use: the command and the extension load this package, and must start quickly.
_HOMES = {
    "connect": "duckts.hosts.python",
    "plot": "duckts.plots",
    "register": "duckts.hosts.python",
    "sample": "duckts.sample_data",
}


def __getattr__(name: str) -> Any:
    if name == "spark":
        return importlib.import_module("duckts.spark")
    if name not in _HOMES:
        raise AttributeError(f"module 'duckts' has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
