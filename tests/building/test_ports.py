"""What someone else's library needs in order to be built as it is."""

import re

import pytest

from support import TRITON, devlibs


def returned(ir):
    return {name: int(n) for name, n in re.findall(r"@(\w+)\(.*\n  ret i32 (\d+)", ir)}


def test_exclusions_and_flags_by_selector(project):
    sources = {"f.c": "int f(void) { return N + W; }", "f_host.c": "#error", "x86/a.c": "#error"}
    flags = "{default: -DN=9 -DW=0, gfx11: [-DN=11, -DW=0], gfx11 wave64: [-DN=11, -DW=64]}"
    project.library(sources, f'exclude: ["src/*_host.c", "src/x86/**"]\nflags: {flags}').build()
    variants = [("gfx90a", 64), ("gfx1100", 32), ("gfx1100", 64)]
    assert [returned(project.ir(*variant))["f"] for variant in variants] == [9, 11, 75]


def test_one_build_reports_every_failing_source_once(project):
    sources = {"a.c": "int a(", "b.c": "#include <absent.h>", "c.ll": "define", "d.c": "int d;"}
    said = project.library(sources).library({"e.cpp": "class"}, name="other").refusal()
    for cause in ("src/a.c does not", "'absent.h' file not found", "src/c.ll: ", "src/e.cpp does"):
        assert said.count(cause) == 1, said


def test_one_build_reports_every_undefined_symbol_once(project):
    source = "int missing_{0}(void); int f{0}(void) {{ return missing_{0}(); }}"
    said = project.library({f"{n}.c": source.format(n) for n in range(4)}).refusal()
    assert [said.count(f"uses missing_{n}") for n in range(4)] == [1] * 4


def test_a_flood_of_errors_is_bounded(project):
    project.matrix("gfx1100: 32")
    said = project.library({f"{n}.c": f"int f{n}(" for n in range(60)}).refusal()
    assert len(said.splitlines()) < 300 and "more" in said


C = """#include <assert.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
static_assert(sizeof(intptr_t) == sizeof(void *) && sizeof(int64_t) == 8 && LONG_MAX == INT64_MAX, "");
int pi(void) { return M_PI * 100 + isnan(NAN); }
double checked(double x) { assert(x > 0); return fabs(x); }
"""
CPP = """#include <algorithm>
#include <array>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
static_assert(std::is_same_v<std::uintptr_t, unsigned long>);
extern "C" int digits() { return std::max(std::numeric_limits<double>::digits, std::array{1, 2}[1]); }
"""


@pytest.mark.real_tools
@pytest.mark.parametrize("tools", [{}, {"PATH": "/nonexistent"}], ids=["clang", "ziglang"])
def test_the_standard_headers(project, monkeypatch, tools):
    for name, value in tools.items():
        monkeypatch.setenv(name, value)
    project.matrix("gfx1100: 32, sm_90: 32").library({"a.c": C, "b.cpp": CPP})
    said = project.refusal()
    assert "'assert.h' file not found" in said and "set system_headers: true" in said
    project.library({}, "system_headers: true").build()
    for target in ("gfx1100", "sm_90"):
        assert returned(project.ir(target)) == {"pi": 315, "digits": 53}
        assert "@llvm.trap" in project.ir(target)
    assert "nothing to do" in project.build()
    devlibs("verify", "--dist", project.dist)


@pytest.mark.real_tools
def test_hips_own_headers(project):
    hip = TRITON / "backends/amd"
    source = """#include <hip/hip_runtime.h>
    #include <type_traits>
    extern "C" __device__ int lanes() { return warpSize * std::is_signed_v<int>; }"""
    flags = f'flags: ["--rocm-path={hip}", --hip-version=7.1.0]'
    project.matrix("gfx1100: all").library({"a.hip": source}, f"system_headers: true\n{flags}")
    project.build()
    assert [returned(project.ir(wave=wave))["lanes"] for wave in (32, 64)] == [32, 64]
