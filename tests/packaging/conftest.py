"""Small builds to install and package. Tests that change one take a copy."""

import shutil

import pytest

from support import CHECKOUT, Project, devlibs

SOURCE = "int twice(int x) { return 2 * x + __builtin_amdgcn_wavefrontsize(); }\n"
KERNEL = """#include <lib/lib.h>
__attribute__((amdgpu_kernel, visibility("protected"))) void run(int *n) { *n = twice(*n); }
"""
BUNDLED_KERNEL = """#include <devlibs/math.h>
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>
__attribute__((amdgpu_kernel, visibility("protected"))) void run(float *values) {
  values[dl_lane_id()] = dl_wave_scan_add_f32(dl_sin_f32(values[dl_local_id(0)]));
}
"""
SHIPPED = ("LICENSE", "README.md", "SConstruct", "pyproject.toml", "variants.yaml", ".gitignore")


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """A built project: one library with a header and a licence, for three GPU families."""
    project = Project(tmp_path_factory.mktemp("small"))
    project.matrix(
        "gfx90a: [64], gfx1030: [32], gfx11-generic: [32], gfx1100: [32, 64]", "name: lib"
    )
    project.library({"twice.c": SOURCE})
    project.write("libs/lib/include/lib/lib.h", "int twice(int);\n")
    project.write("LICENSE", "Anyone may use this.\n")
    project.write("kernel.c", KERNEL)
    project.build()
    return project


@pytest.fixture
def copy(small, tmp_path):
    """That project, to change and build again."""
    project = Project(tmp_path / "copy")
    shutil.copytree(small.root, project.root, dirs_exist_ok=True)
    return project


@pytest.fixture(scope="session")
def small_19(small, tmp_path_factory):
    out = tmp_path_factory.mktemp("small-19") / "dist"
    small.build("--out", out, "--llvm", "/usr/lib/llvm-19", "--target", "gfx1100,gfx90a")
    return out


@pytest.fixture(scope="session")
def rocm_19(rocm_bitcode, tmp_path_factory):
    out = tmp_path_factory.mktemp("rocm-19") / "dist"
    choice = ("--llvm", "/usr/lib/llvm-19", "--target", "gfx1100,gfx90a")
    devlibs("build", "--from-rocm", rocm_bitcode, "--out", out, *choice)
    return out


@pytest.fixture
def bundled_kernel(tmp_path):
    (path := tmp_path / "kernel.c").write_text(BUNDLED_KERNEL)
    return path


@pytest.fixture(scope="session")
def fresh_checkout():
    """Copies what a release is made from, and nothing that was built."""

    def copied(folder):
        for name in ("debian", "libs", "site_scons"):
            junk = shutil.ignore_patterns("__pycache__")
            shutil.copytree(CHECKOUT / name, folder / name, ignore=junk)
        for name in SHIPPED:
            shutil.copy(CHECKOUT / name, folder)
        return folder

    return copied
