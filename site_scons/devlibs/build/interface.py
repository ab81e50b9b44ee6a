"""What one library's build shows to the others."""

from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeVar

from devlibs.build.symbols import SymbolTable
from devlibs.targets.controls import OPTION_CONTROLS

_T = TypeVar("_T")


class NeededLibrary(NamedTuple):
    """What another library offers."""

    name: str
    signatures: Mapping[str, str]
    left_out: Mapping[str, str]
    private: Collection[str] = ()
    unread: Mapping[str, int] = {}
    synchronising: Collection[str] = ()

    def only(self, names: set[str]) -> "NeededLibrary":
        def part(whole: Mapping[str, _T]) -> dict[str, _T]:
            return {name: whole[name] for name in sorted(names & whole.keys())}

        private, synchronising = (
            sorted(names.intersection(n)) for n in (self.private, self.synchronising)
        )
        signatures, left_out = part(self.signatures), part(self.left_out)
        return NeededLibrary(
            self.name, signatures, left_out, private, part(self.unread), synchronising
        )


class Interface(NamedTuple):
    """A library as other code sees it."""

    symbols: SymbolTable
    left_out: dict[str, str]
    private: list[str]
    synchronising: list[str]  # the functions that synchronise a workgroup, directly or not

    def exports(self) -> dict[str, str]:
        if "inline" not in self.symbols.strengths.values():
            return self.symbols.signatures
        strength = self.symbols.strengths.get
        return {
            n: spelled for n, spelled in self.symbols.signatures.items() if strength(n) != "inline"
        }

    def offer(self, name: str) -> NeededLibrary:
        symbols, left_out, private, synchronising = self
        return NeededLibrary(
            name, symbols.signatures, left_out, private, symbols.unread, synchronising
        )

    def options(self) -> list[str]:
        """The controls that it leaves open."""
        return [name for name in OPTION_CONTROLS.values() if name in self.symbols.uses]
