"""f16 code that LLVM 23's back end cannot compile at -O0 as it stands."""

import os
from pathlib import Path

import numpy as np
import pytest

from devlibs import Multilib, simulate
from support import attempt, devlibs, run

pytestmark = pytest.mark.real_tools
LLVM_23 = Path(os.environ.get("DEVLIBS_TEST_LLVM23", "DEVLIBS_TEST_LLVM23-is-not-set"))
CLANG_23 = (LLVM_23 / "bin/clang-23", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-S", "-o", "-")
TYPES = """
typedef _Float16 H __attribute__((ext_vector_type(4)));
typedef _Float16 H3 __attribute__((ext_vector_type(3)));
typedef _Float16 H16 __attribute__((ext_vector_type(16)));
typedef float F __attribute__((ext_vector_type(4)));
"""
FUNCTIONS = {
    "ratio": "H ratio(H a, H b, H c) { return (a - b) / (c - b); }",
    "three": "H3 three(H3 a, H3 b, H3 c) { return c / (a - b); }",
    "loaded": "H16 loaded(H16 *a, H16 b) { return *a / b; }",
    "power": "H power(H *a) { return __builtin_elementwise_exp(*a); }",
    "widened": """F widened(H *a, F b) {
      return __builtin_elementwise_fma(__builtin_convertvector(*a, F), b, b); }""",
    "bits": """_Float16 bits(long a, _Float16 b) {
      return __builtin_bit_cast(_Float16, (short)(a >> 16)) / b; }""",
}
KERNEL = """H ratio(H, H, H);
__attribute__((amdgpu_kernel, visibility("protected"))) void k(H *p) {
  p[0] = ratio(p[0], p[1], p[2]) / p[3];
}"""


@pytest.fixture
def halves(project):
    sources = {f"{name}.c": TYPES + text for name, text in FUNCTIONS.items()}
    return project.matrix("gfx942: [64], gfx1200: [32]").library(sources)


def test_what_plain_clang_fails_on_is_shipped_so_that_it_compiles(halves, tmp_path):
    for name in FUNCTIONS:
        source, plain = halves.root / f"libs/lib/src/{name}.c", tmp_path / "plain.ll"
        plain.write_text(run(*CLANG_23, "-mcpu=gfx1200", "-O2", "-emit-llvm", source))
        assert "Illegal instruction" in attempt(*CLANG_23, "-mcpu=gfx1200", plain).stderr, name
    halves.build("--llvm", LLVM_23)
    assert devlibs("verify", "--dist", halves.dist, "--llvm", LLVM_23).count("6 exports") == 2
    linked = ("-Xclang=-mlink-builtin-bitcode", f"-Xclang={halves.folder('gfx1200')}/lib.bc")
    caller = halves.write("k.c", TYPES + KERNEL.replace(" / p[3]", ""))
    assert "v_fma_mix" in run(*CLANG_23, "-mcpu=gfx1200", "-O0", *linked, caller)
    assert (
        "call" not in run(*CLANG_23, "-mcpu=gfx1200", "-O2", "-emit-llvm", *linked, caller).split()
    )


@pytest.mark.parametrize("built_with", [(), ("--llvm", LLVM_23)], ids=["22", "23"])
def test_a_link_mends_kernels_and_older_builds_and_keeps_their_values(halves, built_with):
    halves.build("--target", "gfx1200", *built_with)
    assert (b"copysign" in (halves.folder("gfx1200") / "lib.bc").read_bytes()) == bool(built_with)
    devlibs("verify", "--dist", halves.dist, "--llvm", LLVM_23)
    libraries, kernel = Multilib(halves.dist, llvm=LLVM_23), halves.write("k.c", TYPES + KERNEL)
    assert b"v_fma_mix" in libraries.link(kernel, "gfx1200", opt=0, emit="asm")
    rows = [[1, -0.0, 6e-8, np.inf], [3, 0, 0, 1], [8, 5, 1, -2], [-2, 1, 1, 3]]
    a, b, c, d = values = np.array(rows, np.float16)
    expected = (a - b) / (c - b) / d
    bitcode = libraries.link(kernel, "gfx1200", opt=0, emit="bitcode")
    simulate.run(bitcode, values, group_size=1, llvm=LLVM_23)
    assert values[0].tobytes() == expected.tobytes()
