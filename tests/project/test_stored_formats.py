"""What users stored with a release must open in every later one.

Each format-N folder is a project and its build, as the first release of that format wrote them.
Never make them again: add a folder for a new format.
"""

import shutil
from pathlib import Path

import pytest

from devlibs import Multilib
from support import devlibs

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
