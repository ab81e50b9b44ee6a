"""The `families` preset, and the triples that name a processor."""

import json

import pytest

from devlibs import Multilib
from devlibs.targets.presets import preset
from support import devlibs, refusal


def test_the_families_preset_serves_every_gpu_from_gfx900_on(small, tmp_path):
    small.build("--preset", "families", "--out", tmp_path / "dist")
    libraries = Multilib(tmp_path / "dist")
    gpus = {variant.processor for variant in preset("default")}
    used = {libraries.select(gpu.name, wave).directory for gpu in gpus for wave in gpu.waves}
    assert used == {variant.directory for variant in libraries.variants()}
    own = {variant.cpu for variant in libraries.variants() if "generic" not in variant.cpu}
    assert own == {"gfx908", "gfx90a", "gfx1250", "gfx1251"}
    assert b"gfx1151" in libraries.link(small.root / "kernel.c", "gfx1151", 64, emit="asm")


@pytest.mark.parametrize(
    ("request_", "cpu"),
    [
        ("amdgpu11.00-amd-amdhsa", "gfx1100"),
        ("amdgpu9.0a-amd-amdhsa", "gfx90a"),
        ("amdgpu11-amd-amdhsa", "gfx11-generic"),
        ("amdgpu11.51-amd-amdhsa", "gfx11-generic"),
        ("amdgpu10.3-amd-amdhsa--gfx1030", "gfx1030"),
        ("amdgpu9.0a-amd-amdhsa--gfx90a:xnack+", "gfx90a"),
    ],
)
def test_a_versioned_triple_names_the_processor(small, request_, cpu):
    assert Multilib(small.dist).select(request_).cpu == cpu


def test_such_a_triple_works_on_the_command_line_and_in_a_kernel(small, tmp_path):
    select = ("select", "--dist", small.dist, "--json", "--mcpu")
    assert json.loads(devlibs(*select, "amdgpu11.00-amd-amdhsa"))["cpu"] == "gfx1100"
    assert "does not cover gfx90a" in refusal(*select, "amdgpu11-amd-amdhsa--gfx90a")
    (kernel := tmp_path / "k.ll").write_text(
        'target triple = "amdgpu11.00-amd-amdhsa"\ndefine amdgpu_kernel void @k() { ret void }\n'
    )
    link = ("link", kernel, "--dist", small.dist, "--emit", "asm", "-o", tmp_path / "k.s")
    devlibs(*link)
    assert "amdgcn-amd-amdhsa--gfx1100" in (tmp_path / "k.s").read_text()
    assert "gfx1100" in refusal(*link, "--mcpu", "gfx90a")
