"""Compiling no further than our kernels need, by small subclasses of numba's own parts.

numba would optimise every function and turn it into machine code, and then do both again inside
each caller. Here that is done once, for a whole kernel.
"""

from types import SimpleNamespace
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher


class _WholeLibrary(JITCodeLibrary):
    def add_ir_module(self, module: Any) -> None:
        """Hashes overflow on purpose, but numba tells LLVM that no signed number does."""
        blocks = (block for function in module.functions for block in function.blocks)
        for instruction in (each for block in blocks for each in block.instructions):
            if instruction.opname in ("add", "sub", "mul"):
                instruction.flags.clear()
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Without numba's first run, which is for the reference counts that kernels lack."""
        passes, builder = self._codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _LinkedLibrary(_WholeLibrary):
    codegen = SimpleNamespace(set_env=lambda name, env: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _WholeCompiler(Compiler):
    library = _WholeLibrary

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class _LinkedCompiler(_WholeCompiler):
    library = _LinkedLibrary


class Linked(CPUDispatcher):
    """A function as kernels call it."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        super().__init__(function, {}, options | {"no_cpython_wrapper": True}, _LinkedCompiler)

    def get_call_template(self, args: Any, kws: Any) -> Any:
        """Integers have 64 bits. numba would compile anew for each width and each constant."""
        return super().get_call_template(tuple(map(_widened, args)), kws)


class Whole(CPUDispatcher):
    """A function as Python calls it. Other kernels get it `Linked`."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._linked: Linked | None = None
        super().__init__(function, {}, options, _WholeCompiler)

    @property
    def _numba_type_(self) -> Any:
        self._linked = self._linked or Linked(self.py_func, self.targetoptions)
        return types.Dispatcher(self._linked)


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) and kind.bitwidth < 64 else kind
