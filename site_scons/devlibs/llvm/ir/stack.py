"""Moving stack variables to the address space where AMDGPU needs them."""

import re

from devlibs.llvm.ir.syntax import NAME, quote

_FLAT_ALLOCA = re.compile(rf"^  %({NAME}) = (alloca .*, align \d+)((?:, !.*)?)$", re.M)


def with_private_allocas(text: str) -> str:
    """llvmlite.ir cannot give an alloca an address space, so do for it what clang does."""

    def moved(found: re.Match[str]) -> str:
        name, alloca, metadata = found.groups()
        private = quote(f"devlibs.private.{name}")
        return (
            f"  %{private} = {alloca}, addrspace(5){metadata}\n"
            f"  %{name} = addrspacecast ptr addrspace(5) %{private} to ptr"
        )

    return _FLAT_ALLOCA.sub(moved, text) if 'target triple = "amdg' in text else text
