"""Symbols resolve as clang and lld resolve them, on every route and whatever the kernel calls."""

import re

import pytest

from building.routes import computed, on_every_route
from devlibs import Multilib
from support import Project, bitcode_of, devlibs, ir_of, refusal, run

pytestmark = pytest.mark.real_tools

WEAK = "__attribute__((weak))"
COMMON = "__attribute__((common))"
FILLER = "".join(f"x = x * {n} + (x >> {n % 7 + 1}); " for n in range(3, 200))
LONG = f"unsigned long_{{}}(unsigned x) {{{{ {FILLER} return x; }}}}"  # Fills an archive member.
COUNTER = "inline int &counter() { static int count; return count; }\n"
LIBRARIES = {
    "base": (
        "",
        {
            "hook.c": f"{WEAK} int hook(void) {{ return 1; }} int call_hook(void) {{ return hook(); }}"
            'int first_hook(void) __attribute__((alias("hook")));',
            "maybe.c": f"{WEAK} int here(void), absent(void), above(void);"
            "int maybe(void) { return !!here + 2 * !!absent + 4 * !!above; }",
            "here.c": "int here(void) { return 0; }",
            "small.c": f"{COMMON} __attribute__((aligned(64))) int pool[1]; {COMMON} int level;"
            "int get_level(void) { return level + pool[0]; }",
            "large.c": f"{COMMON} int pool[9];",
            "up.cpp": COUNTER + 'extern "C" int up() { return ++counter(); }',
            "value.c": "volatile int value; int get_value(void) { return value; }"
            + LONG.format("a"),
            "w.c": "extern volatile int value;"
            "__attribute__((constructor)) static void start(void) { value = value * 10 + 4; }",
            "x.c": "extern volatile int value;"
            "__attribute__((constructor)) static void start(void) { value = value * 10 + 2; }",
        },
    ),
    "middle": (
        "needs: base",
        {"m.c": "int call_hook(void); int far(void) { return call_hook(); }"},
    ),
    "top": (
        "needs: middle",
        {
            "hook.c": "int hook(void) { return 2; } int level = 5; int above(void) { return 0; }",
            "down.cpp": COUNTER + 'extern "C" int twice_up() { return counter() += 2; }',
        },
    ),
    "hosted": (
        "",
        {
            "h.c": '__attribute__((visibility("default"))) int context;'
            + LONG.format("b")
            + "int apart(void) { return 7; }"
            + LONG.format("c")
        },
    ),
    "hider": (
        "exports: my_*",
        {
            "api.c": "int helper(void); extern int state; int my_f(void) { return helper() + ++state; }",
            "helper.c": f"{WEAK} int helper(void) {{ return 10; }} int state;"
            'int my_alias(void) __attribute__((alias("helper")));'
            "int nowhere(void); int unused(void) { return nowhere(); }",
            "inline.cpp": COUNTER + 'extern "C" int my_up() { return ++counter(); }',
        },
    ),
    "rival": ("", {"r.c": "int helper(void) { return 20; } int state = 100;"}),
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("symbols")).matrix("gfx1100: 32")
    for name, (settings, sources) in LIBRARIES.items():
        project.library(sources, settings, name)
    project.build()
    return project


def linked(project, folder, calls, more=""):
    declared = "".join(f"int {name}(void);" for name in calls)
    stores = "".join(f"out[{n}] = {name}();" for n, name in enumerate(calls))
    kernel = f"{declared} {more} __attribute__((amdgpu_kernel)) void k(int *out) {{ {stores} }}"
    (folder / "k.c").write_text(kernel)
    libraries = Multilib(project.dist)
    return dict(on_every_route(libraries.select("gfx1100"), libraries, folder, "gfx1100", 32))


@pytest.mark.parametrize(
    "expected",
    [
        pytest.param({"call_hook": 2}, id="strong over weak"),
        pytest.param({"far": 2, "hook": 2, "first_hook": 1}, id="an alias keeps its body"),
        pytest.param({"maybe": 5}, id="weak references"),
        pytest.param({"get_level": 5}, id="strong over common"),
        pytest.param({"up": 1, "twice_up": 3, "my_up": 1}, id="an inline function's static"),
        pytest.param({"get_value": 42}, id="constructors run once, in order"),
        pytest.param({"my_f": 11, "helper": 20, "my_alias": 10}, id="private symbols"),
    ],
)
def test_every_route_computes_the_same(built, tmp_path, expected):
    found = {r: computed(bc, len(expected)) for r, bc in linked(built, tmp_path, expected).items()}
    assert found == {route: list(expected.values()) for route in found}


