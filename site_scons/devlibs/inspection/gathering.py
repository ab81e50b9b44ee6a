"""Reading the evidence in IR, bitcode, archives and code objects. Runs in a worker."""

from pathlib import Path

from devlibs.errors import InputError, about
from devlibs.files import read_input
from devlibs.inspection.evidence import Code, Evidence
from devlibs.llvm import archive
from devlibs.llvm.ir import denormals, questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import NVPTX

_BUNDLES = (b"__CLANG_OFFLOAD_BUNDLE__", b"CCOB", b"\x10\xff\x10\xad")


def gather(path: Path, toolchain: Toolchain) -> list[Evidence]:
    data = read_input(path)
    parts = [(str(path), data)]
    if archive.is_archive(data):
        with about(path):
            parts = [
                (f"{path}({name})", data[start:end]) for name, start, end in archive.members(data)
            ]
    found = []
    for place, content in parts:
        with about(place):
            found.append(_read(place, content, toolchain))
    return found


def _read(place: str, data: bytes, toolchain: Toolchain) -> Evidence:
    if not data:
        raise InputError("is empty")
    if data.startswith(_BUNDLES):
        raise InputError(
            "is an offload bundle; take out each target's code with clang-offload-bundler"
        )
    if not data.startswith(b"\x7fELF"):
        return _in_ir(place, Module.parse(toolchain.load_input(data).text()))
    from devlibs.inspection import code_object  # Its libraries take long to load.

    return code_object.read(place, data)


def _in_ir(place: str, module: Module) -> Evidence:
    triple = targeting.checked_triple(module)
    code: dict[Code, str] = {}
    firsts: dict[str, Symbol] = {}
    for function in module.functions():
        firsts.setdefault(function.group, function)
    for function in firsts.values():
        claim = targeting.claim(module, function)
        wave = 32 if triple == NVPTX else targeting.wave_in_effect(claim)
        code.setdefault(Code(claim.cpu, wave, claim.pins, bool(claim.features)), function.name)
    kernels = (function for function in module.functions() if function.is_kernel)
    keeps = any(not denormals.flushes(module.attributes(kernel)) for kernel in kernels)
    controls = questions.defined_controls(module)
    return Evidence(place, triple, code, controls, targeting.code_object_version(module), keeps)
