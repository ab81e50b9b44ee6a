"""Moving stack variables to the address space where the back end needs them."""

import re

from devlibs.llvm.ir.syntax import NAME, quote
from devlibs.targets import architecture_of

_FLAT_ALLOCA = re.compile(rf"^  %({NAME}) = (alloca .*, align \d+)((?:, !.*)?)$", re.M)


def with_private_allocas(text: str) -> str:
    """llvmlite.ir cannot give an alloca an address space, so do for it what clang does."""
    triple = re.search(r'^target triple = "(.*)"', text, re.M)
    architecture = architecture_of(triple[1]) if triple else None
    if not architecture or not (space := architecture.stack_space):
        return text

    def moved(found: re.Match[str]) -> str:
        name, alloca, metadata = found.groups()
        private = quote(f"devlibs.private.{name}")
        return (
            f"  %{private} = {alloca}, addrspace({space}){metadata}\n"
            f"  %{name} = addrspacecast ptr addrspace({space}) %{private} to ptr"
        )

    return _FLAT_ALLOCA.sub(moved, text)