def test_a_kernel_replaces_a_weak_definition_and_no_private_one(built, tmp_path):
    own = "int helper(void) { return 30; } int state = 9; int absent(void) { return 0; }"
    for route, bitcode in linked(built, tmp_path, ["my_f", "maybe"], own).items():
        assert computed(bitcode, 2) == [11, 7], route


def test_the_host_finds_its_variable_whichever_function_is_called(built, tmp_path):
    for route, bitcode in linked(built, tmp_path, ["apart"]).items():
        (tmp_path / "k.bc").write_bytes(bitcode)
        command = ["clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-O2"]
        run(*command, "k.bc", "-o", "k.hsaco", cwd=tmp_path)
        assert " context\n" in run("llvm-nm-22", "-DU", tmp_path / "k.hsaco"), route


def test_the_largest_common_variable_wins_with_the_strictest_alignment(built):
    assert re.search(r"@pool = \w+ .*\[9 x i32\].*align 64", built.ir(library="base"))


def test_what_is_private_is_listed_nowhere(built):
    exports = {"my_f", "my_alias", "my_up"}
    assert set(built.contents(library="hider")["exports"]) == exports
    assert set(run("llvm-nm-22", "-gj", built.folder() / "hider.bc").split()) == exports
    devlibs("verify", "--dist", built.dist)


def test_constructors_and_destructors_with_debug_information(project, tmp_path):
    sources = {
        "a.cpp": "int seed(); struct S { int n; S() : n(seed()) {} }; extern S s;"
        'extern "C" int get() { return s.n; }',
        "b.cpp": "int seed() { static volatile int n = 6; return n = n + 1; }"
        "struct S { int n; S() : n(seed()) {} }; S s;"
        'extern "C" int my_other() { return s.n; }'
        "__attribute__((destructor)) static void stop() { s.n = 0; }",
    }
    project.matrix("gfx1100: 32").library(sources, "flags: -g\nexports: [get, my_*]").build()
    for route, bitcode in linked(project, tmp_path, ["my_other", "get"]).items():
        assert computed(bitcode, 2) == [7, 7] and "llvm.global_dtors" in ir_of(bitcode), route


def test_aliases_and_the_drivers_functions_on_nvidia(project):
    source = f"""
    float f(float x) {{ return x * 2; }} float g(float) __attribute__((alias("f")));
    {WEAK} float w(float x) {{ return x + 1; }} {WEAK} float v(float) __attribute__((alias("w")));
    void *malloc(unsigned long); void *fresh(void) {{ return malloc(8); }}"""
    project.matrix("sm_90: 32").library({"a.c": source}).build()
    devlibs("verify", "--dist", project.dist)
    kernel = """float f(float), g(float), v(float); float w(float x) { return 0; }
    __attribute__((nvptx_kernel)) void k(int *o) { o[0] = g(3), o[1] = v(3); }"""
    bitcode = Multilib(project.dist).link(project.write("k.c", kernel), "sm_90", emit="bitcode")
    assert computed(bitcode, 2) == [6, 4]
    assert "malloc, which nothing defines" in project.matrix("gfx90a: 64").refusal()


def test_a_librarys_math_calls_reach_the_c_function_that_it_or_a_needed_one_defines(
    project, tmp_path
):
    own = {
        "sin.c": "float sinf(float x) { return 100; }",
        "cos.c": "float quick(float); float cosf(float x) { return quick(x) + 1; }",
        "quick.c": "float cosf(float); float quick(float x) { return cosf(x); }",
        "pow.c": "double pow(double x, double y) { return 7; }",
        "use.c": "float sinf(float); volatile float zero; int own(void) { return sinf(zero); }",
    }
    user = (
        "double pow(double, double); volatile double two = 2; int far(void) { return pow(3, two); }"
    )
    project.matrix("gfx1100: 32").library(own, name="m").library({"u.c": user}, "needs: m").build()
    routes = linked(project, tmp_path, ["own", "far"])
    assert [computed(bitcode, 2) for bitcode in routes.values()] == [[100, 7]] * 4
    assert re.search(r"@quick\(.*\n.* @llvm.cos", project.ir(library="m"))


