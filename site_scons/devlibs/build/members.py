"""Cutting a unit into the small members of an archive."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from devlibs.files import digest
from devlibs.llvm.archive import NewMember
from devlibs.llvm.ir import groups
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain

# In characters of IR. Every member costs 2 kB and a call into LLVM, so tiny functions share one,
# and a file of thousands gets larger members.
_MEMBER_BUDGET = 4000
_BUDGET_PER_SYMBOL = 8


class Packed(NamedTuple):
    """A unit's bitcode, under the placeholder stamp."""

    whole: bytes
    names: list[str]  # of the definitions that other files can see
    members: list[NewMember]


def reached_locals(module: Module, roots: Iterable[Symbol]) -> list[Symbol]:
    """The roots, and the local symbols that they use, directly or through other locals."""
    reached = list(roots)
    seen = {symbol.name for symbol in reached}
    for symbol in reached:  # The list grows as we go.
        for name in symbol.uses:
            if name not in seen and module.symbols[name].is_local:
                seen.add(name)
                reached.append(module.symbols[name])
    return reached


def pack(module: Module, toolchain: Toolchain) -> Packed:
    code = toolchain.load(str(module))
    code.verify()
    whole, definitions = code.bitcode(), module.definitions()
    if not (names := [symbol.name for symbol in visible(definitions)]):
        return Packed(whole, [], [])
    uses = Counter(name for symbol in definitions for name in symbol.uses)
    used_once = {s.name for s in definitions if s.is_local and uses[s.name] == 1}
    budget = max(_MEMBER_BUDGET, _BUDGET_PER_SYMBOL * len(definitions))
    inseparable = groups.inseparable(module, definitions, used_once)
    if any(s.linkage == "appending" for s in definitions):
        inseparable = [definitions]
    parts = groups.packed(inseparable, budget, lambda symbol: len(symbol.text))
    if len(parts) == 1 and not _has_state(module):
        return Packed(whole, names, [NewMember(names[0], whole, names)])
    renamed = _share_locals(module, parts, digest(whole)[:10])
    members = []
    for part in parts:
        member = module.extract([renamed.get(symbol.name, symbol.name) for symbol in part])
        if _has_state(member):
            # Taken a function at a time, it would be linked twice and its state duplicated.
            for symbol in (s for s in member.definitions() if s.linkage == "linkonce_odr"):
                member.add(symbol.with_linkage("weak_odr", symbol.visibility))
        if index := [symbol.name for symbol in visible(member.definitions())]:
            members.append(NewMember(index[0], toolchain.load(str(member)).bitcode(), index))
    return Packed(whole, names, members)


def visible(definitions: Iterable[Symbol]) -> list[Symbol]:
    return [s for s in definitions if not s.is_local and s.linkage != "appending"]


def _has_state(module: Module) -> bool:
    symbols = module.symbols.values()
    return bool(module.assembly) or any(
        s.linkage == "appending" or (s.is_local and s.is_mutable) for s in symbols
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
    # PTX allows no punctuation in a name that is not local.
    plain = (re.sub(r"\W", "_", name, flags=re.ASCII) for name in shared)
    names = (f"__local_{salt}_{number}_{name}" for number, name in enumerate(plain))
    renamed = dict(zip(shared, names, strict=True))
    if renamed:
        module.rename(renamed)
    for name in renamed.values():
        module.add(module.symbols[name].with_linkage("linkonce_odr", "hidden"))
    return renamed
