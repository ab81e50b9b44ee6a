"""The kinds of source, and the keys of library.yaml."""

import json
import re

import pytest

from devlibs import Multilib
from devlibs.llvm import archive
from support import bitcode_of, devlibs, digests, ir_of, run

AMD = 'target triple = "amdgcn-amd-amdhsa"\n'


def function(name, attributes=""):
    return f"{AMD}define i32 @{name}() {attributes} {{\n  ret i32 7\n}}\n"


def archive_of(*modules):
    return archive.write(
        [archive.NewMember(f"{n}.bc", bitcode_of(ir), []) for n, ir in enumerate(modules)]
    )


def test_c_cpp_ir_bitcode_and_archives(project):
    inline = "template <class T> __attribute__((noinline)) T twice(T x) { return x + x; }\n"
    sources = {
        "a.c": "int from_c(void) { return 1; } int table[4] = {1};",
        "b.cpp": inline + "int one(int x) { return twice(x); }",
        "c.cpp": inline + "int two(int x) { return twice(x) + 1; }",
        "d.ll": "define i32 @from_ll() { ret i32 1 }",
        "e.bc": bitcode_of(function("from_bc")),
        "f.a": archive_of(function("first"), function("second")),
    }
    project.library(sources).build()
    assert project.contents()["exports"] == {
        "table": "addrspace(1) [4 x i32]",
        **dict.fromkeys(["_Z3onei", "_Z3twoi"], "i32 (i32)"),
        **dict.fromkeys(["from_c", "from_ll", "from_bc", "first", "second"], "i32 ()"),
    }
    assert len(re.findall(r"define .*@_Z5twice", project.ir())) == 1
    devlibs("verify", "--dist", project.dist, "--target", "gfx90a")


@pytest.mark.real_tools
def test_opencl_and_hip(project):
    sources = {
        "a.cl": "float4 halved(float4 x) { return x * 0.5f; }",
        "b.hip": 'extern "C" __device__ int one() { return 1; }\nint host_only() { return 0; }',
        "c.hip": 'extern "C" __device__ int size() { return __builtin_amdgcn_wavefrontsize(); }',
    }
    project.library(sources).build()
    assert sorted(project.contents()["exports"]) == ["halved", "one", "size"]
    assert "ret i32 32" in project.ir() and "gfx900" not in project.ir()
    devlibs("verify", "--dist", project.dist, "--target", "gfx1100")


def test_flags_for_the_library_and_for_single_files(project):
    sources = {
        f"{name}.c": f"int {name}(void) {{ return BASE + EXTRA; }}"
        for name in ("plain", "native_a")
    }
    settings = 'flags: -DBASE=10 -DEXTRA=0\nfile_flags: {"src/native_*.c": [-UEXTRA, -DEXTRA=5]}'
    project.library(sources, settings).build("--target", "gfx90a")
    assert dict(re.findall(r"@(\w+)\(.*\n  ret i32 (\d+)", project.ir("gfx90a", 64))) == {
        "native_a": "15",
        "plain": "10",
    }


def test_the_most_specific_override_wins_and_is_listed(project):
    project.matrix("gfx90a: 64, gfx1030: 32, gfx1100: all, gfx1101: 32")
    folders = {"wave32": "w32", "gfx11-generic": "rdna3", "gfx1100 wave32": "exact"}
    project.library({"a.c": "int f(void) { return 0; }"}, f"overrides: {json.dumps(folders)}")
    for number, folder in enumerate(folders.values(), 1):
        project.write(f"libs/lib/{folder}/a.c", f"int f(void) {{ return {number}; }}")
    project.build()
    variants = [("gfx90a", 64), ("gfx1030", 32), ("gfx1101", 32), ("gfx1100", 64), ("gfx1100", 32)]
    assert [re.search(r"ret i32 (\d)", project.ir(*v))[1] for v in variants] == list("01223")
    assert project.contents()["overrides"] == ["exact/a.c"]


def test_an_override_header_beats_the_one_beside_the_source(project):
    sources = {
        "a.c": '#include "value.h"\nint f(void) { return VALUE; }',
        "value.h": "#define VALUE 1",
    }
    project.library(sources, "overrides: {gfx11: rdna3}").write(
        "libs/lib/rdna3/value.h", "#define VALUE 2"
    )
    project.build()
    assert "ret i32 1" in project.ir("gfx90a", 64) and "ret i32 2" in project.ir()


def test_needs_brings_headers_and_sets_the_link_order(project):
    project.library({"a.c": "int base(void) { return 1; }"}, name="a")
    project.write("libs/a/include/a.h", "int base(void);")
    project.library(
        {"z.c": "#include <a.h>\nint top(void) { return base(); }"}, "needs: [a]", name="z"
    ).build()
    chosen = json.loads(devlibs("select", "--dist", project.dist, "--mcpu", "gfx1100", "--json"))
    assert [path.rpartition("/")[2] for path in chosen["archives"]] == ["libz.a", "liba.a"]
    assert (project.dist / "include/a.h").read_text() == "int base(void);"


