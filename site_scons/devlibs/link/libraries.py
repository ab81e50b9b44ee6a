"""Where a link takes definitions from: the chosen sets' archives, and those that the user gave."""

import os
from collections.abc import KeysView, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Protocol

from devlibs.errors import InputError
from devlibs.link.kernels import Kernel
from devlibs.llvm import archive
from devlibs.llvm.ir import guards, signatures
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.archives import read_archive
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.manifest import Contents
from devlibs.targets.controls import OPTION_CONTROLS

_MOST_CACHED = 32
_OPEN = frozenset(OPTION_CONTROLS.values())  # The link gives these its own values.


class Strength(IntEnum):
    """Of two definitions the stronger wins, and else the first."""

    WEAK = 0  # Inline functions too.
    COMMON = 1
    STRONG = 2

    @classmethod
    def of(cls, symbol: Symbol) -> "Strength":
        return {"external": cls.STRONG, "common": cls.COMMON}.get(symbol.linkage, cls.WEAK)


class Library(Protocol):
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


class SetLibrary:
    """It parses no more than a link asks for: most never touch the largest library."""

    is_the_users = False

    def __init__(self, chosen: ChosenLibrary, toolchain: Toolchain, unguards: bool) -> None:
        self.name, self.is_shadowed = chosen.library.name, chosen.is_shadowed
        self.chosen, self._toolchain, self._unguards = chosen, toolchain, unguards
        manifest = chosen.manifest
        self.group: object = (manifest.set, self.is_shadowed) if manifest.format > 1 else self
        try:
            self._data = manifest.checked(chosen.library.archive)
        except InputError:
            self._data = read_archive(manifest, chosen.library).data  # It names the member.
        self._offsets = archive.offsets(self._data)
        self._members: dict[int, archive.Member] = {}
        self._modules: dict[int, Module] = {}

    @property
    def names(self) -> KeysView[str]:
        return self._offsets.keys()

    @cached_property
    def _contents(self) -> Contents:
        return self.chosen.contents()

    def _member(self, name: str) -> archive.Member:
        if (offset := self._offsets[name]) not in self._members:
            self._members[offset] = archive.member_at(self._data, offset)
        return self._members[offset]

    def member_of(self, name: str) -> str:
        return f"{self.name}({self._member(name).name})"

    def bitcode(self, name: str) -> bytes:
        if self._unguards:
            return self._toolchain.load(str(self.module(name))).bitcode()
        return self._stored(name)

    def _stored(self, name: str) -> bytes:
        _, start, end = self._member(name)
        return self._data[start:end]

    def module(self, name: str) -> Module:
        if (key := self._offsets[name]) not in self._modules:
            self._modules[key] = Module.parse(self._toolchain.load(self._stored(name)).text())
            self._modules[key].drop_mangling_escapes()
            guards.remove(self._modules[key])
        return self._modules[key].copy()

    def strength(self, name: str) -> Strength:
        """Exports are shipped as if inline, so that a linker takes just those that it needs."""
        symbol = self.module(name).symbols[name]
        is_strong = not symbol.is_interposable and self.signature(name)
        return Strength.STRONG if is_strong else Strength.of(symbol)

    def signature(self, name: str) -> str | None:
        exports = self._contents.exports
        if self.group is self:  # Format 1 kept a mangling escape in the name.
            return exports.get(name) or exports.get(f"\1{name}")
        return exports.get(name) or next((e[name] for e in self._others_exports if name in e), None)

    @cached_property
    def _others_exports(self) -> list[dict[str, str]]:
        """Its archive may also hold the members of other libraries of its set."""
        manifest, own = self.chosen.manifest, self.chosen.library
        return [manifest.contents_of(each).exports for each in manifest.libraries if each != own]

    def why_left_out(self, name: str) -> str | None:
        return self._contents.left_out.get(name)


class UserMember:
    """One member of an archive among the inputs, already fitted to the target."""

    is_shadowed, is_the_users = False, True

    def __init__(self, kernel: Kernel) -> None:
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


class Libraries:
    """Libraries in link order, and which of them define each name."""

    def __init__(self, ordered: Sequence[Library]) -> None:
        self.ordered = ordered
        # One library usually has most of the names, and its own index is not worth copying.
        self._largest = max(range(len(ordered)), key=lambda n: len(ordered[n].names), default=None)
        self._places: dict[str, list[int]] = {}
        for place, library in enumerate(ordered):
            for name in library.names if place != self._largest else ():
                self._places.setdefault(name, []).append(place)
        has_groups = len({library.group for library in ordered}) > 1
        self.contested = {n for n in self._places if has_groups and len(self._holding(n)) > 1}

    def _holding(self, name: str) -> list[Library]:
        if name in _OPEN:
            return []
        places = self._places.get(name, [])
        if self._largest is not None and name in self.ordered[self._largest].names:
            places = sorted([*places, self._largest])
        firsts: dict[object, Library] = {}
        for place in places:
            firsts.setdefault(self.ordered[place].group, self.ordered[place])
        return list(firsts.values())

    def defining(self, name: str) -> list[Library]:
        """The first library of each group that has the name."""
        found = self._holding(name)
        return [library for library in found if not library.is_shadowed] or found


_read: dict[object, SetLibrary] = {}


def of_sets(chosen: Sequence[ChosenLibrary], toolchain: Toolchain) -> Libraries:
    # In format 1 each member names its variant in a flag, and LLVM will not join two that differ.
    clash = len({each.manifest.variant for each in chosen if each.manifest.format == 1}) > 1
    return _together(*(_library(each, toolchain, clash) for each in chosen))


@lru_cache(8)
def _together(*ordered: Library) -> Libraries:
    return Libraries(ordered)


def _library(chosen: ChosenLibrary, toolchain: Toolchain, unguards: bool) -> SetLibrary:
    """What has been built again, or changed in any way, is read again. Equal variants share one."""
    manifest, library, is_shadowed = chosen
    try:
        status = os.stat(f"{manifest.directory}/{library.archive}")
    except OSError:
        return SetLibrary(chosen, toolchain, unguards)  # It says what is wrong.
    digests = manifest.files.get(library.archive), manifest.files.get(library.contents)
    version = digests, status.st_ino, status.st_ctime_ns
    key = str(chosen), is_shadowed, version, toolchain.engine, unguards
    _read[key] = found = _read.pop(key, None) or SetLibrary(chosen, toolchain, unguards)
    found.chosen = chosen  # The folder that it was first read from may be gone.
    if len(_read) > _MOST_CACHED:
        del _read[next(iter(_read))]
    return found
