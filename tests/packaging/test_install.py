"""devlibs install and uninstall."""

import json
import os
import shutil
import subprocess

import pytest

from support import DEVLIBS, attempt, devlibs, digests, refusal, run, variant_folder

ROOT = "lib/devlibs/lib/llvm-22"


@pytest.fixture
def prefix(tmp_path):
    return tmp_path / "a 'prefix' $HOME #1 é"


def install(dist, prefix, *more, **options):
    return devlibs("install", "--dist", dist, "--prefix", prefix, *more, **options)


def installed(prefix):
    listed = json.loads(devlibs("list", "--dist", prefix, "--json"))
    return [f"{variant['target_id']}/{variant['wave']}" for variant in listed]


def test_an_installation_is_the_build_and_its_lists_say_so(small, prefix):
    install(small.dist, prefix)
    built, there = digests(small.dist), digests(prefix / ROOT)
    built = {name: sha for name, sha in built.items() if not name.startswith("devlibs")}
    assert {name: sha for name, sha in there.items() if "file-lists/" not in name} == built
    lists = sorted((prefix / ROOT / "file-lists").iterdir())
    listed = dict(
        line.split("  ")[::-1] for path in lists for line in path.read_text().splitlines()
    )
    assert listed == {
        n: sha for n, sha in digests(prefix / "lib").items() if "file-lists/" not in n
    }
    assert "pkgconfig/devlibs-lib-llvm-22-gfx1100-wave64.pc" in listed


def test_a_staged_tree_works_after_a_move_and_names_no_folder(small, tmp_path):
    stage, moved = tmp_path / "staging-area", tmp_path / "moved"
    install(small.dist, "/usr", "--libdir", "lib64", "--destdir", stage)
    (stage / "usr").rename(moved)
    assert not any(stage.iterdir())
    for path in filter(os.path.isfile, moved.rglob("*")):
        assert b"staging-area" not in path.read_bytes()
        assert bytes(small.root) not in path.read_bytes()
    found = os.environ | {"DEVLIBS_PATH": str(moved)}
    chosen = json.loads(devlibs("select", "--mcpu", "gfx1100", "--json", env=found))
    assert chosen["directory"].startswith(f"{moved}/lib64/devlibs/lib/llvm-22/")
    devlibs("link", small.root / "kernel.c", "--mcpu", "gfx1100", "-o", tmp_path / "k", env=found)
    assert b"run.kd" in (tmp_path / "k").read_bytes()


@pytest.mark.real_tools
def test_cmake_and_pkg_config_find_a_moved_tree(small, tmp_path):
    install(small.dist, "/usr", "--destdir", tmp_path / "stage")
    moved = (tmp_path / "stage/usr").rename(tmp_path / "moved")
    folder = variant_folder(moved / ROOT, "gfx1100", 64)
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(user NONE)\nfind_package(devlibs REQUIRED)\n"
        'devlibs_select(gpu MCPU gfx1100 WAVE 64)\nfile(WRITE found "${gpu_DIRECTORY}")\n'
    )
    run("cmake", "-S", tmp_path, "-B", tmp_path / "b", f"-DCMAKE_PREFIX_PATH={moved}")
    assert folder.samefile((tmp_path / "found").read_text())
    found = os.environ | {"PKG_CONFIG_PATH": f"{moved}/lib/pkgconfig"}
    flags = run("pkg-config", "--cflags-only-I", "devlibs-lib-llvm-22-gfx1100-wave64", env=found)
    assert (moved / ROOT / "include").samefile(flags.split()[0].removeprefix("-I"))


def test_destdir_comes_from_the_environment_and_holds_any_libdir(small, tmp_path):
    staged = os.environ | {"DESTDIR": str(tmp_path)}
    install(small.dist, tmp_path / "p", "--libdir", f"/..{tmp_path}/lib64", env=staged)
    assert (tmp_path / tmp_path.relative_to("/") / "lib64/devlibs/lib/llvm-22").is_dir()
    assert not (tmp_path / "lib64").exists() and not (tmp_path / "p").exists()


