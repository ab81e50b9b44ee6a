"""Choosing each symbol's definition, and loading just the archive members that are needed.

The choice is the one that lld makes when it is given every object, so it never depends on which
members a kernel happens to reach. LLVM's own linker cannot be left to make it: to that, a weak
definition beats a library's export.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from devlibs.errors import LinkError
from devlibs.link.kernels import InputModule
from devlibs.link.libraries import LinkLibrary, Strength, SymbolIndex, visible_definitions
from devlibs.llvm.engine import Engine, LinkInput
from devlibs.llvm.ir import signatures
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import replace_names
from devlibs.llvm.toolchain import Toolchain


class OwnDefinition(NamedTuple):
    kernel: InputModule
    symbol: Symbol


class Resolver:
    def __init__(
        self, inputs: Sequence[InputModule], libraries: SymbolIndex, toolchain: Toolchain
    ) -> None:
        self.libraries, self._toolchain = libraries, toolchain
        self.loaded: dict[str, LinkLibrary] = {}  # by the member's label
        self.own: dict[str, OwnDefinition] = {}  # The inputs' definitions that win.
        for kernel in inputs:
            for symbol in visible_definitions(kernel.module):
                first = self.own.setdefault(symbol.name, OwnDefinition(kernel, symbol))
                if first.kernel is not kernel and Strength.of(first.symbol) is Strength.STRONG:
                    if Strength.of(symbol) is Strength.STRONG:
                        raise _defined_twice(symbol.name, first.kernel.name, kernel.name)
                elif Strength.of(symbol) > Strength.of(first.symbol):
                    self.own[symbol.name] = OwnDefinition(kernel, symbol)
        # The names that a library defines and another library or an input does too.
        self.contested = libraries.contested | {n for n in self.own if libraries.defining(n)}
        for name in [name for name in self.own if name in self.contested]:
            strongest = max(library.strength(name) for library in libraries.defining(name))
            if strongest > Strength.of(self.own[name].symbol):
                del self.own[name]
        self._contested_in: dict[LinkLibrary, dict[str, list[str]]] = {}

    def library_of(self, name: str) -> LinkLibrary | None:
        """The library whose definition wins, unless an input's does or there is none."""
        defining = [] if name in self.own else self.libraries.defining(name)
        if len(defining) > 1:
            return max(defining, key=lambda library: library.strength(name))
        return defining[0] if defining else None

    def signature(self, name: str) -> str | None:
        if own := self.own.get(name):
            return signatures.signature(own.kernel.module, own.symbol)
        library = self.library_of(name)
        return library.signature(name) if library and not library.is_shadowed else None

    def give_way(self, kernel: InputModule) -> bool:
        """Make declarations of an input's definitions that lose to a library's."""
        losers = []
        for symbol in kernel.module.definitions():
            if symbol.linkage == "available_externally":
                if symbol.name in self.own or self.library_of(symbol.name):
                    losers.append(symbol.name)
            elif symbol.name in self.contested and symbol.name not in self.own:
                losers += [] if symbol.is_local else [symbol.name]
        _undefine(kernel.module, losers)
        return bool(losers)

    def link_into(self, code: Engine, for_kernels: bool = False) -> list[str]:
        """Load what the code needs, and what that needs. Return the names left undefined."""
        undefined, tried = code.undefined(), set[str]()
        while True:
            wanted = [name for name in undefined if name not in tried]
            tried.update(wanted)
            if not (parts := self._parts(wanted, for_kernels)):
                return undefined
            code.link(parts)
            undefined, for_kernels = code.undefined(), False

    def _parts(self, names: Iterable[str], for_kernels: bool) -> list[LinkInput]:
        # By member: one name that finds it, and those that are wanted from it.
        wanted: dict[tuple[LinkLibrary, str], tuple[str, list[str]]] = {}
        for spelled in names:
            library = self.library_of(name := spelled.removeprefix("\1"))
            if library and not (for_kernels and library.is_shadowed):
                # LLVM's linker takes the largest of several common definitions.
                is_common = name in self.contested and library.strength(name) is Strength.COMMON
                for each in self.libraries.defining(name) if is_common else [library]:
                    if each is library or each.strength(name) is Strength.COMMON:
                        key = each, each.member_of(name)
                        wanted.setdefault(key, (name, []))[1].append(spelled)
        self.loaded |= {label: library for library, label in wanted}
        return [
            LinkInput(self._member(key[0], name), names) for key, (name, names) in wanted.items()
        ]

    def _member(self, library: LinkLibrary, name: str) -> bytes:
        """The member that defines a name, less its definitions that lose."""
        if library not in self._contested_in:
            by_member = self._contested_in[library] = {}
            for each in sorted(library.names & self.contested):
                by_member.setdefault(library.member_of(each), []).append(each)
        contested = self._contested_in[library].get(library.member_of(name), ())
        losers = [each for each in contested if self._loses(library, each)]
        if not losers:
            return library.bitcode(name)
        _undefine(module := library.module(name), losers)
        return self._toolchain.load(str(module)).bitcode()

    def _loses(self, library: LinkLibrary, name: str) -> bool:
        winner, strength = self.library_of(name), library.strength(name)
        if winner and winner.group == library.group:
            return False
        theirs = winner.strength(name) if winner else Strength.of(self.own[name].symbol)
        if library.is_the_users and strength is Strength.STRONG:
            raise _defined_twice(name, (winner or self.own[name].kernel).name, library.name)
        return not strength is theirs is Strength.COMMON


def _defined_twice(name: str, first: str, second: str) -> LinkError:
    return LinkError(f"{first} and {second} both define {name}")


def _undefine(module: Module, names: Sequence[str]) -> None:
    """An alias is of the code and not of the name, so it keeps the body that it had."""
    declarations = [module.declaration(name) for name in names]
    aliased = {name for s in module.definitions() if s.is_alias for name in s.uses}
    for name in filter(aliased.__contains__, names):
        aliases = [s for s in module.definitions() if s.is_alias and name in s.uses]
        kept = module.symbols[name].with_comdat(None).with_linkage("internal")
        module.insert(body := kept.with_name(module.free_name(f"{name}.overridden")))
        for alias in aliases:
            renamed = {name: body.name}
            module.replace(Symbol(replace_names(alias.text, "@", lambda n: renamed.get(n, n))))  # noqa: B023
    for declaration in declarations:
        module.replace(declaration)
        module.release(declaration.name)
