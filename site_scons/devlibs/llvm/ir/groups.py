"""Dividing a module's definitions into sets that can each stand in a module of their own."""

from collections.abc import Callable, Collection, Iterable, Sequence

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol

_TOGETHER = "\0together"


def roots(module: Module) -> list[Symbol]:
    """The lists of constructors and the like, and the local symbols that are marked `used`."""
    kept = module.kept()
    symbols = module.definitions()
    return [s for s in symbols if s.linkage == "appending" or (s.is_local and s.name in kept)]


def residents(module: Module) -> list[Symbol]:
    """What a linker takes with any of a module, though no code refers to it."""
    shown = (s for s in module.definitions() if not s.is_local and s.is_for_the_host)
    return [*roots(module), *shown]


def reached(module: Module, start: Iterable[Symbol]) -> list[Symbol]:
    """These symbols, the local ones that they use in turn, and the targets of aliases."""
    found = list(start)
    seen = {symbol.name for symbol in found}
    for symbol in found:  # The list grows as we go.
        for name in symbol.uses:
            if name not in seen and (module.symbols[name].is_local or symbol.is_alias):
                seen.add(name)
                found.append(module.symbols[name])
    return found


def without(module: Module, dropped: Collection[str]) -> Module:
    """Leave out some definitions, and the local symbols that nothing then uses."""
    definitions = module.definitions()
    shown = [s for s in definitions if not s.is_local and s.name not in dropped]
    kept = {symbol.name for symbol in reached(module, [*shown, *roots(module)])}
    if len(kept) == len(definitions) or (module.assembly and not dropped):
        return module
    return module.extract([name for name in module.symbols if name in kept])


def without_unused(module: Module) -> Module:
    """Leave out the local symbols and inline functions that nothing uses."""
    inline = {s.name for s in module.functions() if s.linkage == "linkonce_odr"}
    inline -= module.kept() | {symbol.name for symbol in residents(module)} if inline else set()
    pending = [s for s in module.definitions() if not s.is_local and s.name not in inline]
    pending += roots(module)
    while inline and pending:
        used = inline.intersection(n for symbol in reached(module, pending) for n in symbol.uses)
        inline, pending = inline - used, [module.symbols[name] for name in used]
    return without(module, inline)


def inseparable(
    module: Module,
    symbols: Sequence[Symbol],
    bound_to_users: Collection[str],
    together: Collection[str] = (),
) -> list[list[Symbol]]:
    """Group what LLVM needs in one module, `together`, and the bound symbols with their users."""
    if module.assembly:  # It may touch anything in its module.
        return [list(symbols)] if symbols else []
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while (parent := leaders.get(name, name)) != name:
            leaders[name] = leaders.get(parent, parent)
            name = parent
        return name

    for symbol in symbols:
        # A linker drops a constructor whose key is defined elsewhere.
        needs_definitions = symbol.is_alias or symbol.linkage == "appending"
        needs_definitions = needs_definitions or "blockaddress(" in symbol.text
        bound = [name for name in symbol.uses if needs_definitions or name in bound_to_users]
        bound += [f"\0{symbol.comdat}"] if symbol.comdat else []
        bound += [_TOGETHER] if symbol.name in together else []
        for name in bound:
            leaders[leader(name)] = leader(symbol.name)
    groups: dict[str, list[Symbol]] = {}
    for symbol in symbols:
        groups.setdefault(leader(symbol.name), []).append(symbol)
    return list(groups.values())


def packed(
    groups: Iterable[list[Symbol]], budget: int, weigh: Callable[[Symbol], int]
) -> list[list[Symbol]]:
    """Join neighbouring groups for as long as they fit the budget together."""
    packs: list[list[Symbol]] = []
    room = 0
    for group in groups:
        weight = sum(map(weigh, group))
        if weight > room or not packs:
            packs.append([])
            room = budget
        packs[-1] += group
        room -= weight
    return packs
