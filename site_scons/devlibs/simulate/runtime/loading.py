"""Parse a linked module once, and find its kernels."""

from functools import lru_cache

from devlibs.errors import InputError, LLVMError, some, suggestion
from devlibs.llvm.ir.module import Module
from devlibs.llvm.toolchain import Toolchain
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.runtime.back_end import refuse_uncompilable
from devlibs.simulate.translation.functions import TranslatedKernel

_NOT_IR = 'the kernel is not valid IR; link it with emit="bitcode" or emit="ir"'


class LoadedModule:
    """A module, with the translations of the kernels that have run."""

    def __init__(self, module: Module, toolchain: Toolchain) -> None:
        self._toolchain = toolchain
        self._module = module
        self._kernels: dict[str, TranslatedKernel] = {}
        self.kernel_names = [symbol.name for symbol in module.functions() if symbol.is_kernel]

    def kernel(self, name: str | None) -> TranslatedKernel:
        names = self.kernel_names
        if not names:
            raise SimulationError("the module defines no kernel")
        if name is None and len(names) > 1:
            raise SimulationError(f"choose a kernel with kernel=: there are {some(names)}")
        name = names[0] if name is None else name
        if name not in names:
            hint = suggestion(str(name), names) or f"; there are {some(names)}"
            raise SimulationError(f"the module has no kernel {name}{hint}")
        if name not in self._kernels:
            kernel = Kernel(self._module, self._module.symbols[name])
            refuse_uncompilable(kernel, self._toolchain)
            self._kernels[name] = TranslatedKernel(kernel)
        return self._kernels[name]


@lru_cache(32)
def load(linked: bytes, toolchain: Toolchain) -> LoadedModule:
    """Text goes through LLVM too, so that the reader meets only what LLVM prints."""
    try:
        engine = toolchain.load_input(linked)
    except (InputError, LLVMError) as error:
        raise SimulationError(f"{_NOT_IR}: {error}") from None
    return LoadedModule(Module.parse(engine.text()), toolchain)
