"""Small modules that only define control constants. Call these in a worker."""

from collections.abc import Mapping

from devlibs.llvm.ir import shipping
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets.controls import ABI_VERSION, control_type


def module(triple: str, values: Mapping[str, int], toolchain: Toolchain) -> Module:
    """Each definition yields to any other of its name."""
    defining = Module(triple, toolchain.load("").data_layout(triple))
    for name, value in values.items():
        kind = f"local_unnamed_addr addrspace(4) constant {control_type(name)}"
        defining.add(Symbol(f"@{name} = linkonce_odr hidden {kind} {value}"))
    return defining


def bitcode(triple: str, values: Mapping[str, int], toolchain: Toolchain) -> bytes:
    """As `module`, guarded under the placeholder stamp."""
    defining = module(triple, values, toolchain)
    # A kernel of another code object version would read the wrong offsets, so it must not link.
    shipping.guard(defining, values.get(ABI_VERSION, 0) // 100)
    return toolchain.load(str(defining)).bitcode()
