"""The one loop over series.

A `Ragged` argument reaches the kernel as that series' slice, an `Each` as that series' entry,
and anything else whole.
"""

from __future__ import annotations

import functools
import threading
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from duckts.kernels.runtime.arrays import Each, Floats, Ragged
from duckts.kernels.runtime.jit import Kernel

# By kind of argument: the loop's parameters for it, and what the kernel is given.
_PASSING = {
    "r": ("flat{0}, offsets{0}", "flat{0}[offsets{0}[i]:offsets{0}[i + 1]]"),
    "e": ("rows{0}", "rows{0}[i]"),
    "w": ("whole{0}", "whole{0}"),
}


class _Spent(threading.local):
    seconds = 0.0


in_kernels = _Spent()  # each thread's CPU time in kernels, which the engine sizes its chunks by


def for_each_series(kernel: Callable[..., Any], *arguments: Any) -> None:
    """Run a kernel that writes its results into some of its arguments."""
    _run(kernel, arguments, gather=False)


def map_series(kernel: Callable[..., Any], *arguments: Any) -> Floats:
    """Run a kernel that returns a number, and gather those."""
    return _run(kernel, arguments, gather=True)


def _run(kernel: Callable[..., Any], arguments: tuple[Any, ...], gather: bool) -> Floats:
    kinds, sizes, unpacked = "", set(), []
    for argument in arguments:
        if isinstance(argument, Ragged):
            kinds += "r"
            sizes.add(len(argument))
            unpacked += [argument.flat, argument.offsets]
        elif isinstance(argument, Each):
            kinds += "e"
            sizes.add(len(argument.rows))
            unpacked.append(argument.rows)
        else:
            kinds += "w"
            unpacked.append(argument)
    (size,) = sizes  # kernels check no bounds, so the arguments must agree
    results, began = np.empty(size), time.thread_time()
    _loop(kernel, kinds, gather)(results, *unpacked)
    in_kernels.seconds += time.thread_time() - began
    return results


@functools.cache
def _loop(kernel: Callable[..., Any], kinds: str, gather: bool) -> Kernel:
    """Written out as source, because Numba cannot slice each member of a mixed tuple in a loop."""
    parameters, passed = (
        ", ".join(_PASSING[kind][side].format(place) for place, kind in enumerate(kinds)) for side in (0, 1)
    )
    name = f"{kernel.__name__}_{'map' if gather else 'each'}_{kinds}"
    scope: dict[str, Any] = {"__name__": kernel.__module__, "kernel": kernel}
    exec(
        f"def {name}(results, {parameters}):\n"
        f"    for i in range(results.size):\n"
        f"        {'results[i] = ' if gather else ''}kernel({passed})",
        scope,
    )
    return Kernel(scope[name], _nrt=False)
