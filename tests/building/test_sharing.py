"""Front-end work is shared only where that cannot change the result."""

import re
import shutil

import pytest

from support import CHECKOUT, Project, digests

# Each tells gfx1100 wave32 from gfx90a in some way, and returns 1 there.
WAYS = {
    "macro": "#ifdef __GFX11__\n#define IS 1\n#else\n#define IS 0\n#endif",
    "header": '#include "outer.h"',
    "pasted": "#define JOIN(a, b) a##b\n#if JOIN(__gfx1, 100__)\n#define IS 1\n#else\n#define IS 0\n#endif",
    "builtin": "#define IS __has_builtin(__builtin_amdgcn_permlane64)",
    "name": "#define IS (sizeof(__amdgcn_processor__) == 8)",
    "wave": "#define IS (__DEVLIBS_WAVE_SIZE__ == 32)",
    "flag": "#define IS (FROM_FLAG == 32)",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("sharing")).matrix("gfx90a: 64, gfx1100: 32")
    sources = {
        f"{way}.c": f"{text}\nint {way}(void) {{ return IS; }}" for way, text in WAYS.items()
    }
    sources |= {"outer.h": '#include "inner.h"', "inner.h": WAYS["macro"]}
    for number in range(3):  # Enough to have their header precompiled.
        sources[f"same{number}.c"] = f'#include "outer.h"\nint same{number}(void) {{ return IS; }}'
    project.library(sources, "file_flags: {src/flag.c: -DFROM_FLAG=__DEVLIBS_WAVE_SIZE__}").build()
    return project


@pytest.mark.parametrize("function", [*WAYS, "same0", "same2"])
def test_a_source_that_depends_on_the_target_is_compiled_for_each(built, function):
    answers = (
        re.search(rf"@{function}\(.*\n  ret i32 (\d)", built.ir(*v))[1]
        for v in [("gfx90a", 64), ("gfx1100", 32)]
    )
    assert list(answers) == ["0", "1"]


def test_a_builtin_that_one_family_lacks_fails_only_that_family(project):
    project.library({"a.c": "int f(int x) { return __builtin_amdgcn_permlane64(x); }"})
    said = project.refusal()
    assert all(part in said for part in ("src/a.c", "__builtin_amdgcn_permlane64", "gfx90a wave64"))
    assert "the other 2 are built" in said
    assert "permlane64" in project.ir("gfx1100", 64) and not project.folder("gfx90a", 64).exists()


def test_an_override_with_a_builtin_that_the_compiler_lacks(project):
    project.library({"a.c": "int f(int x) { return x; }"}, "overrides: {gfx9: cdna}")
    project.write(
        "libs/lib/cdna/a.c", "int f(int x) { return __builtin_amdgcn_from_the_future(x); }"
    )
    said = project.refusal()
    assert all(
        part in said for part in ("cdna/a.c", "__builtin_amdgcn_from_the_future", "gfx90a wave64")
    )
    assert "f" in project.contents()["exports"]


@pytest.mark.parametrize("suffix", ["c", "cpp", pytest.param("cl", marks=pytest.mark.real_tools)])
def test_a_source_builds_to_the_same_bytes_alone_as_in_a_batch(project, suffix):
    header = "struct pair { int a, b; };\nstatic int sum(struct pair *p) { return p->a + p->b + __COUNTER__; }\n"
    body = '// A comment.\n#include "common.h"\nint f{0}(int x) {{ struct pair p[9] = {{{{x, {1}}}}}; return sum(p + x); }}'
    sources = {f"{n}.{suffix}": body.format(n, n) for n in range(5)} | {"common.h": header}
    project.matrix("gfx1100: 32").library(
        sources, "flags: -cl-std=CL2.0" if suffix == "cl" else ""
    ).build()
    together = digests(project.dist)
    for text in (body.format(3, 99), body.format(3, 3)):
        project.write(f"libs/lib/src/3.{suffix}", text)
        project.build()
    assert digests(project.dist) == together


def test_a_shared_compile_gives_the_bytes_of_one_for_each_variant(project):
    shutil.copytree(CHECKOUT / "libs/math", project.root / "libs/math")
    project.matrix("gfx90a: 64, gfx1100: all, sm_80: 32")
    source = "unsigned long vote(int x) { return __builtin_popcount(x) * (long)x; }"
    project.library({"a.c": source}).build()
    shared = digests(project.dist)
    for path in project.root.glob("libs/*/src/*.c"):
        path.write_text(path.read_text() + "\n#ifdef __DEVLIBS_WAVE_SIZE__\n#endif\n")
    project.build("--out", project.root / "apart")
    assert digests(project.root / "apart") == shared
