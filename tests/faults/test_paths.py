"""Folders and files as people name and keep them."""

import os
import stat

import pytest

from support import SCONS, Project, devlibs, digests, run

AWKWARD = """a b 'c' "d" $HOME ${x} #e é;%s"""
BODY = '#include "the #1 héader.h"\nint {}(void) {{ return VALUE; }}'


def filled(root):
    names = [f"{AWKWARD}.c", "-dash.c", "[x].c", "$TARGET.c"]
    sources = {name: BODY.format(f"f{number}") for number, name in enumerate(names)}
    return Project(root).library(
        sources | {"the #1 héader.h": "#define VALUE 1"}, "flags: -DTEXT=$(true);`true`"
    )


def test_awkward_names_give_the_same_build(tmp_path):
    (plain := filled(tmp_path / "plain")).build()
    (awkward := filled(tmp_path / AWKWARD)).build("--cache", awkward.root / "cache")
    assert list(awkward.contents()["exports"]) == ["f0", "f1", "f2", "f3"]
    assert digests(awkward.dist) == digests(plain.dist) and list(
        (awkward.root / "cache").rglob("*.pack")
    )
    awkward.write("libs/lib/src/the #1 héader.h", "#define VALUE 77")
    awkward.build()
    assert awkward.ir().count("ret i32 77") == 4


def test_init_then_scons_in_an_awkward_folder(tmp_path):
    devlibs("init", root := tmp_path / AWKWARD, "--name", "votes")
    run(*SCONS, cwd=root)
    assert "gfx1100 wave64" in devlibs("check", root / "kernel.hsaco")
    assert "votes_count" in Project.contents(Project(root), "gfx942", 64, "votes")["exports"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "latin-1"])
def test_sources_as_editors_save_them(project, encoding):
    sources = {
        f"{n}.c": f'// café\r\n#include "a.h"\r\nint f{n}(void) {{ return A; }}'.encode(encoding)
        for n in range(3)
    }
    project.library(sources | {"a.h": "#define A \\\r\n 7\r\n".encode(encoding)}).build()
    assert project.ir().count("ret i32 7") == 3


def test_symbolic_links(project, tmp_path):
    real = Project(tmp_path / "real").library(
        {"a.c": '#include "../../x.h"\nint f(void) { return X; }'}
    )
    real.write("libs/x.h", "#define X 5")
    (real.root / "libs/lib/src/again.c").symlink_to("a.c")
    (real.root / "libs/lib/src/loop").symlink_to(".")
    (project.root / "libs").mkdir()
    (project.root / "libs/lib").symlink_to(real.root / "libs/lib")
    (tmp_path / "elsewhere").mkdir()
    project.dist.symlink_to(tmp_path / "elsewhere")
    project.build()
    assert "ret i32 5" in project.ir() and project.dist.is_symlink()


def test_a_read_only_source_tree_is_left_as_it_is(project, tmp_path):
    project.library({"a.c": "int f(void) { return 1; }"})

    def state():
        return {path: path.stat().st_mtime_ns for path in [project.root, *project.root.rglob("*")]}

    for path in (before := state()):
        os.chmod(path, path.stat().st_mode & ~(stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH))
    devlibs("build", "--out", tmp_path / "out", cwd=project.root)
    assert state() == before and (tmp_path / "out/devlibs.json").exists()
    run("chmod", "-R", "u+w", project.root)


def test_an_output_that_is_a_file(project):
    mine = project.library({"a.c": ""}).write("dist", "mine")
    assert "is a file" in project.refusal() and mine.read_text() == "mine"
