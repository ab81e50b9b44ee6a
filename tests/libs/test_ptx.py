"""The bundled library as PTX, through NVIDIA's own assembler."""

import io
import re

import pytest
from elftools.elf.elffile import ELFFile

from support import devlibs

from .devices import KERNELS, SOURCES, Target, linked
from .math_devices import OUR_CALLS, Math
from .nvidia_tools import assembled


def kernels_in(cubin):
    names = (section.name for section in ELFFile(io.BytesIO(cubin)).iter_sections())
    return {name.removeprefix(".text.") for name in names if name.startswith(".text.")}


@pytest.mark.real_tools
@pytest.mark.parametrize(
    ("source", "target"),
    [
        *((source, Target("sm_80", 32)) for source in SOURCES if source != "workgroup"),
        ("workgroup", Target("sm_90", 32, 0)),
        ("wave", Target("sm_75", 32, 0)),
        ("grid", Target("sm_90", 32, 0)),
        ("grid", Target("sm_120", 32)),
        ("helpers", Target("sm_90", 32)),
    ],
    ids=str,
)
def test_ptxas_assembles_every_kernel(dist_of, tmp_path, source, target):
    ptx = linked(dist_of(target.cpu), source, target, "asm")
    entries = set(re.findall(r"\.entry (\w+)", ptx.decode()))
    assert entries and entries <= kernels_in(assembled(ptx, target.cpu, tmp_path))


@pytest.mark.real_tools
def test_ptxas_assembles_the_math_with_no_stack(simulated, tmp_path):
    ptx = Math(simulated("sm_80", 32), OUR_CALLS).code("asm")
    cubin = assembled(ptx, "sm_80", tmp_path, "--warn-on-local-memory-usage")
    assert {call.kernel for call in OUR_CALLS} <= kernels_in(cubin)


@pytest.mark.parametrize(("cpu", "has_redux"), [("sm_75", False), ("sm_90", True)])
def test_the_link_command_writes_ptx_with_the_processors_instructions(
    dist_of, tmp_path, cpu, has_redux
):
    output = tmp_path / "grid.ptx"
    options = ("--dist", dist_of(cpu), "--mcpu", cpu, "--emit", "asm")
    devlibs("link", KERNELS / "grid.c", *options, "-o", output)
    ptx = output.read_text()
    assert f".target {cpu}\n" in ptx and ".extern" not in ptx
    assert ("redux.sync.add" in ptx) == has_redux
