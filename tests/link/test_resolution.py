"""Symbols resolve as lld resolves them when it is given every object, whatever a kernel calls."""

import re
import subprocess

import numpy as np
import pytest

from devlibs import LinkError, Multilib, SelectionError, simulate
from support import CHECKOUT, Project, devlibs, refusal, run

KERNEL = "__attribute__((amdgpu_kernel)) void k(int *o)"
WEAK = "__attribute__((weak))"
CLANG = ("clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-nogpulib", "-O2")
FIRST = {
    "weak.c": f"""
        {WEAK} int hook(void) {{ return 1; }}
        {WEAK} int only_weak(void) {{ return 3; }}
        int through_hook(void) {{ return hook(); }}
        int through_only_weak(void) {{ return only_weak(); }}""",
    "aliased.c": f"""
        {WEAK} int aliased(void) {{ return 4; }}
        int alias(void) __attribute__((alias("aliased")));""",
    "strong.c": "int strong(void) { return 5; } int table[2] = {6, 6}; static int own(void);",
    "uses.c": "int strong(void); int through_strong(void) { return strong(); }",
    "callback.c": "int callback(int); int through_callback(void) { return callback(1); }",
}
SECOND = {"a.c": "int hook(void) { return 2; } int aliased(void) { return 7; }"}
DECLARED = """int hook(void), only_weak(void), through_hook(void), through_only_weak(void),
    aliased(void), alias(void), strong(void), through_strong(void), through_callback(void);"""


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    """Two sets, which know nothing of each other."""
    root, built = tmp_path_factory.mktemp("sets"), []
    for name, sources in (("first", FIRST), ("second", SECOND)):
        project = Project(root / name).matrix("gfx1100: 32", f"name: {name}")
        project.library(sources, "externals: [callback]", name).build()
        built.append(project.dist)
    return built


def result(dists, tmp_path, *sources, more=(), **options):
    paths = [tmp_path / f"{number}.c" for number in range(len(sources))]
    for path, source in zip(paths, sources, strict=True):
        path.write_text(DECLARED + source)
    linked = Multilib(dists).link([*paths, *more], "gfx1100", emit="bitcode", **options)
    simulate.run(linked, out := np.zeros(1, np.int32), group_size=1)
    return out[0]


def storing(expression):
    return f"{KERNEL} {{ *o = {expression}; }}"


