"""What users stored with a release must open in every later one.

Each format-N folder is a project and its build, as the first release of that format wrote them.
Each installed-N is that build, or a part of it, in a prefix.
Never make them again: add a folder for a new format.
"""

import shlex
import shutil
from pathlib import Path

import pytest

from devlibs import Multilib
from support import devlibs, digests, run

KERNEL = """
int scaled_size(void);
__attribute__((amdgpu_kernel)) void k(int *p) { *p = scaled_size(); }
"""


@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("format-*")), ids=lambda path: path.name
)
def test_a_stored_project_and_build_still_work(stored, tmp_path):
    project = Path(shutil.copytree(stored, tmp_path / "project"))
    (kernel := tmp_path / "k.c").write_text(KERNEL)
    built = project / "built"
    assert b"store i32 228" in Multilib(built).link(kernel, "gfx1151", 64, emit="ir")
    devlibs("verify", "--dist", built)
    assert "libold.a" in devlibs(
        "select", "--dist", built, "--mcpu", "gfx1151", "--wave", 64, "--flags", "lto"
    )
    devlibs("install", "--dist", built, "--prefix", tmp_path / "prefix")
    devlibs("build", project, "--out", built)
    assert b"store i32 228" in Multilib(built).link(kernel, "gfx1151", 64, emit="ir")
    devlibs("build", project, "--out", tmp_path / "clean")
    assert digests(built) == digests(tmp_path / "clean")


@pytest.mark.parametrize("end", ["uninstall", "upgrade"])
@pytest.mark.parametrize(
    "stored", sorted(Path(__file__).parent.glob("installed-*")), ids=lambda path: path.name
)
def test_a_stored_installation_still_works(stored, tmp_path, end):
    prefix = Path(shutil.copytree(stored, tmp_path / "prefix"))
    (kernel := tmp_path / "k.c").write_text(KERNEL)
    assert b"store i32 228" in Multilib(prefix).link(kernel, "gfx1151", 64, emit="ir")
    if end == "uninstall":
        devlibs("uninstall", "--prefix", prefix)
        assert not digests(prefix)
        return
    project = stored.with_name(stored.name.replace("installed", "format"))
    devlibs("build", project, "--out", tmp_path / "dist")
    for each in (prefix, tmp_path / "fresh"):
        devlibs("install", "--dist", tmp_path / "dist", "--prefix", each)
    assert digests(prefix) == digests(tmp_path / "fresh")


@pytest.mark.real_tools
def test_a_family_of_format_1_is_still_generated_for_the_real_processor(tmp_path):
    (tmp_path / "k.c").write_text(
        KERNEL.replace("((amdgpu_kernel", '((visibility("protected"), amdgpu_kernel')
    )
    built = Path(__file__).with_name("format-1") / "built"
    flags = devlibs("select", "--dist", built, "--mcpu=gfx1151", "--wave=64", "--flags=lto")
    run("clang-22", *shlex.split(flags), "-O2", "k.c", "-o", "k", cwd=tmp_path)
    code = run("llvm-objdump-22", "-d", tmp_path / "k")
    assert "0xe4" in code and "s_swappc" not in code
