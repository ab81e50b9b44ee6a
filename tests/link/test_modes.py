"""Every feature, mode and flag reaches the code, or is refused."""

import os
import re

import pytest

from devlibs import DevlibsError, Multilib
from support import Project, run

from .kernels import kernel

SOURCES = {
    "a.c": """
        __attribute__((noinline, target("cumode"))) void acquire(void) { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); }
        float halve(float x) { return x / 2; }""",
    "flushing.ll": 'define float @flushing(float %x) "denormal-fp-math"="preserve-sign" { ret float %x }',
}
CALLS = "void acquire(void); float halve(float), flushing(float);"
ACQUIRING = CALLS + "__attribute__((amdgpu_kernel)) void k(int *p) { acquire(); }"


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("modes")).matrix("gfx90a: 64, gfx1100: 32")
    project.library(SOURCES).build()
    return project.dist


def assembly(libs, tmp_path, source, cpu, **options):
    (tmp_path / "k.c").write_text(source)
    return libs.link(tmp_path / "k.c", cpu, emit="asm", **options).decode()


@pytest.mark.parametrize("llvm", [None, pytest.param("23", marks=pytest.mark.real_tools)])
def test_a_librarys_fence_is_compiled_in_the_kernels_mode(dist, tmp_path, llvm):
    libs = Multilib(dist, llvm=llvm and os.environ["DEVLIBS_TEST_LLVM23"])
    for options in ({}, {"flags": ["-mtgsplit"]}, {"mattr": "+tgsplit"}):
        linked = assembly(libs, tmp_path, ACQUIRING, "gfx90a", **options)
        assert ("buffer_wbinvl1_vol" in linked) == ("tg_split 1" in linked) == bool(options)
    for options in ({}, {"flags": ["-mcumode"]}, {"mattr": "+cumode"}):
        linked = assembly(libs, tmp_path, ACQUIRING, "gfx1100", **options)
        assert ("buffer_gl0_inv" in linked) == ("processor_mode 1" in linked) == (not options)


@pytest.mark.parametrize(
    "flags",
    [[], ["-fdenormal-fp-math=preserve-sign"], ["-fdenormal-fp-math=positive-zero,ieee"], ["-fdenormal-fp-math=dynamic"], ["-mno-amdgpu-ieee", "-fno-honor-nans"]],
)  # fmt: skip
def test_no_mode_stops_inlining(dist, tmp_path, flags):
    source = CALLS + "__attribute__((amdgpu_kernel)) void k(float *p) { *p = flushing(halve(*p)); }"
    assert "s_swappc" not in assembly(Multilib(dist), tmp_path, source, "gfx1100", flags=flags)


def test_nor_do_kernels_that_differ(dist):
    body = "%v = call float @halve(float 3.0)\nstore float %v, ptr addrspace(1) %out"
    modes = {"a": '"denormal-fp-math"="preserve-sign"', "b": ""}
    kernels = [
        kernel(body, "declare float @halve(float)", mode, name) for name, mode in modes.items()
    ]
    linked = Multilib(dist).link(kernels, "gfx1100", emit="asm").decode()
    assert "s_swappc" not in linked and re.findall(r"denorm_mode_16_64 (\d)", linked) == ["0", "3"]


def test_the_code_object_version_in_the_flags(dist, tmp_path):
    flags = ["-mcode-object-version=5"]
    assert "code_object_version 5" in assembly(
        Multilib(dist), tmp_path, ACQUIRING, "gfx90a", flags=flags
    )


def with_features(features, name="k"):
    return kernel(attributes=f'"target-features"="{features}"', name=name)


@pytest.mark.parametrize(
    ("source", "cpu", "options", "expected"),
    [
        ([with_features("+tgsplit"), kernel(name="j")], "gfx90a", {}, r"k in kernel 1 is built with \+tgsplit, and j"),
        ([kernel(), 'define void @f() "target-features"="+cumode" { ret void }'], "gfx1100", {}, r"f in kernel 2 is built with \+cumode"),
        (with_features("+cumode"), "gfx1100", {"mattr": "-cumode"}, "-cumode contradicts the features of k"),
        (with_features("+tgsplit"), "gfx1100", {}, "gfx1100 has no tgsplit mode"),
        (kernel(attributes="sanitize_thread"), "gfx1100", {}, "asks for sanitize_thread"),
        (kernel(attributes="sanitize_address"), "gfx90a", {}, r"needs xnack\+"),
        (kernel(attributes="sanitize_address"), "gfx90a:xnack+", {}, "needs asanrtl"),
        (kernel(), "gfx1100", {"flags": ["-fsanitize=address"]}, "is for source files, and no input is one"),
        (None, "gfx1100", {"flags": ["-fsanitize=address"]}, "fsanitize=address"),
        (None, "gfx1100", {"flags": ["-mcpu=gfx90a"]}, "would not reach the code of a link; use --mcpu"),
        (None, "gfx1100", {"flags": ["-mllvm", "-inline-threshold=0"]}, "-mllvm would not reach"),
    ],
)  # fmt: skip
def test_what_cannot_be_honoured(dist, tmp_path, source, cpu, options, expected):
    (tmp_path / "k.c").write_text(ACQUIRING)
    with pytest.raises(DevlibsError, match=expected):
        Multilib(dist).link(source or tmp_path / "k.c", cpu, **options)


@pytest.mark.real_tools
def test_address_sanitizer(rocm_dist, tmp_path):
    (source := tmp_path / "k.hip").write_text("""
        extern "C" __device__ unsigned long __ockl_dm_alloc(unsigned long);
        __global__ void k(long *p, int i) { __shared__ long s[9]; s[i] = p[i]; *p = __ockl_dm_alloc(s[1]); }""")
    libs, cpu = Multilib(rocm_dist), "gfx942:xnack+"
    assert b"__asan" not in libs.link(source, cpu, emit="ir")
    linked = libs.link(source, cpu, emit="ir", flags=["-fsanitize=address"]).decode()
    assert "call void @__asan_report_load8" in linked
    (tmp_path / "k.hsaco").write_bytes(libs.link(source, cpu, flags=["-fsanitize=address"]))
    assert not run("llvm-nm-22", "--undefined-only", tmp_path / "k.hsaco")
