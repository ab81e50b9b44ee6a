"""The instructions and registers of a kernel that calls one math function.

The instructions of a kernel that only copies are taken off. Registers are the whole kernel's.
"""

import io
import subprocess
import tempfile
from collections.abc import Sequence
from importlib.metadata import files
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from bench.instructions import Cost, kernel_costs
from bench.math_error import device
from bench.math_error.device import Call
from elftools.elf.elffile import ELFFile
from scripts.mathlib.formats import FORMATS
from scripts.mathlib.functions import FUNCTIONS, Function, is_native, serving

from devlibs import Multilib

AMD, NVIDIA = ("gfx942", "gfx1100"), "sm_80"
# Each function that ocml has, by the row that its name reaches here.
COMPARED = [
    (serving(function, type_), type_)
    for type_ in ("f32", "f64")
    for function in FUNCTIONS.values()
    if function.ocml and not is_native(function) and not function.name.startswith("short_")
]
# These promise the same bits on every target, and no other library's name reaches them.
PORTABLE = [(f, "f32") for f in FUNCTIONS.values() if serving(f, "f32") is not f]


class Size(NamedTuple):
    ours: Cost
    ocml: Cost

    @property
    def ratio(self) -> float:
        """A function that folds into a neighbouring instruction counts as one."""
        return max(self.ours.instructions, 1) / max(self.ocml.instructions, 1)


def _sources(calls: Sequence[Call]) -> list[str]:
    copies = (f"SLOT({form.c_type}, 5) = SLOT({form.c_type}, 0);" for form in FORMATS.values())
    kernels = (device.kernel(f"k_{name}", copy) for name, copy in zip(FORMATS, copies, strict=True))
    return [*kernels, *dict.fromkeys(call.source() for call in calls)]


def _on_amd(libs: Multilib, cpu: str, calls: Sequence[Call]) -> list[Cost]:
    assembly = device.linked(libs, _sources(calls), cpu, emit="asm", inline_threshold=100_000)
    whole = kernel_costs(assembly.decode())
    return [whole[call.symbol].less(whole[call.type]) for call in calls]


def beside_ocml(
    ours: Multilib, rocm: Multilib, cpu: str, rows: Sequence[tuple[Function, str]]
) -> list[Size]:
    mine = _on_amd(ours, cpu, [device.ours(*row) for row in rows])
    theirs = _on_amd(rocm, cpu, [device.ocml(*row) for row in rows])
    return list(map(Size, mine, theirs))


def means(compared: Sequence[Size]) -> tuple[float, float]:
    """Of the ratios of instructions, and of vector registers."""
    registers = (size.ours.vgprs / size.ocml.vgprs for size in compared)
    return geometric_mean(size.ratio for size in compared), geometric_mean(registers)


def on_nvidia(libs: Multilib, calls: Sequence[Call]) -> list[int]:
    """Machine instructions, which are 16 bytes each, less the padding at the end."""
    (ptxas,) = (file.locate() for file in files("nvidia-cuda-nvcc") if file.name == "ptxas")
    with tempfile.TemporaryDirectory() as folder:
        ptx, cubin = Path(folder, "k.ptx"), Path(folder, "k.cubin")
        ptx.write_bytes(
            device.linked(libs, _sources(calls), NVIDIA, emit="asm", inline_threshold=100_000)
        )
        subprocess.run([ptxas, f"-arch={NVIDIA}", ptx, "-o", cubin], check=True)
        elf = ELFFile(io.BytesIO(cubin.read_bytes()))

    def length(name: str) -> int:
        code = elf.get_section_by_name(f".text.k_{name}").data()
        while code.endswith(padding := code[-16:]) and code[-32:-16] == padding:
            code = code[:-16]
        return len(code) // 16

    return [length(call.symbol) - length(call.type) for call in calls]
