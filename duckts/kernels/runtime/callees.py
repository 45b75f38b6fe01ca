"""Kernels that other kernels call are kept as LLVM IR, and become machine code only inside their callers.

Numba would also optimise and assemble each one alone, with all that it calls, and never run the result.
"""

from __future__ import annotations

from typing import Any

import llvmlite.binding as llvm
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class CalleeCompiler(Compiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), func.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(func)


class _CalleeLibrary(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True
        whole = self._get_module_for_linking()
        # Numba writes to a function's environment pointer, so that much is assembled.
        pointers = [str(found) for found in whole.global_variables if found.name.startswith("_ZN08NumbaEnv")]
        self._final_module = llvm.parse_assembly("\n".join(pointers))
        super()._finalize_final_module()
