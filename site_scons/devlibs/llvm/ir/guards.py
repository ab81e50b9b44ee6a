"""What makes a stock linker refuse code that was built for another variant.

LLVM will not merge two values of a module flag, which serves wherever both sides carry one. A
kernel that was compiled without our flags carries none, so archives also hold assembly that is
valid only for a link with their own wave size and a processor that their code suits.

An archive's guards are members of their own. The others declare a symbol from each and never use
it: lld loads a member for that, while LLVM's own linker does not notice.
"""

import re
from collections.abc import Iterable, Mapping

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import string
from devlibs.targets.architectures import AddressSpaces

_FLAG_PREFIX = "devlibs "
_SYMBOL_PREFIX = "__devlibs_guard_"
# The type of a variable that exists only so that a linker can be asked for it.
MARKER = f"hidden addrspace({AddressSpaces().global_}) constant i8"
_SECTION = ".devlibs.guard"
MEMBER_PREFIX = "devlibs."
WAVE_FLAG = f"{_FLAG_PREFIX}wave size"


def variant_flag(set_name: str) -> str:
    return f"{_FLAG_PREFIX}variant of {set_name}"


def build_flag(set_name: str, library: str) -> str:
    """Its value is equal in just those variants that have the same code for the library."""
    return f"{_FLAG_PREFIX}build of {set_name}/{library}"


def option_flag(option: str) -> str:
    return f"{_FLAG_PREFIX}option {option}"


def for_wave(wave: int) -> dict[str, str]:
    return {WAVE_FLAG: f"wave{wave}"}


def set_flags(module: Module, flags: Mapping[str, str], overrides: bool = False) -> None:
    for name, value in flags.items():
        module.set_flag(name, f"!{string(value)}", overrides)


def symbol(tag: str) -> str:
    return _SYMBOL_PREFIX + tag


def for_code(name: str) -> str:
    """The symbol that a member with functions requires, beside the one that all members do."""
    return f"{name}_code"


def require(module: Module, names: Iterable[str]) -> None:
    for name in names:
        module.insert(Symbol(f"@{name} = external {MARKER}"))


def provide(module: Module, names: Iterable[str]) -> None:
    for name in names:
        module.insert(Symbol(f"@{name} = linkonce_odr {MARKER} 0"))


def add_target_assembly(module: Module, wave: int, library: str, misfits: Iterable[int]) -> None:
    """Stop a link for the other wave size, or for a processor with one of these ISA versions.

    The assembler prints the line that it refuses, comment and all. No output holds any of it.
    """
    version = ".amdgcn.gfx_generation_"
    said = f"devlibs: {library} is for wave{wave}, and this link is for wave{96 - wave}"
    said += "; choose the other variant, or tell the link the kernels' wave size too"
    lines = [
        f".ifdef {version}number",  # It is not while a linker only reads the member's symbols.
        f'.pushsection {_SECTION},"e"',
        f"v_cmp_eq_u32_e32 {'vcc' if wave == 64 else 'vcc_lo'}, v0, v0 ; {said}",
        ".popsection",
    ]
    if listed := ",".join(map(str, misfits)):
        lines += [
            f".irp misfit,{listed}",
            f".if {version}number * 1000 + {version}minor * 100 + {version}stepping == \\misfit",
            f'.error "devlibs: {library} is built for another processor than this link is for"',
            ".endif",
            ".endr",
        ]
    module.assembly += [f"module asm {string(line)}" for line in (*lines, ".endif")]


def misfits(module: Module) -> set[int]:
    """The ISA versions that a guard member refuses."""
    listed = re.search(r"\.irp misfit,([\d,]+)", "".join(module.assembly))
    return set(map(int, listed[1].split(","))) if listed else set()


def remove(module: Module) -> bool:
    """Take out every guard, of any format. Return whether there were any."""
    flags = [name for name in module.flags() if name.startswith(_FLAG_PREFIX)]
    for name in flags:
        module.set_flag(name, None)
    names = [name for name in module.symbols if name.startswith(_SYMBOL_PREFIX)]
    if any(module.symbols[name].is_defined for name in names):
        module.assembly.clear()  # It is a guard member, which holds nothing else.
    for name in names:
        del module.symbols[name]
    return bool(flags or names)
