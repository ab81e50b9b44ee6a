"""Every route to a build gives the bytes of a clean one, and does no more than it must."""

import shutil

import pytest

from support import Project, devlibs, digests

SOURCES = {
    "a.c": '#include "a.h"\nint a(void) { return VALUE + __builtin_amdgcn_wavefrontsize(); }',
    "a.h": "#include <deep.h>",
    "b.c": "int b(void) { return 2; }",
}


@pytest.fixture
def built(project):
    project.library(SOURCES).write("libs/lib/include/deep.h", "#define VALUE 1")
    project.library({"c.c": "int c(void) { return 3; }"}, name="other").build()
    return project


def clean_build(project, tmp_path):
    devlibs("build", project.root, "--out", tmp_path / "clean")
    return digests(tmp_path / "clean")


def test_edit_a_header_rebuild_and_rebuild_again(built, tmp_path):
    untouched = (built.folder() / "libother.a").stat().st_ino
    built.write("libs/lib/include/deep.h", "#define VALUE 100")
    assert "3 written" in built.build("-j16")
    assert "ret i32 132" in built.ir()
    assert (built.folder() / "libother.a").stat().st_ino == untouched
    assert digests(built.dist) == clean_build(built, tmp_path)
    assert "nothing to do" in built.build()


@pytest.mark.parametrize("lost", ["libother.a", "lto.cfg", "oclc_isa_version_1100.bc"])
def test_an_edit_restores_a_lost_file_that_it_would_not_have_made_again(built, tmp_path, lost):
    built.library({"m.c": "int m(void) { return 4; }"}, name="ocml")
    built.library({"k.c": "int k(void) { return 5; }"}, name="ockl").build()
    for path in built.dist.rglob(lost):
        path.unlink()
    built.write("libs/lib/include/deep.h", "#define VALUE 100")
    built.build()
    assert (built.folder() / lost).is_file()
    assert digests(built.dist) == clean_build(built, tmp_path)


@pytest.mark.parametrize("stage", ["lib/library", "other/library", "other/linked", "output"])
@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-9] + b"x" * 9])
def test_an_edit_outlives_damage_in_the_build_folder(built, tmp_path, stage, damage):
    stored = built.root / f"dist.build/{stage}.pack"
    stored.write_bytes(damage(stored.read_bytes()))
    for path in built.dist.rglob("libother.a"):
        path.unlink()
    built.write("libs/lib/include/deep.h", "#define VALUE 100")
    built.build()
    assert digests(built.dist) == clean_build(built, tmp_path)


def test_a_new_math_export_reaches_the_files_for_stock_tools(built, tmp_path):
    assert "-fno-builtin-sinf" not in (built.folder() / "lto.cfg").read_text()
    built.write("libs/lib/src/b.c", "float sinf(float x) { return x; }")
    built.build()
    assert "-fno-builtin-sinf" in (built.folder() / "lto.cfg").read_text()
    assert digests(built.dist) == clean_build(built, tmp_path)


def test_an_edit_that_changes_no_code_rewrites_no_variant(built):
    built.write("libs/lib/src/b.c", "// A comment.\n" + SOURCES["b.c"])
    assert "nothing to do" in built.build()


def test_changes_to_sources_flags_and_matrix(built, tmp_path):
    (built.root / "libs/lib/src/b.c").unlink()
    built.library({"new.c": "int fresh(void) { return NEW; }"}, "flags: -DNEW=5")
    built.matrix("gfx1100: [32], gfx942: 64").build()
    assert list(built.contents()["exports"]) == ["a", "fresh"]
    built.library({}, "flags: -DNEW=6").build()
    assert "ret i32 6" in built.ir()
    assert digests(built.dist) == clean_build(built, tmp_path)