def test_everyone_can_read_it_whatever_the_umask(small, prefix):
    install(small.dist, prefix, umask=0o077)
    modes = {(path.is_dir(), path.stat().st_mode & 0o777) for path in (prefix, *prefix.rglob("*"))}
    assert modes == {(True, 0o755), (False, 0o644)}


def test_the_home_prefix_is_searched_and_another_gets_a_hint(small, tmp_path):
    home = os.environ | {"HOME": str(tmp_path)}
    assert "DEVLIBS_PATH" not in install(small.dist, "~/.local", env=home)
    assert f"{tmp_path}/.local/{ROOT}/" in devlibs("select", "--mcpu", "gfx90a", env=home)
    assert "DEVLIBS_PATH" in install(small.dist, tmp_path / "opt", env=home)


def test_families_built_apart_and_installed_at_once_equal_the_whole(small, tmp_path, prefix):
    families = ["gfx90a,gfx1030", "gfx11-generic,gfx1100"]
    for family in families:
        small.build("--out", tmp_path / family, "--target", family)
    commands = [[*DEVLIBS, "install", "--dist", tmp_path / f, "--prefix", prefix] for f in families]
    assert [each.wait() for each in list(map(subprocess.Popen, commands))] == [0, 0]
    install(small.dist, tmp_path / "whole")
    assert digests(prefix) == digests(tmp_path / "whole")


def test_installing_again_replaces_what_changed_and_removes_what_went(copy, prefix, tmp_path):
    install(copy.dist, prefix)
    (copy.root / "libs/lib/include/lib/lib.h").rename(copy.root / "libs/lib/include/new.h")
    copy.library({"once.c": "int once(int x) { return x; }"}, name="extra").build()
    (variant_folder(prefix / ROOT, "gfx90a", 64) / "variant.json").write_text("damaged")
    assert "variant.json had been changed; it is mended" in install(copy.dist, prefix)
    assert [path.read_text() for path in (prefix / ROOT / "kept").iterdir()] == ["damaged"]
    shutil.rmtree(prefix / ROOT / "kept")
    install(copy.dist, tmp_path / "fresh")
    assert digests(prefix) == digests(tmp_path / "fresh")


def test_uninstall_removes_just_our_files(small, prefix):
    theirs = ["lib/libz.so", "lib/pkgconfig/z.pc", f"{ROOT}/include/mine.h"]
    theirs.append(f"{ROOT}/amdgcn-amd-amdhsa/gfx90a/wave64/notes.txt")
    for name in theirs:
        (prefix / name).parent.mkdir(parents=True, exist_ok=True)
        (prefix / name).write_text("not from devlibs")
    install(small.dist, prefix)
    (prefix / (edited := f"{ROOT}/include/lib/lib.h")).write_text("edited")
    assert f"kept {prefix / edited}" in devlibs("uninstall", "--prefix", prefix)
    assert sorted(digests(prefix)) == sorted([*theirs, edited])
    assert "found no file list" in refusal("uninstall", "--prefix", prefix)


def test_uninstalling_a_target_leaves_what_installing_the_rest_gives(small, prefix, tmp_path):
    install(small.dist, prefix)
    assert "name gfx11-generic" in refusal("uninstall", "--prefix", prefix, "--target", "gfx1101")
    devlibs("uninstall", "--prefix", prefix, "--target", "gfx1100,gfx1030")
    assert installed(prefix) == ["gfx90a/64", "gfx11-generic/32"]
    install(small.dist, tmp_path / "rest", "--target", "gfx90a,gfx11-generic")
    assert digests(prefix) == digests(tmp_path / "rest")
    devlibs("uninstall", "--prefix", prefix, "--target", "gfx90a,gfx11-generic")
    assert not digests(prefix) and not (prefix / "lib/devlibs").exists()


@pytest.mark.parametrize("name", ["include/lib/lib.h", "amdgcn-amd-amdhsa/gfx90a/wave64/lib.bc"])
def test_a_file_in_the_way_stops_it_before_anything_is_written(small, prefix, name):
    (theirs := prefix / ROOT / name).parent.mkdir(parents=True)
    theirs.write_text("not from devlibs")
    before = digests(prefix)
    assert f"{theirs} is in the way" in refusal("install", "--dist", small.dist, "--prefix", prefix)
    assert digests(prefix) == before