def test_a_strong_definition_replaces_a_weak_one(project):
    weak = "__attribute__((weak)) int f(void) { return 1; }"
    project.library({"a.c": weak, "b.c": "int f(void) { return 2; }"}).build()
    assert "ret i32 2" in project.ir() and "ret i32 1" not in project.ir()


def test_an_edit_among_many_sources_gives_the_bytes_of_a_clean_build(project):
    sources = {f"{n}.c": f"int f{n}(int x) {{ return x * {n}; }}" for n in range(40)}
    project.matrix("gfx1100: 32").library(sources).build()
    project.library({"7.c": "int f7(int x) { return -x; }"}).build()
    project.build("--out", project.root / "clean")
    assert digests(project.dist / "amdgcn-amd-amdhsa") == digests(
        project.root / "clean/amdgcn-amd-amdhsa"
    )
    assert project.ir().count("define ") == 40


def test_an_empty_library(project):
    project.library({"a.c": "static int unused;"}, name="quiet").write(
        "libs/none/library.yaml", "sources: []"
    )
    project.build()
    for name in ("quiet", "none"):
        assert project.contents(library=name)["exports"] == {}
        assert "define" not in project.ir(library=name)
    devlibs("verify", "--dist", project.dist)


def test_two_sources_with_one_base_name_keep_their_own_statics(project):
    source = "static int count; int {}(void) {{ return ++count; }}"
    project.library({"x/a.c": source.format("x"), "y/a.c": source.format("y")}).build()
    assert len(re.findall(r"^@count\S* = internal", project.ir(), re.M)) == 2


def test_debug_information_survives_and_names_no_folder(project):
    project.library(
        {f"{n}.c": f"int f{n}(int x) {{ return x * {n}; }}" for n in (2, 3)}, "flags: -g"
    ).build()
    assert project.ir().count("DISubprogram(") == 2 and str(project.root) not in project.ir()
    devlibs("verify", "--dist", project.dist, "--target", "gfx90a")


@pytest.mark.parametrize(
    ("attributes", "served", "reason"),
    [
        ('"target-cpu"="gfx1100"', [("gfx1100", 32)], "is built for gfx1100"),
        (
            '"target-features"="+wavefrontsize64"',
            [("gfx90a", 64), ("gfx1100", 64)],
            "is built for wave64",
        ),
        (
            '"target-cpu"="gfx11-generic" "target-features"="+wavefrontsize64"',
            [("gfx1100", 64)],
            "gfx11-generic",
        ),
    ],
)
def test_prebuilt_code_serves_only_what_it_is_compatible_with(project, attributes, served, reason):
    said = project.library({"a.bc": bitcode_of(function("f", attributes))}).refusal()
    assert reason in said and "src/a.bc" in said
    assert sorted(project.dist.glob("*/*/wave*")) == sorted(
        project.folder(*variant) for variant in served
    )


def test_our_own_archive_is_a_valid_input(project, bundled_dist):
    ours = bundled_dist / "amdgcn-amd-amdhsa/gfx11-generic/wave32/libmath.a"
    project.matrix("gfx1151: 32").library({"math.a": ours.read_bytes()}).build()
    assert "dl_sin_f32" in project.contents("gfx1151")["exports"]
    assert "generic" not in project.ir("gfx1151")


@pytest.mark.parametrize(
    ("sources", "settings", "expected"),
    [
        ({"a.c": "int f(void) { return 1; }", "b.c": "int f(void) { return 2; }"}, "", "src/a.c and src/b.c both define f"),
        ({"a.c": "int helpr(void); int helper(void) { return helpr(); }"}, "", "uses helpr, which nothing defines; did you mean helper?"),
        ({"a.c": "int f(void) {\n return 1 +; }"}, "", "src/a.c:2:12: error: expected expression"),
        ({"a.ll": "define i32 @f() {\n ret i64 1 }"}, "", "src/a.ll: line 2:"),
        ({"a.c": 'int g(void) __asm("llvm.amdgcn.typo"); int f(void) { return g(); }'}, "", "llvm.amdgcn.typo is not an intrinsic"),
        ({"a.c": "extern const int tile_size; int f(void) { return tile_size; }"}, "controls:\n  tile_sise: 4", "library.yaml:3: tile_sise is not the control that src/a.c asks for; did you mean tile_size?"),
        ({"a.c": "const int tile = 1; int f(void) { return tile; }"}, "controls: {tile: 4}", "src/a.c: defines the control tile"),
        ({"a.c": "extern int tile; void f(void) { tile = 1; }"}, "controls: {tile: 4}", "f writes to the control tile"),
        ({"a.c": "extern const char tile; int f(void) { return tile > 0; }"}, "controls: {tile: {gfx9: 1, gfx11: 257}}", "cannot hold 257"),
        ({"a.ll": 'define ptr @r() { ret ptr null }\n@f = ifunc void (), ptr @r'}, "", "f is an ifunc"),
        ({"a.ll": 'define void @"\\FF"() { ret void }'}, "", "is not UTF-8"),
        ({"a.c": "extern const int tile; int f(void) { return tile; }"}, "controls: {tile: {gfx11: 4}}", "no value for this variant"),
    ],
)  # fmt: skip
def test_refusals(project, sources, settings, expected):
    assert expected in project.library(sources, settings).refusal()


