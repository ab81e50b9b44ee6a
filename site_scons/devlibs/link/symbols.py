"""Refusing the uses of symbols that LLVM's linker would let through."""

from collections.abc import Sequence

from devlibs.errors import LinkError
from devlibs.link.kernels import Kernel
from devlibs.link.libraries import Libraries
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.module import Module
from devlibs.targets import NVPTX

# The CUDA driver defines these when it loads the PTX.
_NVIDIA_SYSTEM_CALLS = ("vprintf", "malloc", "free", "__assertfail")


def refuse_duplicates(kernels: Sequence[Kernel]) -> None:
    printing = [kernel.name for kernel in kernels if kernel.module.has_numbered_formats]
    if len(printing) > 1:
        raise LinkError(
            f"{printing[0]} and {printing[1]} have each numbered their printf formats, which would "
            "be mixed up; link their sources, or bitcode made with -Xclang -disable-llvm-passes"
        )
    owners: dict[str, Kernel] = {}
    for kernel in kernels:
        for symbol in (s for s in kernel.module.definitions() if s.linkage == "external"):
            if (first := owners.setdefault(symbol.name, kernel)) is not kernel:
                raise LinkError(f"{first.name} and {kernel.name} both define {symbol.name}")


def refuse_wrong_signatures(kernels: Sequence[Kernel], libraries: Libraries) -> None:
    """LLVM would link such a call, and then take it for unreachable."""
    own = {s.name: (k.module, s) for k in kernels for s in k.module.definitions() if not s.is_local}
    for kernel in kernels:
        for user, name, used_as in signatures.uses_of_declarations(kernel.module):
            actual = signatures.signature(*own[name]) if name in own else libraries.signature(name)
            if actual and not signatures.agree(used_as, actual):
                raise LinkError(
                    f"{kernel.name}: {user} uses {name} as `{used_as}`, but it is `{actual}`"
                )


def refuse_undefined(module: Module, kernels: Sequence[Kernel], libraries: Libraries) -> None:
    """Give it the optimised module: what only dead code uses need not exist."""
    allowed = _NVIDIA_SYSTEM_CALLS if module.triple == NVPTX else ()
    for user in module.definitions():
        for symbol in (module.symbols[name] for name in user.uses if name not in allowed):
            if not symbol.is_defined and not symbol.may_stay_undefined:
                origin = next((f"{k.name}: " for k in kernels if user.name in k.module.symbols), "")
                raise libraries.refusal(symbol.name, origin + user.name)
