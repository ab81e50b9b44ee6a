"""Which compiler is used."""

import os
import re
import shutil

import pytest

from devlibs.llvm.binding import llvm
from devlibs.llvm.toolchain import LLVMLITE_MAJOR
from support import CHECKOUT, SCONS, devlibs, digests, run

SOURCE = {
    "a.c": "#include <stdint.h>\nint32_t f(int32_t x) { return x * __builtin_amdgcn_wavefrontsize(); }"
}
NO_TOOLS = os.environ | {"PATH": "/nonexistent"}


def test_the_pinned_llvmlite_has_the_llvm_that_we_expect():
    assert llvm.llvm_version_info[0] == LLVMLITE_MAJOR


def test_with_no_system_tools_ziglang_builds_and_links(project):
    project.library(SOURCE).build(env=NO_TOOLS)
    source = 'int f(int); __attribute__((amdgpu_kernel)) void k(int *p) { __asm("s_nop 1"); *p = f(*p); }'
    output = project.root / "k.hsaco"
    devlibs(
        "link",
        project.write("k.c", source),
        "--dist",
        project.dist,
        "--mcpu",
        "gfx1100",
        "--wave",
        64,
        "-o",
        output,
        env=NO_TOOLS,
    )
    assert "gfx1100 wave64" in devlibs("check", output)


@pytest.mark.real_tools
def test_another_compiler_rebuilds_and_ziglang_gives_the_same_bytes(project):
    project.library(SOURCE).build("--no-system-llvm")
    system, before = (
        digests(project.dist),
        (project.root / "dist.build/lib/shard-0.pack").read_bytes(),
    )
    project.build(env=NO_TOOLS)
    assert (project.root / "dist.build/lib/shard-0.pack").read_bytes() != before
    assert digests(project.dist) == system


@pytest.mark.real_tools
def test_the_systems_llvm_builds_unless_told_not_to(project):
    def identification():
        return run("llvm-bcanalyzer-22", "--dump", project.folder() / "lib.bc")

    project.library(SOURCE).build()
    assert "LLVM" + re.search(r"22\.1\.\d+", run("clang-22", "--version"))[0] in identification()
    project.build("--no-system-llvm")
    assert "LLVM" + ".".join(map(str, llvm.llvm_version_info)) in identification()
    project.write("SConstruct", (CHECKOUT / "SConstruct").read_text())
    by_command = digests(project.dist)
    run(*SCONS, "system_llvm=no", cwd=project.root)
    assert digests(project.dist) == by_command
    run(*SCONS, cwd=project.root)
    assert digests(project.dist) != by_command


@pytest.mark.real_tools
def test_the_named_compiler_is_used(project):
    project.library({"a.c": "int major(void) { return __clang_major__; }"}).build(
        "--clang", "clang-19"
    )
    assert "ret i32 19" in project.ir()


def test_a_newer_clang_is_caught_before_the_first_compile(project):
    # No registry has a clang from the future, and all that is asked of it is its version.
    newer = project.write(
        "clang-99", f'#!/bin/sh\necho "clang version 99.0.0"\necho "$1" >>{project.root}/calls\n'
    )
    newer.chmod(0o755)
    said = project.library(SOURCE).refusal("--clang", newer)
    assert (
        f"is clang 99, whose output LLVM {LLVMLITE_MAJOR} cannot read" in said and "--llvm" in said
    )
    assert (project.root / "calls").read_text() == "--version\n"


@pytest.mark.parametrize(
    ("name", "expected"),
    [("no-such-clang", "was not found"), (shutil.which("true"), "is not clang")],
)
def test_a_wrong_compiler_is_refused(project, name, expected):
    assert expected in project.library(SOURCE).refusal("--clang", name)


def test_opencl_with_ziglang_says_what_is_missing(project):
    assert "install clang 22" in project.library({"a.cl": "uint f(uint x) { return x; }"}).refusal(
        env=NO_TOOLS
    )
