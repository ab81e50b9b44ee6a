"""Making code that synchronises a workgroup a part of the kernel that calls it.

What a workgroup's fence must do depends on the kernel's mode, such as `tgsplit`. A function that
stays a function is generated with its own features, and no stock link tells it the kernel's.
"""

from collections.abc import Collection

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.syntax import Attributes

_SCOPE = ' syncscope("workgroup'


def inline_into_kernels(module: Module, elsewhere: Collection[str] = ()) -> list[str]:
    """Mark each function that synchronises, or calls one that does, and return their names.

    `elsewhere` are such functions of other modules. One that asks not to be inlined is left so.
    """
    found = [*elsewhere, *(f.name for f in module.functions() if _SCOPE in f.text)]
    callers: dict[str, list[str]] = {}
    for symbol in module.definitions() if found else ():
        for name in symbol.uses if symbol.is_function or symbol.is_alias else ():
            callers.setdefault(name, []).append(symbol.name)
    for name in found:  # The list grows as we go.
        found += callers.pop(name, ())
    own = [s for s in map(module.symbols.get, dict.fromkeys(found)) if s and s.is_defined]
    marked = [s for s in own if s.is_function and not s.is_kernel and not s.is_interposable]
    module.edit_attributes(_always_inline, marked)
    return [symbol.name for symbol in own if not symbol.is_local]


def _always_inline(attributes: Attributes) -> None:
    if "optnone" in attributes:  # -O0 adds both.
        del attributes["optnone"], attributes["noinline"]
    if "noinline" not in attributes:
        attributes["alwaysinline"] = None
