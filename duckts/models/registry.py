"""Which module builds each name of the notation."""

from __future__ import annotations

import functools
import importlib
import threading

from duckts.kernels.runtime import CallError
from duckts.models.contract import Model
from duckts.models.notation import Call, Node, parse

# Each module has `build(call: Call) -> Model`, and is imported when one of its names is first used.
FAMILIES = {
    "auto": ("auto",),
    "demand": ("demand",),
    "benchmarks": ("mean", "naive", "snaive", "drift"),
    "arima": ("arima",),
    "ets": ("ets", "ses", "holt"),
    "holt_winters": ("holt_winters",),
    "theta": ("theta",),
    "local_trend": ("local_trend",),
    "intermittent": ("croston", "sba", "tsb"),
    "tslm": ("tslm",),
    "stl": ("stl",),
    "deseason": ("deseason",),
    "transforms": ("log", "log1p", "boxcox"),
    "average": ("average",),
    "blend": ("blend",),
    "despike": ("despike",),
    "regress": ("regress",),
    "skip_outages": ("skip_outages",),
    "since_launch": ("since_launch",),
    "nonnegative": ("nonnegative",),
}
_MODULE_OF = {name: module for module, names in FAMILIES.items() for name in names}

# Held around every import of a model that is put off until a query needs it. Python locks a module before its
# package, so two threads that enter one package from both ends would otherwise deadlock.
importing_models = threading.RLock()


@functools.lru_cache(maxsize=4096)
def read_model(text: str) -> Model:
    """Raises CallError for text that names no model."""
    return build_model(parse(text))


def build_model(node: Node) -> Model:
    if not isinstance(node, Call) or node.name not in _MODULE_OF:
        found = f"there is no model '{node.name[:40]}'" if isinstance(node, Call) else "expected one model"
        raise CallError(f"{found}; the models are {', '.join(_MODULE_OF)}")
    with importing_models:
        family = importlib.import_module(f"duckts.models.{_MODULE_OF[node.name]}")
    return family.build(node)
