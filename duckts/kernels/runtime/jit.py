"""The decorators that compile kernels.

Numba is imported when a kernel first runs, so declaring the SQL functions stays quick.
"""

from __future__ import annotations

import functools
import time
from collections.abc import Callable
from typing import Any, cast

IMPORTED_AT = time.time()  # no kernel's source was read before this


class Kernel:
    """A function that is compiled on first use, runs without the GIL and is cached on disk."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        functools.update_wrapper(self, function)
        # Numba's inliner looks for these two names.
        self.py_func = function
        self.targetoptions = options
        self._dispatchers: dict[bool, Any] = {}

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(from_python=True)(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """How another kernel sees this one: without the Python wrapper, which is slow to compile."""
        return self._dispatcher(from_python=False)._numba_type_

    def _dispatcher(self, from_python: bool) -> Any:
        if from_python not in self._dispatchers:
            from duckts.kernels.runtime.compiler import dispatcher

            made = dispatcher(self.py_func, no_cpython_wrapper=not from_python, **self.targetoptions)
            self._dispatchers.setdefault(from_python, made)
        return self._dispatchers[from_python]


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    return cast(Function, Kernel(function))


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A kernel that neither allocates nor returns an array, and so counts no references."""
    return cast(Function, Kernel(function, _nrt=False))


def reassociating_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """A lean kernel whose sums may be reordered, so that they vectorise. NaN keeps its meaning."""
    return cast(Function, Kernel(function, _nrt=False, fastmath={"reassoc", "contract"}))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A lean kernel that is always compiled into its callers: for small helpers of hot loops."""
    return cast(Function, Kernel(function, _nrt=False, forceinline=True))
