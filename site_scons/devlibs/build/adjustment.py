"""Changing a packed translation unit to agree with how its symbols were resolved."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from devlibs.build.members import GENERATED_PREFIX, PackedModule, marker, pack
from devlibs.files import digest
from devlibs.llvm.bridges import bridge
from devlibs.llvm.function_writer import Prototype
from devlibs.llvm.ir import aliases, groups, guards, workgroup_scope
from devlibs.llvm.ir.module import STRUCTOR_LISTS, Module
from devlibs.llvm.ir.shipping import name_wave
from devlibs.llvm.ir.symbol import Call, Symbol
from devlibs.llvm.ir.syntax import bracketed, identifier, quote
from devlibs.llvm.math.lowering import Lowering
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import ARCHITECTURES

PRIVATE_PREFIX = f"{GENERATED_PREFIX}private_"


class Adjustment(NamedTuple):
    """Names that the unit does not mention are ignored."""

    dropped: Sequence[str] = ()
    private: Mapping[str, str] = {}  # each with its new name
    strengthened: Sequence[str] = ()  # weak references that have a definition, which must load
    alignments: Mapping[str, int] = {}
    math: Mapping[str, str] = {}  # the signature of each C function to call for its intrinsic
    bridged: Mapping[str, str] = {}  # the signature of each function that is called with another
    synchronising: Sequence[str] = ()  # functions elsewhere that synchronise a workgroup
    weakened: Sequence[str] = ()  # common variables that must give way to an earlier file
    once: str = ""  # a name under which the constructors run once, however often they are linked


def private_name(library: str, name: str) -> str:
    """`library` names its set too, so that no other library's symbol has the result."""
    return f"{PRIVATE_PREFIX}{digest(repr((library, name)))[:12]}_{identifier(name)}"


def adjusted(whole: bytes, adjustment: Adjustment, wave: int, toolchain: Toolchain) -> PackedModule:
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
    if adjustment.bridged:
        _match_arguments(module, adjustment.bridged)
        bridge(module, adjustment.bridged.get, "")
    if adjustment.synchronising:
        workgroup_scope.inline_into_kernels(module, adjustment.synchronising)
    if adjustment.math or adjustment.bridged:  # They add functions.
        name_wave(module, wave)
    _hide(module, {old: new for old, new in adjustment.private.items() if module.external(old)})
    if adjustment.once:
        _construct_once(module, marker(f"once_{adjustment.once}"))
    return pack(module, wave, toolchain)


def _match_arguments(module: Module, signatures: Mapping[str, str]) -> None:
    """Drop surplus arguments and add those that the callee never reads, so that it can inline."""

    def matched(call: Call) -> str | None:
        if call.callee not in signatures:
            return None
        wanted = Prototype.parse(signatures[call.callee]).parameters
        if len(wanted) == len(given := call.arguments) or "..." in wanted:
            return None
        arguments = [
            *given[: len(wanted)],
            *(f"{kind} zeroinitializer" for kind in wanted[len(given) :]),
        ]
        opening, rest = call.result and f"{call.result} = ", call.rest[bracketed(call.rest, 0)[1] :]
        return f"{opening}call {call.returned}@{quote(call.callee)}({', '.join(arguments)}){rest}"

    for function in (f for f in module.functions() if not signatures.keys().isdisjoint(f.uses)):
        module.replace(function.with_calls(matched))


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
