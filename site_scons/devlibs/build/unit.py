"""A unit: one source's specialised code, ready to ship, with what is known about its symbols."""

from collections.abc import Collection
from typing import NamedTuple

from devlibs.build.members import Packed, pack, reached_locals, visible
from devlibs.files import digest
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import make_shippable, remove_leftovers
from devlibs.llvm.ir.signatures import signature
from devlibs.llvm.toolchain import Toolchain


class Unit(NamedTuple):
    """Local symbols do not appear: what they use and need is put down to their users."""

    exports: dict[str, str]  # name: signature
    replaceable: list[str]  # weak and inline definitions, which another file may have too
    users: dict[str, list[str]]  # each symbol used: the definitions that use it
    requirements: dict[str, list[str]]  # each thing asked of the processor: those that ask it
    packed: Packed

    @property
    def key(self) -> str:
        return digest(self.packed.whole + repr(self[:-1]).encode())[:24]


def finish(module: Module, toolchain: Toolchain, code_object_version: int | None) -> Unit:
    """Describe and pack a module that asks no more questions. The module is used up."""
    remove_leftovers(module)
    shared = visible(module.definitions())
    exports = {s.name: signature(module, s) for s in shared if not s.linkage.startswith("linkonce")}
    replaceable = [symbol.name for symbol in shared if symbol.linkage != "external"]
    constructors = [s for s in module.symbols.values() if s.linkage == "appending"]
    users: dict[str, list[str]] = {}
    requirements: dict[str, list[str]] = {}
    for symbol in shared:
        reached = reached_locals(module, [symbol, *constructors])
        for name in dict.fromkeys(name for each in reached for name in each.uses):
            if _must_be_defined(module, name):
                users.setdefault(name, []).append(symbol.name)
        needed = (r for f in reached if f.is_function for r in targeting.requirements(module, f))
        for requirement in dict.fromkeys(needed):
            requirements.setdefault(requirement, []).append(symbol.name)
    make_shippable(module, code_object_version)
    return Unit(exports, replaceable, users, requirements, pack(module, toolchain))


def _must_be_defined(module: Module, name: str) -> bool:
    symbol = module.symbols[name]
    return not symbol.is_local and (symbol.is_defined or not symbol.may_stay_undefined)


def without(packed: Packed, dropped: Collection[str], toolchain: Toolchain) -> Packed:
    """Pack a unit again, less some of its definitions."""
    module = Module.parse(toolchain.load(packed.whole).text())
    pinned = {name for elements in module.used.values() for name in elements}
    roots = [
        symbol
        for symbol in module.definitions()
        if symbol.name not in dropped and (not symbol.is_local or symbol.name in pinned)
    ]
    kept = {symbol.name for symbol in reached_locals(module, roots)}
    return pack(module.extract([name for name in module.symbols if name in kept]), toolchain)
