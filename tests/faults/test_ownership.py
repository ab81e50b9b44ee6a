"""A file is replaced or removed only if its digest says that devlibs wrote it."""

import errno
import os
import shutil

import pytest

from devlibs import Multilib
from devlibs.store.index import Index
from devlibs.store.ledger import Part
from devlibs.store.storage import File
from support import SCONS, Project, devlibs, digests, refusal, run

SCONSTRUCT = """from devlibs import tool
Environment(tools=[tool.generate]).DeviceLibraries({!r}, "variants.yaml")"""
MATRIX = "gfx1030: 32, gfx1100: 32, gfx1101: 32"


def returning(project, value):
    project.library({"f.ll": f"define i32 @f() {{ ret i32 {value} }}"})
    return project


def result(dist, cpu="gfx1100"):
    kernel = """declare i32 @f()
    define amdgpu_kernel void @k(ptr %o) { %v = call i32 @f() store i32 %v, ptr %o ret void }"""
    return int(Multilib(dist).link(kernel, cpu, emit="ir").split(b"store i32 ")[1].split(b",")[0])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    project = returning(Project(tmp_path_factory.mktemp("owned")).matrix(MATRIX), 1)
    project.write("libs/lib/include/lib.h", "int f(void);")
    project.build()
    return project


@pytest.fixture
def built(original, tmp_path):
    run("cp", "-a", original.root, tmp_path / "project")
    return Project(tmp_path / "project").matrix(MATRIX)


def inodes(folder, name):
    return {path.stat().st_ino for path in folder.rglob(name)}


@pytest.mark.parametrize(
    "name",
    [
        "devlibs.json",
        "hip.cfg",
        "devlibs-files/headers.sha256",
        "amdgcn-amd-amdhsa/gfx1100/wave32",
        "amdgcn-amd-amdhsa/gfx1100/wave32/liblib.a",
        "amdgcn-amd-amdhsa/gfx1100/wave32/variant.json",
    ],
)
def test_a_first_build_stops_at_someone_elses_file(project, name):
    mine = returning(project, 1).write(f"dist/{name}", '{"mine": 1}')
    assert str(mine) in project.refusal()
    assert mine.read_text() == '{"mine": 1}'


def test_an_edited_header_is_neither_overwritten_nor_removed(built):
    mine = built.write("dist/include/lib.h", "mine")
    assert f"{mine} is in the way, and it has been changed" in built.refusal()
    (built.root / "libs/lib/include/lib.h").unlink()
    built.build()
    assert mine.read_text() == "mine"


def test_cleaning_removes_just_what_is_as_it_was_written(built):
    built.write("SConstruct", SCONSTRUCT.format("dist"))
    names = ["include/lib.h", "notes", "amdgcn-amd-amdhsa/gfx1100/wave32/lto.cfg"]
    for name in names:
        built.write(f"dist/{name}", "mine")
    run(*SCONS, "-c", cwd=built.root)
    assert sorted(digests(built.dist)) == sorted(names)


def test_an_output_that_has_become_a_source_is_the_users(built):
    built.write("SConstruct", SCONSTRUCT.format("dist"))
    (built.root / "libs/lib/include/lib.h").unlink()
    built.library({}, "headers: [../../dist/include]")
    run(*SCONS, "-c", cwd=built.root)
    assert list(digests(built.dist)) == ["include/lib.h"]


def test_equal_files_are_stored_once_in_a_build_and_an_installation(built, tmp_path):
    for target in ("gfx1100", "gfx1030,gfx1101"):
        devlibs("install", "--dist", built.dist, "--prefix", tmp_path / "p", "--target", target)
    assert len(inodes(built.dist, "lib.bc")) == len(inodes(tmp_path / "p", "lib.bc")) == 1
    assert inodes(built.dist, "lib.bc") != inodes(tmp_path / "p", "lib.bc")


def test_a_variant_can_be_copied_out_whole(built, tmp_path):
    (copy := tmp_path / "out/amdgcn-amd-amdhsa/gfx1100").mkdir(parents=True)
    run("cp", "-r", built.folder(), copy)
    shutil.rmtree(built.dist)
    assert result(tmp_path / "out") == 1


