"""Cutting a module into the members of an archive.

A linker loads only the members that a kernel refers to. They are cut so that what it loads means
the same as the whole module, whatever else the kernel calls.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from devlibs.files import digest
from devlibs.llvm.archive import NewMember
from devlibs.llvm.bitstream import without_symbol_table
from devlibs.llvm.ir import groups, guards, targeting
from devlibs.llvm.ir.module import STRUCTOR_LISTS, Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import identifier
from devlibs.llvm.toolchain import Toolchain

GENERATED_PREFIX = "__devlibs_"
# In characters of IR. Every member costs 2 kB and a call into LLVM, so small functions share one,
# and a file of thousands gets larger members.
_MEMBER_BUDGET = 16000
_BUDGET_PER_SYMBOL = 64


class PackedModule(NamedTuple):
    """A module's bitcode, whole and as archive members."""

    key: str  # the digest of `whole`
    whole: bytes
    names: list[str]  # of the definitions that other files can see
    members: list[NewMember]
    guard: str  # the symbol through which the members load their archive's guard
    has_constructors: bool  # or destructors


def visible(definitions: Iterable[Symbol]) -> list[Symbol]:
    return [s for s in definitions if not s.is_local and s.linkage != "appending"]


def marker(name: str) -> Symbol:
    """A variable that exists only so that a linker can be asked for it."""
    return Symbol(f"@{GENERATED_PREFIX}{name} = weak_odr {guards.MARKER} 0")


def pack(module: Module, wave: int, toolchain: Toolchain) -> PackedModule:
    """The module is used up."""
    names = [symbol.name for symbol in visible(module.definitions())]
    guard = guards.symbol(digest(repr(names))[:12])

    def guarded(part: Module) -> str:
        guards.set_flags(part, guards.for_wave(wave))
        # Any instruction may differ, as masks, carries and the stack's layout depend on the size.
        has_code = part.functions() and targeting.names_waves(part)
        guards.require(part, [guard, guards.for_code(guard)] if has_code else [guard])
        return str(part)

    code = toolchain.load(guarded(module.copy()))
    code.verify()
    key = digest(whole := without_symbol_table(code.bitcode()))[:24]
    members = []
    if len(parts := _parts(module) if names else []) == 1 and not _loads_whole(module):
        members, parts = [NewMember(names[0], whole, names)], []
    for member in _standing_alone(module, parts, key[:12]):
        if index := [symbol.name for symbol in visible(member.definitions())]:
            bitcode = without_symbol_table(toolchain.load(guarded(member)).bitcode())
            members.append(NewMember(index[0], bitcode, index))
    has_constructors = any(map(module.structors, STRUCTOR_LISTS))
    return PackedModule(key, whole, names, members, guard, has_constructors)


def _parts(module: Module) -> list[list[Symbol]]:
    """A weak definition stands apart from its users, so that a linker looks for a strong one."""
    definitions = module.definitions()
    uses = Counter(name for symbol in definitions for name in symbol.uses)
    used_once = {s.name for s in definitions if s.is_local and uses[s.name] == 1}
    residents = {symbol.name for symbol in groups.residents(module)}
    apart: list[list[Symbol]] = []
    rest: list[list[Symbol]] = []
    for group in groups.inseparable(module, definitions, used_once, residents):
        (apart if any(symbol.is_interposable for symbol in group) else rest).append(group)
    budget = max(_MEMBER_BUDGET, _BUDGET_PER_SYMBOL * len(definitions))
    return groups.packed(rest, budget, lambda symbol: len(symbol.text)) + apart


def _standing_alone(module: Module, parts: list[list[Symbol]], salt: str) -> Iterable[Module]:
    """Every member refers to the one with the constructors, kernels and the host's variables."""
    anchor = marker(f"anchor_{salt}")
    residents = groups.residents(module)[:1] if len(parts) > 1 else []
    for part in (part for part in parts if residents and residents[0] in part):
        module.insert(anchor)
        part.append(anchor)
    renamed = _share_locals(module, parts, salt)
    for part in parts:
        member = module.extract([renamed.get(symbol.name, symbol.name) for symbol in part])
        if residents and anchor not in part:
            member.insert(anchor.declaration())
            member.keep(anchor.name)
        if _loads_whole(member):
            for symbol in (s for s in member.definitions() if s.linkage == "linkonce_odr"):
                member.replace(symbol.with_linkage("weak_odr", symbol.visibility))
        yield member


def _loads_whole(module: Module) -> bool:
    """Whether harm would come of linking the module again for a function that was not taken."""
    return bool(module.assembly) or any(
        symbol.linkage in ("appending", "external") or (symbol.is_local and symbol.is_mutable)
        for symbol in module.definitions()
    )


def _share_locals(module: Module, parts: list[list[Symbol]], salt: str) -> dict[str, str]:
    """Give each local that another member uses a name of its own, so that it stays one object."""
    home = {s.name: number for number, part in enumerate(parts) for s in part if s.is_local}
    shared = dict.fromkeys(
        name
        for number, part in enumerate(parts)
        for symbol in part
        for name in symbol.uses
        if home.get(name, number) != number
    )
    renamed = {
        name: f"{GENERATED_PREFIX}local_{salt}_{number}_{identifier(name)}"
        for number, name in enumerate(shared)
    }
    module.rename(renamed)
    for name in renamed.values():
        module.replace(module.symbols[name].with_linkage("linkonce_odr", "hidden"))
    return renamed
