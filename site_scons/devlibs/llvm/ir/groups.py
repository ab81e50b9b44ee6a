"""Dividing a module's definitions into sets that can each stand in a module of their own."""

from collections.abc import Callable, Collection, Iterable, Sequence

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol


def is_indivisible(module: Module) -> bool:
    """Constructors and module-level assembly may touch anything in their module."""
    return bool(module.assembly) or any(s.linkage == "appending" for s in module.symbols.values())


def inseparable(
    module: Module, symbols: Sequence[Symbol], bound_to_users: Collection[str]
) -> list[list[Symbol]]:
    """Group aliases with their targets, comdats, and the named symbols with all their users."""
    if is_indivisible(module):
        return [list(symbols)] if symbols else []
    leaders: dict[str, str] = {}

    def leader(name: str) -> str:
        while (parent := leaders.get(name, name)) != name:
            leaders[name] = leaders.get(parent, parent)
            name = parent
        return name

    has_comdats = any(key[0] == "$" for key in module.lines)
    for symbol in symbols:
        bound = [n for n in symbol.uses if n in bound_to_users or symbol.is_alias]
        if has_comdats and (comdat := module.comdat(symbol)):
            bound.append(f"\0{comdat}")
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