def test_calls_that_differ_harmlessly_link_as_with_clang(project, tmp_path):
    defined = "int few(int x, int unused) { return x; } int many(int x) { return x + 1; }"
    used = "int few(int), many(int, int); int both(void) { return few(10) + many(1, 9); }"
    project.matrix("gfx1100: 32").library({"a.c": defined, "b.c": used}).build()
    for route, bitcode in linked(project, tmp_path, ["both"]).items():
        assert computed(bitcode, 1) == [12], route


def test_math_and_the_compilers_helpers_are_left_to_the_link(project):
    source = (
        "float tgammaf(float); _Complex float f(_Complex float z) { return z * z + tgammaf(z); }"
    )
    project.matrix("gfx1100: 32").library({"a.c": source}).build()
    assert {"__mulsc3", "tgammaf"} <= set(re.findall(r"declare .*@(\w+)", project.ir()))


def test_the_hosts_variable_on_nvidia(project):
    project.matrix("sm_90: 32").library(LIBRARIES["hosted"][1]).build()
    kernel = "int apart(void); __attribute__((nvptx_kernel)) void k(int *o) { *o = apart(); }"
    ptx = Multilib(project.dist).link(project.write("k.c", kernel), "sm_90").decode()
    assert re.search(r"\.(weak|visible) \.global .* context;", ptx)
    devlibs("verify", "--dist", project.dist)


def test_one_build_reports_every_fault_in_a_librarys_symbols(project):
    sources = {
        "a.c": "float twice(float); int one(void), two(void); int dup;"
        "float f(float x) { return twice(x) + one() + two(); }",
        "b.c": "double twice(double x) { return x * 2; } int dup;",
    }
    said = project.library(sources).refusal()
    assert "f uses twice as `float (float)`, but it is `double (double)` in src/b.c" in said
    assert [said.count(part) for part in ("uses one,", "uses two,", "both define dup")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("first", "settings", "second", "expected"),
    [
        ("int f(int x) { return x; }", ("", "needs: a"), "int f(void); int g(void) { return f(); }", "g uses f as `i32 ()`, but it is `i32 (i32)` in a"),
        (f"{WEAK} int f(void) {{ return 1; }} int g(void) {{ return f(); }}", ("", ""), "long f(void) { return 1; }", "g uses f as `i32 ()`, but it is `i64 ()` in b"),
        ("int f(void) { return 1; } int api;", ("exports: api", "needs: a"), "int f(void); int g(void) { return f(); }", "uses f, which is private to a"),
        ("int my_sine;", ("exports: my_sin", ""), "", "library.yaml:2: my_sin matches no symbol of this library; did you mean my_sine?"),
        ('__attribute__((constructor, target("gfx12-insts"))) static void s(void) { __builtin_amdgcn_s_sleep(1); }', ("", ""), "", "a constructor or `used` static needs gfx12-insts"),
    ],
)  # fmt: skip
def test_refusals(project, first, settings, second, expected):
    project.matrix("gfx1100: 32").library({"a.c": first}, settings[0], "a")
    assert expected in project.library({"b.c": second}, settings[1], "b").refusal()


def test_a_private_function_cannot_be_called(built):
    kernel = built.write("k.c", "int unused(void); int k(void) { return unused(); }")
    assert "undefined" in refusal(
        "link", kernel, "--dist", built.dist, "--mcpu", "gfx1100", "-o", "-"
    )


def test_a_static_in_bitcode_is_no_control(project, tmp_path):
    ir = """@tile = internal addrspace(1) global i32 3
    define i32 @"\\01f"() { %n = atomicrmw add ptr addrspace(1) @tile, i32 1 monotonic  ret i32 %n }"""
    project.matrix("gfx1100: 32", "controls: {tile: 8}").library({"a.bc": bitcode_of(ir)}).build()
    assert {computed(bc, 1)[0] for bc in linked(project, tmp_path, ["f"]).values()} == {3}
