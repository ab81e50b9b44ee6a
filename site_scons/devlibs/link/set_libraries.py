"""The chosen sets' archives, which a worker keeps between links."""

import os
from collections.abc import Iterator, KeysView, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache

from devlibs.link.libraries import LinkLibrary, Strength, SymbolIndex
from devlibs.llvm import archive
from devlibs.llvm.ir import guards
from devlibs.llvm.ir.module import Module
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.archives import OpenArchive
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.manifest import Contents

_MOST_CACHED = 32


class SetLibrary:
    """It parses no more than a link asks for: most never touch the largest library."""

    is_the_users = False

    def __init__(self, chosen: ChosenLibrary, toolchain: Toolchain, unguards: bool) -> None:
        self.name, self.is_shadowed = chosen.library.name, chosen.is_shadowed
        self.chosen, self._toolchain, self._unguards = chosen, toolchain, unguards
        manifest = chosen.manifest
        self.group: object = (manifest.set, self.is_shadowed) if manifest.format > 1 else self
        self._archive = OpenArchive(manifest, chosen.library)
        self._offsets = self._archive.offsets
        self._members: dict[int, archive.Member] = {}
        self._modules: dict[int, Module] = {}

    @property
    def names(self) -> KeysView[str]:
        return self._offsets.keys()

    def checked_data(self) -> bytes:
        return self._archive.checked(self.chosen.manifest)

    @cached_property
    def _contents(self) -> Contents:
        return self.chosen.contents()

    def _member(self, name: str) -> archive.Member:
        if (offset := self._offsets[name]) not in self._members:
            self._members[offset] = archive.member_at(self.checked_data(), offset)
        return self._members[offset]

    def member_of(self, name: str) -> str:
        return f"{self.name}({self._member(name).name})"

    def bitcode(self, name: str) -> bytes:
        if self._unguards:
            return self._toolchain.load(str(self.module(name))).bitcode()
        return self._stored(name)

    def _stored(self, name: str) -> bytes:
        _, start, end = self._member(name)
        return self.checked_data()[start:end]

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


_read: dict[object, SetLibrary] = {}


@contextmanager
def of_sets(chosen: Sequence[ChosenLibrary], toolchain: Toolchain) -> Iterator[SymbolIndex]:
    """Whatever comes of the block, it ends in a refusal if any archive is damaged.

    That holds for an unused one too, because its index may have hidden a strong definition.
    """
    # In format 1 each member names its variant in a flag, and LLVM will not join two that differ.
    clash = len({each.manifest.variant for each in chosen if each.manifest.format == 1}) > 1
    libraries = [_library(each, toolchain, clash) for each in chosen]
    try:
        yield _together(*libraries)
    finally:
        for library in libraries:
            library.checked_data()


@lru_cache(8)
def _together(*ordered: LinkLibrary) -> SymbolIndex:
    return SymbolIndex(ordered)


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
