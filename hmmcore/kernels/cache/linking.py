"""Compiling a function that only kernels call no further than they need it.

numba would optimise each and turn it into machine code, and then do both again inside every caller.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _LinkedOnly(JITCodeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, env: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class LinkingCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkedOnly(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)
