"""Small modules that only define control constants and guards. Call these in a worker."""

from collections.abc import Mapping

from devlibs.llvm.ir import guards, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import ARCHITECTURES
from devlibs.targets.controls import ABI_VERSION, control_type


def module(triple: str, values: Mapping[str, int], toolchain: Toolchain) -> Module:
    """Each definition yields to any other of its name."""
    defining = Module(triple, toolchain.load("").data_layout(triple))
    space = ARCHITECTURES[triple].spaces.constant
    for name, value in values.items():
        kind = f"local_unnamed_addr addrspace({space}) constant {control_type(name)}"
        defining.insert(Symbol(f"@{name} = linkonce_odr hidden {kind} {value}"))
    return defining


def bitcode(
    triple: str,
    values: Mapping[str, int],
    toolchain: Toolchain,
    flags: Mapping[str, str] = {},
    overriding: Mapping[str, str] = {},
    names_version: bool = True,
) -> bytes:
    """As `module`, with guard flags, some of which may override those of other modules."""
    defining = module(triple, values, toolchain)
    guards.set_flags(defining, flags)
    guards.set_flags(defining, overriding, overrides=True)
    # A kernel of another code object version would read the wrong offsets, so it must not link.
    if names_version and ABI_VERSION in values and ARCHITECTURES[triple].code_object_versions:
        targeting.set_code_object_version(defining, values[ABI_VERSION] // 100)
    return toolchain.load(str(defining)).bitcode()
