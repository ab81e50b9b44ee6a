"""Where a link takes definitions from: the chosen sets' archives, and those that the user gave."""

from collections.abc import KeysView, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Protocol

from devlibs.link.kernels import InputModule
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.targets.controls import OPTION_CONTROLS

_OPEN = frozenset(OPTION_CONTROLS.values())  # The link gives these its own values.


class Strength(IntEnum):
    """Of two definitions the stronger wins, and else the first."""

    WEAK = 0  # Inline functions too.
    COMMON = 1
    STRONG = 2

    @classmethod
    def of(cls, symbol: Symbol) -> "Strength":
        return {"external": cls.STRONG, "common": cls.COMMON}.get(symbol.linkage, cls.WEAK)


class LinkLibrary(Protocol):
    name: str
    is_shadowed: bool  # Then it serves other libraries only.
    is_the_users: bool
    # Equal for libraries that a build has resolved together. The first with a name supplies it.
    group: object

    @property
    def names(self) -> KeysView[str]:
        """All that it defines."""

    def member_of(self, name: str) -> str: ...

    def bitcode(self, name: str) -> bytes:
        """The member that defines a name."""

    def module(self, name: str) -> Module:
        """The same as text, which the caller may edit."""

    def strength(self, name: str) -> Strength: ...

    def signature(self, name: str) -> str | None:
        """None for what is private to it."""

    def why_left_out(self, name: str) -> str | None: ...


class UserMember:
    """One member of an archive among the inputs, already fitted to the target."""

    is_shadowed, is_the_users = False, True

    def __init__(self, kernel: InputModule) -> None:
        self.name, self.kernel = kernel.name, kernel
        self.group: object = self
        self._defined = {s.name: s for s in visible_definitions(kernel.module)}

    @property
    def names(self) -> KeysView[str]:
        return self._defined.keys()

    def member_of(self, name: str) -> str:
        return self.name

    def bitcode(self, name: str) -> bytes:
        return self._bitcode

    @cached_property
    def _bitcode(self) -> bytes:
        self.kernel.code.replace(str(self.module("")))
        return self.kernel.code.bitcode()

    def module(self, name: str) -> Module:
        keep_inline_definitions(module := self.kernel.module.copy())
        return module

    def strength(self, name: str) -> Strength:
        return Strength.of(self._defined[name])

    def signature(self, name: str) -> str | None:
        return signatures.signature(self.kernel.module, self._defined[name])

    def why_left_out(self, name: str) -> str | None:
        return None


def visible_definitions(module: Module) -> list[Symbol]:
    unseen = ("appending", "available_externally")
    return [s for s in module.definitions() if not s.is_local and s.linkage not in unseen]


def keep_inline_definitions(module: Module) -> bool:
    """LLVM's linker would drop those that nothing uses yet. Returns whether there are any."""
    inline = [s for s in module.definitions() if s.linkage.startswith("linkonce")]
    for symbol in inline:
        linkage = symbol.linkage.replace("linkonce", "weak")
        module.replace(symbol.with_linkage(linkage, symbol.visibility))
    return bool(inline)


class SymbolIndex:
    """Libraries in link order, and which of them define each name."""

    def __init__(self, ordered: Sequence[LinkLibrary]) -> None:
        self.ordered = ordered
        # One library usually has most of the names, and its own index is not worth copying.
        self._largest = max(range(len(ordered)), key=lambda n: len(ordered[n].names), default=None)
        self._places: dict[str, list[int]] = {}
        for place, library in enumerate(ordered):
            for name in library.names if place != self._largest else ():
                self._places.setdefault(name, []).append(place)
        has_groups = len({library.group for library in ordered}) > 1
        self.contested = {n for n in self._places if has_groups and len(self._holding(n)) > 1}

    def _holding(self, name: str) -> list[LinkLibrary]:
        if name in _OPEN:
            return []
        places = self._places.get(name, [])
        if self._largest is not None and name in self.ordered[self._largest].names:
            places = sorted([*places, self._largest])
        firsts: dict[object, LinkLibrary] = {}
        for place in places:
            firsts.setdefault(self.ordered[place].group, self.ordered[place])
        return list(firsts.values())

    def defining(self, name: str) -> list[LinkLibrary]:
        """The first library of each group that has the name."""
        found = self._holding(name)
        return [library for library in found if not library.is_shadowed] or found
