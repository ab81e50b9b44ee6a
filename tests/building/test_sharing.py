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


def answers(project, function="f"):
    project.matrix("gfx90a: 64, gfx942: 64, gfx1100: 32").build()
    modules = (project.ir(*v) for v in [("gfx90a", 64), ("gfx942", 64), ("gfx1100", 32)])
    return [int(re.search(rf"@{function}\(.*\n  ret i32 (\d+)", ir)[1]) for ir in modules]


def test_a_macro_that_only_one_language_sets_by_target(project):
    body = "#ifdef __HIP_NO_IMAGE_SUPPORT\nreturn 0;\n#else\nreturn 1;\n#endif"
    project.library({"a.hip": f'extern "C" __device__ int f() {{\n{body}\n}}'})
    assert answers(project) == [1, 0, 1]


@pytest.mark.parametrize("option", ["-imacros", "-include"])
def test_a_macro_that_a_forced_header_reads(project, option):
    sources = {f"{name}.c": f"int {name}(void) {{ return IS; }}" for name in "fgh"}
    project.library(sources | {"is.h": WAYS["macro"]}, f"flags: {option} src/is.h")
    assert answers(project) == [0, 0, 1]


@pytest.mark.parametrize("suffix", ["c", pytest.param("cl", marks=pytest.mark.real_tools)])
def test_a_builtin_that_is_asked_for_after_a_precompiled_header(project, suffix):
    header = "#define HAS(x) __has_builtin(__builtin_amdgcn_##x)\n"
    body = '#include "c.h"\nint {}(void) {{\n#if HAS(permlane64)\nreturn 2;\n#endif\nreturn HAS(mfma_f32_4x4x1f32); }}'
    project.library({f"{name}.{suffix}": body.format(name) for name in "fgh"} | {"c.h": header})
    assert answers(project) == [1, 1, 2]


def test_a_macro_that_the_flags_define_keeps_their_value(project):
    project.library(
        {"a.c": "int f(void) { return __GFX11__; }"}, "flags: -U__GFX11__ -D__GFX11__=7"
    )
    assert answers(project) == [7, 7, 7]


def test_openmp_selects_by_processor(project):
    variant = '#pragma omp declare variant(cdna) match(device = {isa("mai-insts")})'
    source = (
        f"static int cdna(void) {{ return 1; }}\n{variant}\nstatic int any(void) {{ return 0; }}"
    )
    project.library({"a.c": f"{source}\nint f(void) {{ return any(); }}"}, "flags: -fopenmp")
    assert answers(project) == [1, 1, 0]


@pytest.mark.parametrize(
    ("header", "body", "sign"),
    [
        ("#pragma clang fp eval_method(double)", "float F(float a, float b) { return a * b + a; }", "fptrunc"),
        ('_Pragma("pack(1)")', "int F(void) { return sizeof(struct { char c; int i; }); }", "ret i32 5"),
        ('#define N 4\n#pragma push_macro("N")\n#undef N', '#pragma pop_macro("N")\nint F(void) { return N; }', "ret i32 4"),
        ("enum { N = sizeof(__BASE_FILE__) };", "int F(void) { return N; }", "ret i32 8"),
        ("enum { N = sizeof(__FILE__) + __INCLUDE_LEVEL__ };", "int F(void) { return N; }", "ret i32 9"),
    ],
)  # fmt: skip
def test_a_header_that_many_sources_open_with_means_what_its_text_does(project, header, body, sign):
    sources = {f"{n}.c": f'#include "c.h"\n{body.replace("F(", n + "(")}' for n in "fgh"}
    project.matrix("gfx1100: 32").library(sources | {"c.h": header + "\n"}).build()
    assert project.ir().count(sign) == 3


def test_a_variant_is_the_same_whichever_others_are_built(project, tmp_path):
    sources = {
        f"{way}.c": f"{text}\nint {way}(void) {{ return IS; }}" for way, text in WAYS.items()
    }
    sources |= {"outer.h": WAYS["macro"], "flag.c": ""}
    project.library(sources).build()
    project.build("--target", "gfx90a", "--out", tmp_path / "alone")
    alone = tmp_path / "alone" / project.folder("gfx90a", 64).relative_to(project.dist)
    assert digests(alone) == digests(project.folder("gfx90a", 64))


def test_a_batch_does_not_lend_one_source_the_name_that_another_gave_a_header(project):
    project.write("libs/lib/include/name.h", "enum { LENGTH = sizeof(__FILE__) - 1 };")
    ways = {"f": '"../include/name.h"', "g": "<name.h>"}
    source = "#include {}\nint {}(void) {{ return LENGTH; }}"
    project.library({f"{name}.c": source.format(way, name) for name, way in ways.items()})
    assert answers(project, "f")[0] == len("src/../include/name.h")
    assert answers(project, "g")[0] == len("include/name.h")
