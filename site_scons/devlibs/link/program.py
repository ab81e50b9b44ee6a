"""Making one program of kernels and library code: one target, one set of options, no exports."""

from collections.abc import Collection

from devlibs.errors import LinkError
from devlibs.llvm.engine import Machine
from devlibs.llvm.ir import denormals, guards, questions, targeting
from devlibs.llvm.ir.local_memory import ALLOCATORS
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import Attributes
from devlibs.targets import AMDGCN
from devlibs.targets.controls import Options


def unify(module: Module, machine: Machine, options: Options, llvm_major: int) -> None:
    flush, version = options.flush_denormals, options.code_object_version
    questions.answer(module, options._replace(flush_denormals=bool(flush)).controls())
    guards.remove(module)
    if machine.triple == AMDGCN and version:
        if (built := targeting.code_object_version(module)) not in (None, version):
            raise LinkError(f"the library is built for code object version {built}, not {version}")
        targeting.set_code_object_version(module, version)

    def retarget(attributes: Attributes) -> None:
        targeting.stamp(attributes, machine.cpu, machine.features.split(","))
        # As clang assumes. The optimiser takes it off whatever has no cross-lane operation.
        attributes["convergent"] = None
        if flush is not None:
            denormals.settle(attributes, flush, llvm_major)

    module.edit_attributes(retarget)


def internalise(module: Module, own: Collection[str]) -> None:
    """Leave visible only what the kernels define and what the host looks up."""
    for symbol in module.definitions():
        if symbol.is_local or symbol.linkage == "appending":
            continue
        is_library = symbol.name not in own and not symbol.is_for_the_host
        if is_library or _exists_to_be_inlined(symbol, module):
            module.add(symbol.with_linkage("internal"))
        elif symbol.is_kernel and symbol.linkage.startswith("linkonce"):  # It would be dropped.
            module.add(symbol.with_linkage("weak_odr", symbol.visibility))


def _exists_to_be_inlined(symbol: Symbol, module: Module) -> bool:
    """clang's second copy of an OpenCL kernel, or a wrapper whose callers give it a size."""
    if not symbol.is_function or symbol.is_kernel:
        return False
    allocates = any(name in module.symbols for name in ALLOCATORS)
    is_wrapper = allocates and "alwaysinline" in module.attributes(symbol)
    return is_wrapper or symbol.name.startswith("__clang_ocl_kern_imp_")
