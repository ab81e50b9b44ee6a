"""What a linker knows of some code's symbols, and how it chooses among definitions of one name."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from devlibs.llvm.bridges import can_bridge
from devlibs.llvm.function_writer import Prototype
from devlibs.llvm.ir import signatures

# `odr` and `inline` promise that all definitions are equivalent. An `inline` one is no export.
Strength = Literal["common", "weak", "odr", "inline"]


class Common(NamedTuple):
    size: int
    alignment: int


class SymbolTable(NamedTuple):
    """Of a translation unit or of a whole library. Local symbols do not appear."""

    signatures: dict[str, str]  # of each definition
    strengths: dict[str, Strength]  # of each definition that is not strong
    commons: dict[str, Common]
    # For each name that other code may define: each signature that it is used with, and by what.
    uses: dict[str, dict[str, str]]
    weak_references: list[str]
    unread: dict[str, int]  # for each function that ignores its last parameters: how many

    def rank(self, name: str) -> tuple[int, int]:
        """As in lld, strong beats common, the largest common beats the rest, and weak is last."""
        if name in self.commons:
            return 1, self.commons[name].size
        return (0, 0) if name in self.strengths else (2, 0)


class SymbolChoice(NamedTuple):
    """Tables are given by their positions."""

    owners: dict[str, int]  # the table whose definition of each name counts
    duplicates: list[tuple[str, int, int]]  # each name that two tables define strongly
    alignments: dict[str, int]  # for the common variables that another table aligns further


def choose(tables: Sequence[SymbolTable]) -> SymbolChoice:
    """Among equals, the first wins."""
    owners: dict[str, int] = {}
    strictest: dict[str, int] = {}
    duplicates = []
    for number, table in enumerate(tables):
        kept = {}
        for name in sorted(table.signatures.keys() & owners.keys()):
            rival = tables[owners[name]]
            if table.rank(name) <= rival.rank(name):
                kept[name] = owners[name]
            if name not in table.strengths and name not in rival.strengths:
                duplicates.append((name, owners[name], number))
        owners |= dict.fromkeys(table.signatures, number) | kept
        for name, common in table.commons.items():
            strictest[name] = max(strictest.get(name, 0), common.alignment)
    won = {name: tables[owners[name]].commons.get(name) for name in strictest}
    raised = {n: strictest[n] for n, common in won.items() if common and common[1] < strictest[n]}
    return SymbolChoice(owners, duplicates, raised)


def _is_harmless(used_as: str, actual: str, unread: int) -> bool:
    """Whether the definition gets all that it reads, where it expects it."""
    if used_as == actual or signatures.is_variable(used_as) or signatures.is_variable(actual):
        return signatures.agree(used_as, actual)
    used, real = Prototype.parse(used_as), Prototype.parse(actual)
    count = min(len(used.parameters), len(real.parameters))
    is_plain = not re.search(r"\.\.\.|by(val|ref)|inreg", used_as + actual)
    if not is_plain or count < len(real.parameters) - unread:
        return False
    passed, taken = (
        str(each._replace(parameters=each.parameters[:count])) for each in (used, real)
    )
    return passed == taken or can_bridge(passed, taken)


def clashes(
    table: SymbolTable, actual: Mapping[str, str], unread: Mapping[str, int]
) -> Iterator[tuple[str, str]]:
    """Yield the name and a description of each use that disagrees with the definition.

    LLVM would link such a call, and the function would read the wrong registers.
    """
    for name in filter(actual.__contains__, table.uses):
        for used_as, user in table.uses[name].items():
            if not _is_harmless(used_as, actual[name], unread.get(name, 0)):
                yield name, f"{user} uses {name} as `{used_as}`, but it is `{actual[name]}`"
