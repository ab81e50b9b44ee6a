"""Each example's build.sh runs, and docs/consumers.md shows the same commands."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from consumers.stock import EXAMPLES, disassembly, embedded, part_of, target_of
from support import CHECKOUT, run

# What each makes: a code object, or a program and the processor whose code is wanted from it.
PRODUCTS = {
    "hip": ("scan.hsaco", "gfx1100", 64),
    "opencl": ("scan.hsaco", "gfx1100", 64),
    "lto": ("scan.hsaco", "gfx1100", 64),
    "pkg-config": ("scan.hsaco", "gfx1100", 64),
    "cmake": ("build/scan64.hsaco", "gfx1100", 64),
    "triton": ("sine.hsaco", "gfx1100", 32),
    "openmp": ("sine", "gfx942", 64),
    "fat": ("count", "gfx1100", 32),
}


@pytest.fixture(scope="module")
def dist(rocm_dist, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes") / "my libraries"
    return part_of(rocm_dist, folder, "gfx942", "gfx1030", "gfx1100")


@pytest.mark.real_tools
@pytest.mark.parametrize("name", PRODUCTS)
def test_the_recipe_works(dist, tmp_path, name):
    for needed in {name, "lto"}:
        shutil.copytree(EXAMPLES / needed, tmp_path / needed)
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "DEVLIBS_PATH": str(dist),
        "TRITON_CACHE_DIR": str(tmp_path / "cache"),
    }
    run("./build.sh", cwd=tmp_path / name, env=environment)
    product, cpu, wave = PRODUCTS[name]
    made = tmp_path / name / product
    code_object = made if made.suffix else embedded(made, cpu)
    assert target_of(code_object) == (cpu, wave)
    assert "s_swappc" not in disassembly(code_object) or name == "cmake"  # That one is at -O0.
    if name == "openmp":
        assert "v_trig_preop_f64" in disassembly(code_object)  # From ocml's argument reduction.


@pytest.mark.parametrize("name", PRODUCTS)
def test_the_manual_shows_the_recipe(name):
    manual = (CHECKOUT / "docs/consumers.md").read_text()
    commands = (EXAMPLES / name / "build.sh").read_text().partition("set -e\n")[2]
    assert all(paragraph.strip() in manual for paragraph in commands.split("\n\n"))
