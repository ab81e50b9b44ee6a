"""Joining a library's translation units into its single module and its archive."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from devlibs.build.adjustment import PRIVATE_PREFIX
from devlibs.build.members import PackedModule, pack
from devlibs.files import digest
from devlibs.llvm import archive, constants, workers
from devlibs.llvm.archive import NewMember
from devlibs.llvm.bitstream import without_symbol_table
from devlibs.llvm.engine import Engine, LinkInput
from devlibs.llvm.ir import guards, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.syntax import identifier
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import PROCESSORS
from devlibs.targets.controls import safe_options

# Small units are merged in runs of about this many first, so that an edit merges few of them again.
_RUN_LENGTH = 16
_SMALL_BYTES = 2**15


class LinkedLibrary(NamedTuple):
    bitcode: bytes
    # For a library with constructors, which every member must load: the units cut up as one.
    recut: list[NewMember] | None
    additions: list[NewMember]  # the guards, and a safe value for each open option
    runs: dict[str, bytes]  # each merged run of units, by the digest of their keys


class LinkRecipe(NamedTuple):
    """All that a library's two files are made from."""

    set_name: str
    library: str
    triple: str
    wave: int
    parts: list[PackedModule]
    options: list[str]  # the controls that it leaves open
    misfits: list[str]  # the processors that the code is wrong for

    @property
    def code(self) -> str:
        """Equal in just those variants that get the same files."""
        keys = [part.key for part in self.parts]
        return digest(repr(self._replace(parts=[])) + repr(keys))[:16]

    def link(self, toolchain: Toolchain, earlier: Mapping[str, bytes] = {}) -> LinkedLibrary:
        """`earlier` holds runs that were merged before."""
        light = self._replace(parts=[part._replace(members=[]) for part in self.parts])
        known = {key: earlier[key] for key, _ in _runs(self.parts) if key in earlier}
        return workers.run(_linked, light, known, toolchain)

    def archive(self, linked: LinkedLibrary) -> bytes:
        own = [m for p in self.parts for m in p.members] if linked.recut is None else linked.recut
        named = (m._replace(name=f"{identifier(m.name[:40])}.{n}.bc") for n, m in enumerate(own))
        return archive.write([*named, *linked.additions])


def _runs(parts: Sequence[PackedModule]) -> Iterator[tuple[str, Sequence[PackedModule]]]:
    """A run ends where a unit's own digest says so, which an edit elsewhere does not move."""
    is_large = [len(part.whole) > _SMALL_BYTES for part in parts] + [True]
    start = 0
    for end, part in enumerate(parts, 1):
        if is_large[end - 1] or is_large[end] or int(part.key, 16) % _RUN_LENGTH == 0:
            yield digest("".join(each.key for each in parts[start:end]))[:24], parts[start:end]
            start = end


def _linked(recipe: LinkRecipe, known: Mapping[str, bytes], toolchain: Toolchain) -> LinkedLibrary:
    parts, wave = recipe.parts, recipe.wave
    empty = constants.bitcode(recipe.triple, {}, toolchain, guards.for_wave(wave))

    def merged(pieces: Sequence[LinkInput]) -> Engine:
        (code := toolchain.load(empty)).merge(pieces)
        return code

    runs, pieces = {}, []
    for key, run in _runs(parts):
        if len(run) > 1:
            runs[key] = (
                known.get(key) or merged([LinkInput(p.whole, p.names) for p in run]).bitcode()
            )
        pieces.append(
            LinkInput(runs.get(key, run[0].whole), [name for p in run for name in p.names])
        )
    code = merged(pieces)
    has_constructors = any(part.has_constructors for part in parts)
    private = [name for part in parts for name in part.names if name.startswith(PRIVATE_PREFIX)]
    recut = None
    if private or has_constructors:
        module = Module.parse(code.text())
        for name in private:
            module.replace(module.symbols[name].with_linkage("internal"))
        code.replace(str(module))
        if has_constructors:
            guards.remove(module)
            parts = [packed := pack(module, wave, toolchain)]
            recut = packed.members
    additions = [*_defaults(recipe, toolchain), *_guards(recipe, parts, toolchain)]
    return LinkedLibrary(without_symbol_table(code.bitcode()), recut, additions, runs)


def _defaults(recipe: LinkRecipe, toolchain: Toolchain) -> list[NewMember]:
    safe = safe_options(toolchain.major).controls()
    made = {n: constants.bitcode(recipe.triple, {n: safe[n]}, toolchain) for n in recipe.options}
    return [NewMember(f"{name}.bc", bitcode, [name]) for name, bitcode in made.items()]


def _guards(
    recipe: LinkRecipe, parts: Sequence[PackedModule], toolchain: Toolchain
) -> list[NewMember]:
    def member(stem: str, module: Module, names: list[str]) -> NewMember:
        guards.provide(module, names)
        bitcode = toolchain.load(str(module)).bitcode()
        return NewMember(f"{guards.MEMBER_PREFIX}{stem}.bc", bitcode, names)

    names = list(dict.fromkeys(part.guard for part in parts))
    build, target = (constants.module(recipe.triple, {}, toolchain) for _ in range(2))
    guards.set_flags(build, {guards.build_flag(recipe.set_name, recipe.library): recipe.code})
    members = [member("build", build, names)]
    if targeting.names_waves(target):
        versions = (PROCESSORS[name].isa_version for name in recipe.misfits)
        guards.add_target_assembly(target, recipe.wave, f"lib{recipe.library}.a", versions)
        members.append(member("target", target, [*map(guards.for_code, names)]))
    return members
