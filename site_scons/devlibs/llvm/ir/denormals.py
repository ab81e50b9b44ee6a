"""A function's denormal mode, in both of LLVM's spellings."""

import re

from devlibs.llvm.ir.syntax import Attributes, not_understood
from devlibs.targets.llvm_versions import llvm_version

_ALL_TYPES, _F32 = "denormal-fp-math", "denormal-fp-math-f32"
_FPENV = "denormal_fpenv("  # One attribute replaces those two from LLVM 23 on.


def _modes(attributes: Attributes) -> tuple[str | None, str | None]:
    """The mode of all types, and that of f32 where it differs."""
    if spelled := next((key for key in attributes if key.startswith(_FPENV)), None):
        modes = re.fullmatch(
            r"(?!float)([\w|]+)?(?:, )?(?:float: ([\w|]+))?|float: ([\w|]+)",
            spelled[len(_FPENV) : -1],
        )
        if not modes:
            raise not_understood(spelled)
        return modes[1], modes[2] or modes[3]
    return attributes.get(_ALL_TYPES), attributes.get(_F32)


def flushes(attributes: Attributes) -> bool | None:
    """Whether f32 denormals are flushed, or None where the function does not say."""
    all_types, f32 = _modes(attributes)
    mode = f32 or all_types or "dynamic"
    return None if mode.startswith("dynamic") else not mode.startswith("ieee")


def flushed_types(attributes: Attributes) -> frozenset[str]:
    """The types whose denormal results a function says are flushed."""
    all_types, f32 = _modes(attributes)
    modes = {"half": all_types, "float": f32 or all_types, "double": all_types}
    return frozenset(
        name for name, mode in modes.items() if mode and not mode.startswith(("ieee", "dynamic"))
    )


def settle(attributes: Attributes, flush: bool, llvm_major: int) -> None:
    """Give a mode to a function that leaves it open. The other types keep their denormals."""
    if flushes(attributes) is None:
        for key in [key for key in attributes if key.startswith((_ALL_TYPES, _FPENV))]:
            del attributes[key]
        if flush and llvm_version(llvm_major).has_denormal_fpenv:
            attributes[f"{_FPENV}float: preservesign)"] = None
        elif flush:
            attributes[_F32] = "preserve-sign,preserve-sign"