CASES = {
    "strong over another set's weak": (2, storing("through_hook()")),
    "the same with both called": (22, storing("through_hook() * 10 + hook()")),
    "an alias keeps the overridden body": (74, storing("aliased() * 10 + alias()")),
    "a kernel's strong over a weak": (8, "int only_weak(void) { return 8; }" + storing("through_only_weak()")),
    "a kernel's weak over a later weak": (8, f"{WEAK} int only_weak(void) {{ return 8; }}" + storing("through_only_weak()")),
    "a library's strong over a kernel's weak": (5, f"{WEAK} int strong(void) {{ return 8; }}" + storing("strong()")),
    "a library's variable over a common one": (6, "__attribute__((common)) int table[2];" + storing("table[1]")),
    "a static is its own": (95, "static int table = 9;" + storing("table * 10 + through_strong()")),
    "the first of two weak inputs, though larger": (1, f"{WEAK} int w(void) {{ return 1; }} int pad[999] = {{1}};" + storing("w()"), f"{WEAK} int w(void) {{ return 2; }}"),
    "a later input's strong": (2, f"{WEAK} int w(void) {{ return 1; }}" + storing("w()"), "int w(void) { return 2; }"),
    "an inline definition gives way": (5, "inline __attribute__((noinline)) int s(void) { return 5; }" + storing("s()"), "int s(void) { return 5; }"),
    "constructors run in the order of the inputs": (12, "volatile int v; int pad[999] = {1}; __attribute__((constructor)) static void c(void) { v = v * 10 + 1; }" + storing("v"), "extern volatile int v; __attribute__((constructor)) static void c(void) { v = v * 10 + 2; }"),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_the_definition_that_wins(sets, tmp_path, name):
    expected, *sources = CASES[name]
    for order, opt in ((sets, 2), (sets[::-1], 0)):
        assert result(order, tmp_path, *sources, opt=opt) == expected


@pytest.mark.real_tools
def test_lld_agrees(tmp_path):
    """The expected values above, from every object linked as one program."""
    libraries = [tmp_path / f"lib-{name}" for name in (FIRST | SECOND) if name != "callback.c"]
    for path in libraries:
        path.write_text((FIRST | SECOND)[path.name[4:]])
    run("clang-22", "-O2", "-c", *libraries, cwd=tmp_path)
    main = "void k(int *); int main(void) { int o; k(&o); return o; }"
    (tmp_path / "main.c").write_text(main)
    for name, (expected, *sources) in CASES.items():
        for number, source in enumerate(sources):
            plain = source.replace("__attribute__((amdgpu_kernel))", "")
            (tmp_path / f"{number}.c").write_text(DECLARED + plain)
        inputs = [f"{number}.c" for number in range(len(sources))]
        objects = [path.with_suffix(".o") for path in libraries]
        run("clang-22", "-fuse-ld=lld", "main.c", *inputs, *objects, cwd=tmp_path)
        assert subprocess.run(tmp_path / "a.out").returncode == expected, name


def test_sets_and_libraries_narrow_a_link(sets, tmp_path):
    kernel = storing("through_hook()")
    assert result(sets, tmp_path, kernel, sets=["first"]) == 1
    assert result(sets, tmp_path, kernel, libraries=["first"]) == 1
    with pytest.raises(SelectionError, match="no set frist; did you mean first"):
        result(sets, tmp_path, kernel, sets=["frist"])
    dists = ("--dist", sets[0], "--dist", sets[1])
    command = ("link", tmp_path / "0.c", *dists, "--mcpu", "gfx1100", "--emit", "ir", "-o", "-")
    assert "store i32 2" in devlibs(*command)
    assert "store i32 1" in devlibs(*command, "--set", "first")
    assert "undefined in the kernel and in second" in refusal(*command, "--library", "second")
    assert re.findall(r"^(\w+) gfx1100", devlibs("verify", *dists), re.M) == ["first", "second"]


def test_a_librarys_call_of_the_kernel_is_checked(sets, tmp_path):
    kernel = storing("through_callback()")
    assert result(sets, tmp_path, "int callback(int x) { return x + 1; }" + kernel) == 2
    with pytest.raises(LinkError, match=r"through_callback uses callback as `i32 \(i32\)`, but"):
        result(sets, tmp_path, "float callback(float x) { return x; }" + kernel)


@pytest.mark.real_tools
def test_a_users_archive(sets, tmp_path):
    members = {
        "a": "int b(void), strong(void); int a(void) { return b() * 10 + strong(); }",
        "b": "static int n = 3; int b(void) { return n++; } int callback(int x) { return n; }",
        "unused": "int nowhere(void); int unused(void) { return nowhere(); }",
    }
    for name, source in members.items():
        run(*CLANG, "-emit-llvm", "-c", "-xc", "-", "-o", tmp_path / f"{name}.bc", input=source)
    run("llvm-ar-22", "rcS", "lib.a", *(f"{name}.bc" for name in members), cwd=tmp_path)
    kernel = "int a(void);" + f"{KERNEL} {{ *o = a() * 10; *o += through_callback(); }}"
    assert result(sets, tmp_path, kernel, more=[tmp_path / "lib.a"]) == 354
    with pytest.raises(LinkError, match=r"0.c and .*lib.a\(b.bc\) both define callback"):
        result(
            sets, tmp_path, "int callback(int x) { return 0; }" + kernel, more=[tmp_path / "lib.a"]
        )


def test_a_format_1_build_links_beside_a_newer_set(small_dist, tmp_path):
    old = CHECKOUT / "tests/project/format-1/built"
    kernel = "int scaled_size(void), wave_size(void);" + storing("CALLS")
    alone = result(old, tmp_path, kernel, wave=64, flags=["-DCALLS=scaled_size()"])
    both = ["-DCALLS=scaled_size()+wave_size()"]
    assert result([small_dist, old], tmp_path, kernel, wave=64, flags=both) == alone + 64 > 64