def test_rebuilding_or_removing_one_variant_changes_no_other(built):
    before = digests(built.folder("gfx1101"))
    returning(built, 2).build("--target", "gfx1100")
    shutil.rmtree(built.folder("gfx1030"))
    assert digests(built.folder("gfx1101")) == before
    assert (result(built.dist), result(built.dist, "gfx1101")) == (2, 1)


def test_a_file_that_changes_is_newer_even_as_a_link_to_an_old_one(built):
    returning(built, 2).build("--target", "gfx1100")
    os.utime(built.folder("gfx1101") / "liblib.a", (1e9, 1e9))
    returning(built, 1).build()
    assert len(inodes(built.dist, "liblib.a")) == 1
    assert (built.folder() / "liblib.a").stat().st_mtime > 1e9


def test_damage_is_reported_in_every_variant_that_shares_it_and_then_mended(built, original):
    before = (archive := built.folder() / "liblib.a").stat()
    with archive.open("r+b") as file:
        file.seek(900)
        file.write(b"XX")
    os.utime(archive, ns=(before.st_atime_ns, before.st_mtime_ns))
    damaged = archive.read_bytes()
    said = refusal("select", "--dist", built.dist, "--mcpu", "gfx1101", "--flags", "lto")
    assert "gfx1101/wave32/liblib.a is not the one in variant.json" in said
    built.build()
    assert digests(built.dist) == digests(original.dist)
    assert [path.read_bytes() for path in (built.root / "dist.build/kept").iterdir()] == [damaged]


def test_without_hard_links_each_variant_has_a_copy(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    for cpu in ("a", "b"):
        Index(tmp_path).put(Part(cpu, {f"t/{cpu}/wave32/variant.json": File.of(b"equal")}))
    assert [path.read_bytes() for path in tmp_path.rglob("variant.json")] == [b"equal"] * 2


def test_no_older_variant_shadows_a_new_one(built, tmp_path):
    install = ("install", "--dist", built.dist, "--prefix", tmp_path / "p")
    devlibs(*install)
    returning(built, 2).matrix(f"{MATRIX}, gfx11-generic: 32").build()
    assert "removed the older gfx1100 wave32, gfx1101" in devlibs(*install, "--target=gfx1102")
    assert [result(tmp_path / "p", cpu) for cpu in ("gfx1100", "gfx1030")] == [2, 1]
    devlibs(*install, "--target=gfx1100")
    assert "removed" not in devlibs(*install, "--target=gfx11-generic")  # It is the same build.
    returning(built, 3).build("--preset", "families")
    assert result(built.dist) == 3


def test_a_build_leaves_another_sets_folder_alone(built, tmp_path):
    built.matrix(MATRIX, "name: first").build()
    before, other = digests(built.dist), Project(tmp_path / "other").matrix(MATRIX, "name: second")
    other.library({"g.ll": "define void @g() { ret void }"}, name="g")
    assert "holds the set first, and this is second" in other.refusal("--out", built.dist)
    assert digests(built.dist) == before


def test_a_header_that_an_override_replaces_reaches_its_variants_kernels(built):
    built.library({}, "overrides: {gfx11: newer}").write("libs/lib/newer/lib.h", "long f(void);")
    built.build()
    found = [Multilib(built.dist).select(cpu).include_folders for cpu in ("gfx1100", "gfx1030")]
    assert [(folder / "lib.h").read_text() for (folder,) in found] == [
        "long f(void);",
        "int f(void);",
    ]
    (built.root / "libs/lib/newer/lib.h").rename(built.root / "libs/lib/newer/other.h")
    built.build()
    assert not (built.folder() / "include").exists()


def test_a_header_may_become_a_folder_and_a_file_again(built):
    for name in ("vector", "vector/a.h", "vector"):
        shutil.rmtree(built.root / "libs/lib/include")
        built.write(f"libs/lib/include/{name}", "#pragma once")
        built.build()
        assert list(digests(built.dist / "include")) == [name]


def test_headers_that_are_built_in_place_are_still_installed(built, tmp_path):
    built.build("--out", out := built.root / "libs/lib")
    devlibs("install", "--dist", out, "--prefix", tmp_path / "p")
    assert [path.name for path in (tmp_path / "p").rglob("include/*")] == ["lib.h"]
