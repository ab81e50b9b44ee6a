"""Sources that are IR, bitcode or archives already. Runs in a worker.

They are not optimised again, and only the functions that ask questions are specialised at all.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.files import read_input
from devlibs.llvm import archive
from devlibs.llvm.ir import groups, guards, questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.shipping import reopen_options
from devlibs.llvm.ir.stack import with_private_allocas
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import Variant
from devlibs.targets.features import HARDWARE, first_unmet

# Slices keep all cores busy, and leaving one function out repacks only its slice.
_DEFINITIONS_PER_SLICE = 2048


class PrebuiltSlices(NamedTuple):
    slices: list[str]
    refusals: dict[str, str]  # by the name of the variant


def sliced(
    path: Path, toolchain: Toolchain, variants: Sequence[Variant], controls: set[str]
) -> PrebuiltSlices:
    """Read a file for variants of one triple."""
    result = PrebuiltSlices([], {})
    triple = variants[0].triple
    data = read_input(path)
    for member, content in _modules_in(data):
        with about(member):
            code = toolchain.load_input(content)
            module = Module.parse(code.text())
            if (own := targeting.checked_triple(module)) not in (None, triple):
                return PrebuiltSlices(
                    [], {str(variant): f"is built for {own}" for variant in variants}
                )
            targeting.claim_explicitly(module)
            result.refusals.update(_refusals(module, variants))
            module.triple, module.data_layout = triple, code.data_layout(triple)
            guards.remove(module)
            module.drop_mangling_escapes()
            reopen_options(module)
            result.slices.extend(_slices(module, controls))
    return result


def _modules_in(data: bytes) -> Iterator[tuple[str, bytes]]:
    if not data:
        raise InputError("is empty")
    if archive.is_archive(data):
        yield from ((f"member {m.name}", data[m.start : m.end]) for m in archive.members(data))
    else:
        yield "", data


def _refusals(module: Module, variants: Sequence[Variant]) -> Iterator[tuple[str, str]]:
    """Single functions for other hardware are left out later. A whole file of them is a mistake."""
    claims = dict.fromkeys(targeting.claim(module, function) for function in module.functions())
    targets = [[r for r in claim.requirements() if r not in HARDWARE] for claim in claims]
    misfits = guards.misfits(module)
    for variant in variants:
        reasons = [first_unmet(target, variant) for target in targets]
        if variant.processor.isa_version in misfits:
            reasons = ["is built for another processor"]
        if reasons and all(reasons):
            yield str(variant), f"{reasons[0]}; put it in an override folder for that target"


def _slices(module: Module, controls: set[str]) -> Iterator[str]:
    for symbol in module.definitions():
        if symbol.linkage.startswith("linkonce"):  # An export, which no pass may drop.
            kept = symbol.linkage.replace("linkonce", "weak")
            module.replace(symbol.with_linkage(kept, symbol.visibility))
    asked = set(filter(module.external, (*controls, *questions.QUERIES)))
    definitions = [symbol for symbol in module.definitions() if symbol.name not in asked]
    for name in asked:
        module.replace(module.declaration(name))
    whole = {s.name for s in definitions} if groups.residents(module) else ()
    local = {symbol.name for symbol in definitions if symbol.is_local}
    asking: list[Symbol] = []
    plain = []
    for group in groups.inseparable(module, definitions, local, whole):
        if any(not asked.isdisjoint(symbol.uses) for symbol in group):
            asking += group
        else:
            plain.append(group)
    for part in filter(None, [asking, *groups.packed(plain, _DEFINITIONS_PER_SLICE, lambda _: 1)]):
        names = {symbol.name for symbol in part}
        piece = module.extract([name for name in module.symbols if name in names])
        piece.name_unnamed()
        yield with_private_allocas(str(piece))
