"""Everything that a compile reads, or looks for in vain, is followed."""

import os
import re
import resource
import shutil
import time

import pytest

from devlibs.llvm.toolchain import Toolchain
from support import bitcode_of, digests

CLANG = " ".join(Toolchain().compiler().driver)
RETURNS_V = "int f(void) { return V; }"


@pytest.fixture
def one(project):
    return project.matrix("gfx1100: 32")


def value(project, *arguments, **options):
    project.build("--cache", project.root / "cache", *arguments, **options)
    return int(re.search(r"@f\(.*\n  ret i32 (\d+)", project.ir())[1])


def values(project, file, texts, *arguments):
    """After each edit, and then once more from the cache alone."""
    found = []
    for text in texts:
        project.write(file, text)
        found.append(value(project, *arguments))
    for folder in ("dist", "dist.build"):
        shutil.rmtree(project.root / folder)
    return [*found, value(project, *arguments)]


def linked(number):
    ir = f'target triple = "amdgcn-amd-amdhsa"\ndefine i32 @g() {{ ret i32 {number} }}'
    return bitcode_of(ir)


@pytest.mark.parametrize(
    ("opening", "settings", "file", "content"),
    [
        ("#define S(x) #x\n#include S(../../../v.h)", "", "../../v.h", "#define V {}".format),
        ("#include <v.h>", 'flags: ["-Wp,-Isys"]', "sys/v.h", "#define V {}".format),
        ("", "flags: -imacros v.h", "v.h", "#define V {}".format),
        ("", 'flags: "@flags.txt"', "flags.txt", "-DV={}".format),
        ("", "flags: --config=./my.cfg", "my.cfg", "-DV={}".format),
        ("int g(void);\n#define V g()", "flags: -Xclang -mlink-builtin-bitcode -Xclang g.bc", "g.bc", linked),
        ('static const char v[] = {\n#embed "v.bin"\n};\n#define V v[0]', "flags: -std=c23", "src/v.bin", lambda n: bytes([n])),
    ],
    ids=["computed", "-Wp", "-imacros", "response file", "config file", "bitcode", "#embed"],
)  # fmt: skip
def test_a_file_that_the_compiler_reads(one, opening, settings, file, content):
    one.library({"f.c": f"{opening}\n{RETURNS_V}"}, settings)
    assert values(one, f"libs/lib/{file}", map(content, (1, 2))) == [1, 2, 2]


@pytest.mark.parametrize("appearing", ["src/sub/v.h", "first/sub/v.h", "absent/sub/v.h"])
def test_a_header_that_appears_earlier_on_the_search_path(one, appearing):
    one.library({"f.c": f'#include "sub/v.h"\n{RETURNS_V}'}, "flags: -Iabsent -Ifirst -Ilast")
    one.write("libs/lib/first/other.h", "")
    one.write("libs/lib/last/sub/v.h", "#define V 1")
    assert value(one) == 1
    assert values(one, f"libs/lib/{appearing}", ["#define V 2"]) == [2, 2]


@pytest.mark.parametrize(
    "test",
    [
        '#if __has_include("../far/v.h")',
        '#define HAS(x) __has_include(x)\n#if HAS("../far/v.h")',
        '#define NAME "../far/v.h"\n#if __has_include /* why */ (NAME)',
        '#define HAS __has_include\n#if HAS("../far/v.h")',
    ],
)
def test_a_header_that_is_only_asked_for(one, test):
    one.library({"f.c": f"{test}\n#define V 2\n#else\n#define V 1\n#endif\n{RETURNS_V}"})
    assert value(one) == 1
    header = one.write("libs/lib/far/v.h", "")
    assert value(one) == 2
    header.unlink()
    assert value(one) == 1


def test_a_file_of_the_same_size_and_age(one):
    long_ago = time.time() - 30 * 86400
    for number in (1, 2):
        source = one.library({"f.c": RETURNS_V.replace("V", str(number))}).root / "libs/lib/src/f.c"
        os.utime(source, (long_ago, long_ago))
        assert value(one) == number


def test_what_a_wrapper_adds_counts_wherever_it_comes_from(one):
    wrapper = one.write("cc", f'#!/bin/sh\nexec {CLANG} "$@" $(cat {one.root}/extra)\n')
    wrapper.chmod(0o755)
    one.library({"f.c": RETURNS_V})
    assert values(one, "extra", ["-DV=1", "-DV=2"], "--clang", wrapper) == [1, 2, 2]


@pytest.mark.parametrize(
    ("expression", "file", "text"),
    [("helper.N", "helper.py", "N = {}"), ("open(here + '/n.txt').read()", "n.txt", "{}")],
)
def test_what_a_hook_imports_or_reads(project, expression, file, text):
    opening = "import os, sys\nsys.path.insert(0, here := os.path.dirname(__file__))\nimport helper"
    project.write("h.py", f"{opening}\ndef h(ir): return ir.replace('77', str({expression}))")
    project.write("helper.py", "")
    project.matrix("gfx1100: 32", "pipeline: {optimizer-last: 'h.py:h'}")
    project.library({"f.c": RETURNS_V.replace("V", "77")})
    assert values(project, file, map(text.format, (1, 2))) == [1, 2, 2]


