"""Changing a packed translation unit to agree with how its symbols were resolved."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from devlibs.build.members import GENERATED_PREFIX, Packed, marker, pack
from devlibs.files import digest
from devlibs.llvm.ir import aliases, groups, guards
from devlibs.llvm.ir.module import STRUCTOR_LISTS, Module
from devlibs.llvm.ir.shipping import name_wave
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import identifier
from devlibs.llvm.math.lowering import Lowering
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import ARCHITECTURES

PRIVATE_PREFIX = f"{GENERATED_PREFIX}private_"


class Adjustment(NamedTuple):
    """Names that the unit does not mention are ignored."""

    dropped: list[str]
    private: dict[str, str]  # each with its new name
    strengthened: list[str]  # weak references that have a definition, which a linker must load
    alignments: dict[str, int]
    math: dict[str, str]  # the signature of each C function to call in place of its intrinsic
    weakened: Sequence[str] = ()  # common variables that must give way to an earlier file
    once: str = ""  # a name under which the constructors run once, however often they are linked


def private_name(library: str, name: str) -> str:
    """`library` names its set too, so that no other library's symbol has the result."""
    return f"{PRIVATE_PREFIX}{digest(repr((library, name)))[:12]}_{identifier(name)}"


def adjusted(whole: bytes, adjustment: Adjustment, wave: int, toolchain: Toolchain) -> Packed:
    module = Module.parse(toolchain.load(whole).text())
    guards.remove(module)
    aliases.detach(module, dropped := set(adjustment.dropped))
    module = groups.without(module, dropped)
    for symbol in filter(None, map(module.external, adjustment.strengthened)):
        if symbol.linkage == "extern_weak":
            module.replace(symbol.with_linkage("external", symbol.visibility))
    for symbol in filter(None, map(module.external, adjustment.alignments)):
        if symbol.linkage == "common":
            module.replace(symbol.with_alignment(adjustment.alignments[symbol.name]))
    for symbol in filter(None, map(module.external, adjustment.weakened)):
        if symbol.linkage == "common":
            module.replace(symbol.with_linkage("weak", symbol.visibility))
    if adjustment.math:
        Lowering(ARCHITECTURES[module.triple], toolchain.major, adjustment.math.get).intrinsics(
            module
        )
        name_wave(module, wave)
    _hide(module, {old: new for old, new in adjustment.private.items() if module.external(old)})
    if adjustment.once:
        _construct_once(module, marker(f"once_{adjustment.once}"))
    return pack(module, wave, toolchain)


def _hide(module: Module, names: Mapping[str, str]) -> None:
    # A kernel's comdat of the same name would displace these.
    comdats = {module.symbols[name].comdat for name in names} - {None}
    for symbol in (s for s in module.definitions() if s.comdat in comdats):
        module.replace(symbol.with_comdat(None))
    module.lines = {key: line for key, line in module.lines.items() if key not in comdats}
    for symbol in [module.symbols[name] for name in names]:
        is_external = symbol.linkage == "external"
        module.replace(symbol.with_linkage("external" if is_external else "linkonce_odr", "hidden"))
        module.release(symbol.name)
    module.rename(names)


def _construct_once(module: Module, key: Symbol) -> None:
    """A linker drops a constructor whose key it has linked before."""
    for listed in filter(None, map(module.symbols.get, STRUCTOR_LISTS)):
        if key.name not in module.symbols:
            module.insert(key)
            module.keep(key.name, "llvm.used")  # Or clang makes it local after each file.
        keyed = listed.text.replace(", ptr null }", f", {module.flat_pointer(key.name)} }}")
        module.replace(Symbol(keyed))