def test_an_equal_file_of_another_package_is_not_taken_over(small, prefix):
    shutil.copytree(small.dist / "include", prefix / ROOT / "include")
    before = digests(prefix)
    install(small.dist, prefix)
    devlibs("uninstall", "--prefix", prefix)
    assert digests(prefix) == before


def test_a_damaged_build_is_refused_and_the_installed_variant_stays_whole(copy, prefix):
    install(copy.dist, prefix)
    before = digests(prefix)
    copy.library({"twice.c": "int twice(int x) { return x + x; }"}).build()
    for path in copy.dist.rglob("liblib.a"):
        path.write_bytes(b"!<arch>\n")
    said = refusal("install", "--dist", copy.dist, "--prefix", prefix)
    assert "liblib.a has changed since it was built" in said
    assert {n: sha for n, sha in digests(prefix).items() if "file-lists" not in n} == {
        n: sha for n, sha in before.items() if "file-lists" not in n
    }


@pytest.mark.parametrize("cure", ["install", "uninstall"])
def test_an_install_that_stopped_halfway_can_be_finished_or_undone(small, copy, tmp_path, cure):
    (copy.folder("gfx1100", 64) / "lto.cfg").unlink()
    assert "lto.cfg" in refusal("install", "--dist", copy.dist, "--prefix", tmp_path / "p")
    assert "gfx90a/64" in installed(tmp_path / "p") and "gfx1100/64" not in installed(
        tmp_path / "p"
    )
    if cure == "install":
        for name in ("p", "fresh"):
            install(small.dist, tmp_path / name)
        assert digests(tmp_path / "p") == digests(tmp_path / "fresh")
    else:
        devlibs("uninstall", "--prefix", tmp_path / "p")
        assert not digests(tmp_path / "p") and not (tmp_path / "p/lib/devlibs").exists()


@pytest.mark.parametrize("name", ["../kept", "devlibs/llvm-22/../../../kept", "{prefix}/kept"])
def test_a_list_cannot_name_a_file_outside_our_places(small, prefix, name):
    install(small.dist, prefix, "--target", "gfx90a")
    (prefix / "kept").write_text("not from devlibs")
    line = f"{digests(prefix)['kept']}  {name.format(prefix=prefix)}\n"
    (prefix / ROOT / "file-lists/settings.sha256").write_text(line)
    before = digests(prefix)
    assert "settings.sha256:1 does not name" in refusal("uninstall", "--prefix", prefix)
    assert digests(prefix) == before


def test_what_is_missing_is_named(small, tmp_path):
    assert "run `devlibs build`" in refusal("install", "--prefix", "p", cwd=tmp_path)
    place = ("--dist", small.dist, "--prefix", tmp_path / "p")
    assert "serves gfx942" in refusal("install", *place, "--target", "gfx942")
    assert "--clang-default" in refusal("install", *place, "--wave", "64")
    assert "it is empty" in attempt(*DEVLIBS, "install", "--prefix", "", cwd=tmp_path).stderr
    assert not any(tmp_path.iterdir())


def test_a_set_whose_name_follows_its_libraries_replaces_its_earlier_self(project, prefix):
    project.matrix("gfx1100: 32").library(
        {"a.ll": "define void @a() { ret void }"}, name="a"
    ).build()
    install(project.dist, prefix)
    project.library({"b.ll": "define void @b() { ret void }"}, name="b").build()
    assert "removed the older gfx1100 wave32" in install(project.dist, prefix)
    assert [path.name for path in (prefix / "lib/devlibs").iterdir()] == ["a-b"]


@pytest.mark.real_tools
def test_clangs_default_follows_a_newer_install(project, tmp_path):
    project.matrix("gfx1100: 32").library({"a.ll": "define void @b() { ret void }"}, name="ockl")
    for value, more in ((1, ["--clang-default", "gfx1100"]), (2, [])):
        project.library({"a.ll": f"define i32 @a() {{ ret i32 {value} }}"}, name="ocml").build()
        install(project.dist, "/usr", "--destdir", tmp_path / "stage", *more)
    (copied,) = (tmp_path / "stage").rglob("bitcode/ocml.bc")
    assert copied.read_bytes() == (project.folder() / "ocml.bc").read_bytes()