@pytest.mark.parametrize("edited", ["f.c", "v.h"])
def test_an_edit_during_a_build_poisons_nothing(project, edited):
    """A hook runs after the compile and before its result is stored. This one edits, once."""
    before = {"f.c": f'#include "v.h"\n{RETURNS_V}', "v.h": "#define V 1"}
    path, after = project.root / "libs/lib/src" / edited, before[edited].replace("V", "V + 1", 1)
    after = after if edited == "f.c" else "#define V 2"
    hook = f"def h(ir):\n    if 'ret i32 1' in ir and not os.path.lexists(mark := {str(project.root / 'done')!r}):\n        os.mkdir(mark); open({str(path)!r}, 'w').write({after!r})"
    project.write("h.py", f"import os\n{hook}")
    project.matrix("gfx1100: 32", "pipeline: {optimizer-last: 'h.py:h'}").library(before)
    assert value(project) == 2
    assert values(project, f"libs/lib/src/{edited}", [before[edited]]) == [1, 1]


def test_a_failure_is_neither_kept_nor_shared(project):
    """The hook stands for a machine that runs out of memory once: its inputs never change."""
    project.write("h.py", "import resource\ndef h(ir):\n    assert resource.getrlimit(resource.RLIMIT_NOFILE)[0] != 777")  # fmt: skip
    project.matrix("gfx1100: 32", "pipeline: {optimizer-last: 'h.py:h'}")
    project.library({"f.c": RETURNS_V.replace("V", "1")})
    limited = lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (777, 777))  # noqa: E731
    assert "AssertionError" in project.refusal(
        "--cache", project.root / "cache", preexec_fn=limited
    )
    assert value(project) == 1


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        ("-fmodules", "-fmodules"),
        ("-Xclang -load -Xclang plugin.so", "-load"),
        ("-ivfsoverlay files.yaml", "-ivfsoverlay"),
        ('"-Wp,@more.txt"', "@more.txt"),
        ("-fpass-plugin=plugin.so", "-fpass-plugin"),
        ('"@target.txt"', "gfx1030"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(one, flags, named):
    one.write("libs/lib/target.txt", "-mcpu=gfx1030")
    one.write("libs/lib/files.yaml", "{version: 0, roots: []}")
    assert named in one.library({"f.c": ""}, f"flags: {flags}").refusal()


def test_a_users_files_in_the_build_folder_stay(one):
    names = ["lib/shard-0.pack", "lib/library.pack", "output.pack", "devlibs-scratch/notes.txt"]
    theirs = [one.write(f"dist.build/{name}", "mine") for name in names]
    assert value(one.library({"f.c": RETURNS_V}, "flags: -DV=1")) == 1
    assert "nothing to do" in one.build()
    assert [path.read_text() for path in theirs] == ["mine"] * 4


def test_someone_elses_compile_commands_stay(one):
    one.library({"f.c": RETURNS_V}, "flags: -DV=1").build("--compile-commands")
    one.library({}, "flags: -DV=2").build("--compile-commands")
    assert "-DV=2" in (one.root / "compile_commands.json").read_text()
    theirs = one.write("compile_commands.json", "[]")
    assert "is in the way" in one.refusal("--compile-commands") and theirs.read_text() == "[]"


def test_only_headers_ship_and_all_of_them(one):
    shipped = {
        "a.h": '#include "table.dat"',
        "table.dat": "1, 2",
        "traits": "// A comment.\n#pragma once",
        "kernel.cl": "#ifndef K\n#define K\n#endif",
    }
    private = [".git/config", "a.h~", "a.h.orig", "Makefile", "secrets.env", "config.h.in"]
    for name, text in (shipped | dict.fromkeys(private, "# if you must")).items():
        one.write(f"libs/lib/include/{name}", text)
    (one.root / "libs/lib/include/sub").symlink_to(one.write("common/h.h", "").parent)
    one.library({"f.c": ""}).build()
    assert set(digests(one.dist / "include")) == {*shipped, "sub/h.h"}


def test_links_that_lead_in_circles(one):
    one.library({"f.c": RETURNS_V}, "flags: -DV=1")
    folders = [one.root / f"libs/lib/src/{number}" for number in range(12)]
    for folder in folders:
        folder.mkdir()
        (folder / "up").symlink_to("..")
    assert value(one, timeout=60) == 1
    for folder in folders:
        for other in folders:
            (folder / f"to-{other.name}").symlink_to(other)
    assert "in more than 64 ways" in one.refusal(timeout=60)


def test_one_file_that_is_linked_into_two_folders_is_built_in_each(one):
    template = one.write("t.c", '#include "name.h"\nint NAME(void) { return 1; }')
    one.library({f"{name}/name.h": f"#define NAME {name}" for name in "xy"})
    for name in "xy":
        (one.root / f"libs/lib/src/{name}/t.c").symlink_to(template)
    one.build()
    assert list(one.contents()["exports"]) == ["x", "y"]
