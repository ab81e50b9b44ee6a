"""Refusing what is still undefined when the optimiser is done, and saying where to get it."""

import re
from collections.abc import Sequence

from devlibs.errors import LinkError, suggestion
from devlibs.link.kernels import InputModule
from devlibs.link.libraries import SymbolIndex
from devlibs.llvm.ir.module import Module
from devlibs.llvm.math import refusals
from devlibs.llvm.math.table import C_FUNCTIONS, HELPERS
from devlibs.targets import Variant

_ADD_ROCM = "add ROCm's set: build it with `devlibs build --from-rocm`, and name it with --dist"
# What the bundled stand-ins leave to ROCm's own libraries.
_ONLY_IN_ROCM = {
    r"__ockl_(hostcall|call_host|f?printf|devmem|sanitizer)\w*": "a call to the host",
    r"__printf_alloc": "part of printf",
    r"__ockl_(dm|heap)_\w+": "part of the device's malloc",
    r"__ockl_image_\w+": "an image function",
    r"__ockl_(multi_grid|grid|gws)_\w+": "part of grid synchronisation",
    r"__ocml_(\w+_rt[enpz]_\w+|cvtrt[npz]_\w+)": "a function with directed rounding",
}


def refuse_undefined(
    module: Module,
    inputs: Sequence[InputModule],
    libraries: SymbolIndex,
    variant: Variant,
    llvm_major: int,
) -> None:
    """Give it the optimised module: what only dead code uses need not exist."""

    def origin(user: str) -> str:
        return next((f"{k.name}: " for k in inputs if user in k.module.symbols), "")

    allowed = variant.architecture.runtime_symbols
    for user in module.definitions():
        for symbol in (module.symbols[name] for name in user.uses if name not in allowed):
            if not symbol.is_defined and not symbol.may_stay_undefined:
                why = _why_undefined(symbol.name, libraries, variant)
                raise LinkError(f"{origin(user.name)}{user.name} uses {symbol.name}, which {why}")
    for message in refusals.unserved(module, variant.architecture, llvm_major):
        raise LinkError(origin(message.partition(" uses ")[0]) + message)


def _why_undefined(name: str, libraries: SymbolIndex, variant: Variant) -> str:
    for library in libraries.ordered:
        if reason := library.why_left_out(name):
            return f"is left out of {library.name} for {variant}: it {reason}"
    offered = [library for library in libraries.ordered if not library.is_shadowed]
    names = dict.fromkeys(library.name.partition("(")[0] for library in offered)
    undefined = f"is undefined in the kernel and in {', '.join(names)}"
    is_vendors = name.startswith(("__ocml_", "__ockl_", "__nv_"))
    has_rocm = bool(libraries.defining("__ockl_hostcall_preview"))
    for pattern, kind in _ONLY_IN_ROCM.items():
        if re.fullmatch(pattern, name) and not has_rocm:
            return f"is {kind} and {undefined}; {_ADD_ROCM}"
    exports = (n for library in offered for n in library.names if library.signature(n))
    hint = suggestion(name, exports)
    if (name in C_FUNCTIONS or name in HELPERS) and not libraries.defining(name):
        return f"{undefined}; {refusals.advice_for_name(name, variant.architecture)}{hint}"
    if is_vendors and not has_rocm:
        architecture = variant.architecture
        wanted = _ADD_ROCM if architecture.uses_rocm else f"add {architecture.math.library}"
        return f"{undefined}; {wanted}{hint}"
    return undefined + hint
