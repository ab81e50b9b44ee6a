"""Dividing a module's definitions into sets that can each stand in a module of their own."""

from collections.abc import Callable, Collection, Iterable, Sequence

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol

_TOGETHER = "\0together"


def residents(module: Module) -> list[Symbol]:
    """What a linker takes with any of a module, though no code refers to it."""
    kept = module.kept()
    return [
        symbol
        for symbol in module.definitions()
        if symbol.linkage == "appending"
        or (symbol.name in kept if symbol.is_local else symbol.is_for_the_host)
    ]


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
