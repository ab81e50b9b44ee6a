"""The architecture page's two steps, followed for LLVM's R600 back end in a copy of the package."""

import os
import shutil

from support import CHECKOUT, devlibs

RECORD = """
R600 = NVIDIA._replace(
    name="r600", triple="r600-unknown-unknown", triple_pattern="r600(-.*)?", processor_prefix="cy",
    intrinsic_prefix="llvm.r600.", back_end="AMDGPU", cpu_option="-mcpu", stack_space=5,
    pointer_layout="p:32", fixed_wave=64, isa_feature=None, kernel_mark="{}:", runtime_symbols=(),
    kernel_convention="amdgpu_kernel", math=Math("a set of your own", "__r600_", (("float", "_f32"),)),
)
ARCHITECTURES[R600.triple] = R600
"""
PROCESSOR = """
PROCESSORS["cypress"] = Processor("cypress", "r600-unknown-unknown", 5870, _64)
_FIRST_LLVM["cypress"] = OLDEST_LLVM
"""
KERNEL = """__attribute__((amdgpu_kernel)) void k(__attribute__((address_space(1))) float *p) {
  *p = __builtin_sinf(*p);
}"""


def test_two_files_are_enough_to_build_select_verify_and_link(project, tmp_path):
    package = shutil.copytree(CHECKOUT / "site_scons/devlibs", tmp_path / "site_scons/devlibs")
    shutil.copy(CHECKOUT / "variants.yaml", tmp_path)
    for name, more in (("architectures.py", RECORD), ("processors.py", PROCESSOR)):
        with (package / "targets" / name).open("a") as file:
            file.write(more)
    copy = {"env": os.environ | {"PYTHONPATH": str(package.parent)}, "cwd": tmp_path}
    source = "float __r600_sin_f32(float x) { return x * 1234; }"
    project.matrix("cypress: [64]").library({"a.c": source}).build(**copy)
    dist = ("--dist", project.dist)
    assert "r600-unknown-unknown/cypress" in devlibs("select", *dist, "--mcpu=cypress", **copy)
    assert "1 export compiled" in devlibs("verify", *dist, **copy)
    devlibs("link", project.write("k.c", KERNEL), *dist, "--mcpu=cypress", "-o", "k.s", **copy)
    assembly = (tmp_path / "k.s").read_text()
    assert "MUL_IEEE" in assembly and "1.234000e+03" in assembly