def test_two_libraries_may_not_define_one_symbol(project):
    for name in ("one", "two"):
        project.library({f"{name}.c": "int f(void) { return 1; }"}, name=name)
    assert "one: src/one.c and two: src/two.c both define f" in project.refusal()


def test_an_abort_in_llvm_names_the_file_and_the_variant(project):
    project.write("hooks.py", "import os\ndef crash(ir):\n    'i32 64' in ir and os.abort()\n")
    project.matrix("gfx1100: all", "pipeline: {optimizer-last: 'hooks.py:crash'}")
    said = project.library(
        {"a.c": "int f(void) { return __builtin_amdgcn_wavefrontsize(); }"}
    ).refusal()
    assert "lib: src/a.c: for gfx1100 wave64: " in said and "ended its process: SIGABRT" in said


@pytest.mark.real_tools
def test_llvms_own_tools_read_the_archive(bundled_dist):
    path = bundled_dist / "amdgcn-amd-amdhsa/gfx1100/wave64/libmath.a"
    assert "dl_sin_f32 in " in run("llvm-nm-22", "--print-armap", path)
    data = path.read_bytes()
    members = archive.members(data)
    assert run("llvm-ar-22", "t", path).split() == [member.name for member in members]
    code = [ir for _, start, end in members if "define " in (ir := ir_of(data[start:end]))]
    assert code and all('!"devlibs wave size", !"wave64"' in ir for ir in code)


PADDING = "".join(f"x = x * {n} + (x >> {n % 7}); " for n in range(3, 200))
UNUSUAL = {
    "constructor.cpp": """
        int seed(int); struct Start { int value; Start() : value(seed(3)) {} } static start;
        extern "C" int constructed() { return start.value; }
        int seed(int x) { return x * __builtin_readcyclecounter(); }""",
    "counter.h": "inline int &counter() { static int count; return count; }",
    "up.cpp": '#include "counter.h"\nextern "C" int up() { return ++counter(); }',
    "down.cpp": '#include "counter.h"\nextern "C" int down() { return --counter(); }',
    # Large enough to be cut into several members, which share the statics.
    "large.c": f"""
        static int calls;
        __attribute__((used)) static const char version[] = "1.0";
        __attribute__((noinline)) static int helper(int x) {{ return x + calls++; }}
        int first(int x) {{ {PADDING} return helper(x); }}
        int second(int x) {{ {PADDING} return helper(x + 1); }}
        int also_first(int) __attribute__((alias("first")));
        int (*const table[])(int) = {{first, second, helper}};
        __attribute__((amdgpu_kernel)) void fill(int *p) {{ *p = table[*p](1); }}""",
    "local.c": """
        extern __attribute__((address_space(3))) int dynamic[];
        __attribute__((weak)) int hook(void);
        int sum(int n, ...) {
          __builtin_va_list rest; __builtin_va_start(rest, n);
          return __builtin_va_arg(rest, int) + dynamic[n] + (hook ? hook() : 0);
        }""",
}
USER = """
int constructed(void), up(void), down(void), also_first(int), second(int), sum(int, ...);
__attribute__((amdgpu_kernel)) void k(int *p) { *p = constructed() + up() + down() + also_first(*p) + second(*p) + sum(1, 2); }
"""


@pytest.mark.parametrize("flags", ["[]", "-g"])
def test_constructors_aliases_statics_and_the_like(project, flags):
    project.matrix("gfx1100: 32").library(UNUSUAL, f"flags: {flags}").build()
    assert len(project.contents()["members"]) > 4 and 'c"1.0' in project.ir()
    devlibs("verify", "--dist", project.dist)
    libraries, kernel = Multilib(project.dist), project.write("k.c", USER)
    linked = libraries.link(kernel, "gfx1100", opt=0, emit="ir").decode()
    for variable in ("calls", "7counter", "llvm.global_ctors"):
        assert len(re.findall(rf"^@\S*{variable}\S* = ", linked, re.M)) == 1
    assert b"amdgcn.device.init.kd" in libraries.link(kernel, "gfx1100", opt=0)


@pytest.mark.real_tools
def test_opencls_printf_in_a_library_is_refused(project):
    project.library({"a.cl": 'void say(int x) { printf("%d", x); }'}, 'externals: "*"')
    assert "src/a.cl: calls OpenCL's printf" in project.refusal()