@pytest.mark.parametrize(
    ("include", "settings", "header"),
    [
        ('#define NAME "x.h"\n#include NAME', "", "src/x.h"),
        ("#include NAME", "flags: ['-DNAME=\"../else/x.h\"']", "else/x.h"),
        ("# /* why */ include \\\n <x.h>", "flags: -isystem else", "else/x.h"),
        ("", "flags: -include else/x.h", "else/x.h"),
    ],
)
def test_a_header_is_found_however_it_is_included(project, include, settings, header):
    project.matrix("gfx1100: 32").library(
        {"a.c": f"{include}\nint f(void) {{ return X; }}"}, settings
    )
    for value in (1, 2):
        project.write(f"libs/lib/{header}", f"#define X {value}")
        project.build()
        assert f"ret i32 {value}" in project.ir()


def test_a_header_that_appears_is_noticed(project):
    source = '#if __has_include("x.h")\nint f(void) { return 1; }\n#endif'
    project.matrix("gfx1100: 32").library({"a.c": source}).build()
    project.write("libs/lib/src/x.h", "")
    project.build()
    assert "f" in project.contents()["exports"]


def test_a_cache_serves_another_checkout_but_never_with_other_headers(built, tmp_path):
    def checkout(name):
        copy = Project(tmp_path / name)
        shutil.copytree(built.root / "libs", copy.root / "libs")
        return copy

    cache = ("--cache", tmp_path / "cache")
    checkout("first").build(*cache)
    entries = {path: path.stat().st_mtime_ns for path in (tmp_path / "cache").rglob("*.pack")}
    (second := checkout("second")).build(*cache)
    assert digests(second.dist) == digests(built.dist)
    assert set(entries) == set((tmp_path / "cache").rglob("*.pack")) and entries

    (third := checkout("third")).write("libs/lib/include/deep.h", "#define VALUE 100")
    third.build(*cache)
    assert "ret i32 132" in third.ir()

    for path in entries:
        path.write_bytes(path.read_bytes()[:-40] + bytes(40))
    (fourth := checkout("fourth")).build(*cache)
    assert digests(fourth.dist) == digests(built.dist)


def test_a_subset_leaves_the_other_variants_alone(built):
    before = digests(built.folder("gfx90a", 64))
    built.write("libs/lib/include/deep.h", "#define VALUE 100")
    assert "2 variants" in built.build("--target", "gfx1100")
    assert digests(built.folder("gfx90a", 64)) == before and "ret i32 132" in built.ir()
    assert "1 written" in built.build()
    assert "not in the matrix; add `gfx942: [64]`" in built.refusal("--target", "gfx942")


def test_what_leaves_the_yaml_leaves_the_output_and_nothing_else_does(built):
    theirs = [
        "dist/notes.txt",
        "dist/include/mine.h",
        "dist/amdgcn-amd-amdhsa/gfx1100/wave32/mine/x",
        "dist/amdgcn-amd-amdhsa/gfx1100/wave64/mine",
    ]
    for name in theirs:
        built.write(name, "mine")
    shutil.rmtree(built.root / "libs/lib")
    built.matrix("gfx1100: 32").build()
    assert all((built.root / name).read_text() == "mine" for name in theirs)
    assert not built.folder("gfx90a", 64).parent.exists()
    assert [path.name for path in built.folder("gfx1100", 64).iterdir()] == ["mine"]
    assert not list(built.dist.rglob("*liblib*")) and not (built.dist / "include/deep.h").exists()


def test_a_file_of_the_users_is_never_overwritten(project):
    project.library(SOURCES).write("libs/lib/include/deep.h", "#define VALUE 1")
    mine = project.write("dist/include/deep.h", "mine")
    assert "is in the way" in project.refusal()
    assert mine.read_text() == "mine"


def test_the_output_may_be_the_librarys_own_folder(project):
    header = project.library(SOURCES).write("libs/lib/include/deep.h", "#define VALUE 1")
    project.build("--out", project.root / "libs/lib")
    project.library({}, "include: include\nheaders: []").build("--out", project.root / "libs/lib")
    assert header.read_text() == "#define VALUE 1"
