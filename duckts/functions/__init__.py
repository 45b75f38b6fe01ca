"""The SQL functions, one declaration each."""

import functools
import importlib
import pkgutil

from duckts.functions.declaration import Declaration


@functools.cache
def declarations() -> dict[str, Declaration]:
    """Every declaration at the top level of a module in this package, by name."""
    modules = (importlib.import_module(m.name) for m in pkgutil.walk_packages(__path__, f"{__name__}."))
    found = {d.name: d for module in modules for d in vars(module).values() if isinstance(d, Declaration)}
    return dict(sorted(found.items()))
