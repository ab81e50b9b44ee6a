"""Reading the evidence in IR, bitcode, archives, bundles and code objects. Runs in a worker."""

from collections.abc import Iterator
from pathlib import Path

from devlibs.errors import InputError, about
from devlibs.files import read_input
from devlibs.inspection.evidence import CodeTarget, TargetEvidence
from devlibs.llvm import archive, offload, producers
from devlibs.llvm.ir import denormals, questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.store import manifest
from devlibs.targets import ARCHITECTURES


def gather(path: Path, toolchain: Toolchain) -> list[TargetEvidence]:
    data = read_input(path)
    parts = [(str(path), data)]
    if archive.is_archive(data):
        with about(path):
            parts = [
                (f"{path}({name})", data[start:end]) for name, start, end in archive.members(data)
            ]
    found: list[TargetEvidence] = []
    for place, content in parts:
        with about(place):
            found += _in_file(place, content, toolchain)
    if parts and not found:
        raise InputError(f"{path}: holds code for the host, and not AMDGPU or NVPTX code")
    return found + _of_variant(path)


def _in_file(place: str, data: bytes, toolchain: Toolchain) -> Iterator[TargetEvidence]:
    if not offload.is_container(data):
        yield _read(place, data, toolchain)
        return
    images = offload.images(data)
    is_fat = len({image.target_id for image in images}) > 1
    for target_id, content in images:
        with about(target_id):
            found = _read(f"{place} for {target_id}" if is_fat else place, content, toolchain)
        yield found._replace(alternative=target_id if is_fat else "")


def _of_variant(path: Path) -> list[TargetEvidence]:
    """Our own code names no processor. The variant that it is a file of does."""
    folder = path.absolute().parent
    if not (folder / manifest.NAME).is_file():
        return []
    try:
        described = manifest.Manifest.read(folder)
    except InputError:  # Such as a folder that was copied out under another name.
        return []
    variant = described.variant
    code = {CodeTarget(variant.cpu, variant.wave, variant.pins): "the code"}
    evidence = TargetEvidence(str(path), variant.triple, code, {}, None, False)
    return [evidence] if path.name in described.files else []


def _read(place: str, data: bytes, toolchain: Toolchain) -> TargetEvidence:
    if not data:
        raise InputError("is empty")
    if not data.startswith(offload.ELF):
        return _in_ir(place, Module.parse(toolchain.load_input(data).text()))
    from devlibs.inspection import code_object  # Its libraries take long to load.

    return code_object.read(place, data)


def _in_ir(place: str, module: Module) -> TargetEvidence:
    triple = targeting.checked_triple(module)
    producers.repair(module)
    fixed_wave = ARCHITECTURES[triple].fixed_wave if triple else None
    code: dict[CodeTarget, str] = {}
    firsts: dict[str, Symbol] = {}
    for function in module.functions():
        firsts.setdefault(function.group, function)
    for function in firsts.values():
        claim = targeting.claim(module, function)
        wave = fixed_wave or targeting.wave_in_effect(claim)
        code.setdefault(
            CodeTarget(claim.cpu, wave, claim.pins, bool(claim.features)), function.name
        )
    kernels = (function for function in module.functions() if function.is_kernel)
    keeps = any(not denormals.flushes(module.attributes(kernel)) for kernel in kernels)
    controls = questions.defined_controls(module)
    return TargetEvidence(
        place, triple, code, controls, targeting.code_object_version(module), keeps
    )
