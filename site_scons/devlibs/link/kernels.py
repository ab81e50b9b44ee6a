"""Reading the inputs of a link: IR, bitcode, and the device code in offload containers."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import InputError, about, some
from devlibs.files import read_input
from devlibs.link.job import Input
from devlibs.llvm import offload, producers
from devlibs.llvm.engine import Engine
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import Variant
from devlibs.targets.variant import spelled_pin


class InputModule(NamedTuple):
    """One input, held by LLVM and as text."""

    name: str
    code: Engine
    module: Module
    is_edited: bool = False  # Whether the text has changes that LLVM has not seen.

    @property
    def entry_points(self) -> list[Symbol]:
        """The functions that speak for the module. A local one may yet prove to be dead code."""
        functions = self.module.functions()
        return [f for f in functions if f.is_kernel] or [f for f in functions if not f.is_local]

    def store(self) -> None:
        """Give LLVM the edits that were made to the text."""
        with about(self.name):
            self.code.replace(str(self.module))


def entry_points(inputs: Sequence[InputModule]) -> list[tuple[InputModule, Symbol]]:
    """The functions that speak for the program: its kernels, if it has any."""
    found = [(kernel, function) for kernel in inputs for function in kernel.entry_points]
    return [pair for pair in found if pair[1].is_kernel] or found


def content_of(given: Input) -> bytes | str:
    return read_input(given.content) if isinstance(given.content, Path) else given.content


def read(
    name: str, data: bytes | str, toolchain: Toolchain, wanted: Variant | None
) -> list[InputModule]:
    """A container may hold any number of modules for the `wanted` target."""
    with about(name):
        if not data:
            raise InputError("is empty")
        if isinstance(data, str) or not offload.is_container(data):
            return [_parsed(name, data, toolchain)]
        chosen = _for_target(offload.images(data), wanted)
        if any(image.data.startswith(offload.ELF) for image in chosen):
            raise InputError("holds finished code, not bitcode; compile it with -fgpu-rdc")
        return [_parsed(name, image.data, toolchain) for image in chosen]


def _parsed(name: str, data: bytes | str, toolchain: Toolchain) -> InputModule:
    code = toolchain.load_input(data)
    module = Module.parse(code.text())
    targeting.checked_triple(module)
    is_edited = producers.repair(module)
    # clang 23 leaves out the default wave size. Hand-made IR that does so has not chosen one.
    if "llvm.ident" in module.named_metadata:
        targeting.claim_explicitly(module)
    return InputModule(name, code, module, is_edited)


def _for_target(images: list[offload.Image], wanted: Variant | None) -> list[offload.Image]:
    held = list(dict.fromkeys(image.target_id for image in images))
    if len(held) < 2:  # Whether that one fits is asked of its functions, which says more.
        return images
    if not wanted:
        raise InputError(f"holds code for {some(held)}; choose one with --mcpu")

    def runs(target_id: str) -> bool:
        cpu, *pins = target_id.split(":")
        has_pins = set(pins) <= set(map(spelled_pin, wanted.pins))
        return has_pins and (not cpu or wanted.processor.runs_code_for(cpu))

    if not (fitting := list(filter(runs, held))):
        raise InputError(f"holds code for {some(held)}, and none of it runs on {wanted.target_id}")
    best = max(fitting, key=lambda name: (name.split(":")[0] == wanted.cpu, len(name)))
    return [image for image in images if image.target_id == best]
