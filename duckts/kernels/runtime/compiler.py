"""Numba's dispatcher, set up for kernels."""

from __future__ import annotations

import gc
from collections.abc import Callable
from typing import Any

import numba  # noqa: F401  # first, or two threads can each be handed half of a submodule
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.core.types.misc import unliteral

from duckts.kernels.runtime.cache import KernelCache
from duckts.kernels.runtime.callees import CalleeCompiler

_OPTIONS = {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class KernelDispatcher(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        # Numba would compile a callee again for each constant that is passed to it.
        return super().get_call_template(tuple(unliteral(arg) for arg in args), kws)

    def compile(self, sig: Any) -> Any:
        # Compiling makes so many objects that collecting them on the way takes an eighth of its time.
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(sig)
        finally:
            if was_collecting:
                gc.enable()


def dispatcher(function: Callable[..., Any], **options: Any) -> KernelDispatcher:
    # Stated, because a callee otherwise inherits these from whichever caller compiles it first.
    options = _OPTIONS | {"_nrt": True, "fastmath": False, "forceinline": False} | options
    pipeline = CalleeCompiler if options["no_cpython_wrapper"] else Compiler
    made = KernelDispatcher(function, targetoptions=dict(options), pipeline_class=pipeline)
    made._cache = KernelCache(function, options)
    return made
