import json
import shutil

import pytest

from support import DEVLIBS, Project, attempt, devlibs, refusal

SWAP = """declare i32 @llvm.amdgcn.permlanex16.i32(i32, i32, i32, i32, i1, i1)
define i32 @swap(i32 %x) {
  %y = call i32 @llvm.amdgcn.permlanex16.i32(i32 %x, i32 %x, i32 0, i32 0, i1 false, i1 false)
  ret i32 %y
}
"""


def identity(name, kind="i32"):
    return f"define {kind} @{name}({kind} %x) {{\n  ret {kind} %x\n}}\n"


def built(folder, *functions, matrix="gfx90a: [64], gfx1100: [32, 64]"):
    project = Project(folder).matrix(matrix)
    project.library({"lib.ll": "".join(functions)}).build()
    return project.dist


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return built(tmp_path_factory.mktemp("old"), *map(identity, ("gone", "widened", "swap")))


@pytest.fixture(scope="module")
def new(tmp_path_factory):
    return built(
        tmp_path_factory.mktemp("new"), identity("fresh"), identity("widened", "i64"), SWAP
    )


def diff(*arguments):
    done = attempt(*DEVLIBS, "diff", *arguments)
    assert not done.stderr
    return done.returncode, done.stdout.splitlines()


def test_each_kind_of_change_is_named_with_its_variants(old, new):
    status, lines = diff(old, new)
    assert status == 4
    assert lines[:5] == [
        "in all 3 variants:",
        "  - lib gone: i32 (i32)",
        "  ~ lib widened: i32 (i32) -> i64 (i64)",
        "  + lib fresh: i32 (i32)",
        "in gfx90a wave64:",
    ]
    assert lines[5].startswith("  - lib swap: i32 (i32) (left out: needs ")
    assert lines[6:] == ["3 variants compared; exports: 2 removed, 1 changed, 1 added"]


def test_json_for_one_target(old, new):
    status, lines = diff(old, new, "--json", "--target", "gfx1100")
    found = json.loads("".join(lines))
    assert (status, found["breaking"], found["added_variants"]) == (4, True, [])
    assert [(each["kind"], each["name"], each["new"]) for each in found["exports"]] == [
        ("removed", "gone", None),
        ("changed", "widened", "i64 (i64)"),
        ("added", "fresh", "i32 (i32)"),
    ]
    assert found["exports"][0]["variants"] == ["gfx1100 wave32", "gfx1100 wave64"]


def test_equal_builds_pass_and_a_lost_variant_fails(old, tmp_path):
    copy = shutil.copytree(old, tmp_path / "copy")
    assert diff(old, copy) == (0, ["3 variants compared; exports: 0 removed, 0 changed, 0 added"])
    shutil.rmtree(copy / "amdgcn-amd-amdhsa/gfx90a")
    for narrowing in ((), ("--target", "gfx90a")):
        status, lines = diff(old, copy, *narrowing)
        assert (status, lines[0]) == (4, "- variant gfx90a wave64")


def test_a_family_that_takes_over_breaks_nothing(old, tmp_path):
    functions = map(identity, ("gone", "widened", "swap", "fresh"))
    grown = built(tmp_path, *functions, matrix="gfx90a: [64], gfx11-generic: all")
    status, lines = diff(old, grown)
    assert (status, lines[0]) == (3, "+ variant gfx11-generic wave32")
    assert lines[-1] == "3 variants compared; exports: 0 removed, 0 changed, 1 added"
    assert diff(old, grown, "--allow-additions")[0] == 0


def test_a_library_that_is_gone_takes_its_exports_along(dist, old):
    assert r"  - odd </script><b>\x1b[31m: void ()" in diff(dist, old)[1]


def test_a_folder_with_no_build_is_a_refusal_and_no_difference(old, tmp_path):
    assert "found no built variants" in refusal("diff", old, tmp_path)
    (tmp_path / "amdgcn-amd-amdhsa").mkdir()
    assert "built: nothing" in refusal("diff", tmp_path, old)


def test_each_set_of_a_prefix_is_compared_with_its_own_successor(old, new, tmp_path):
    other = Project(tmp_path / "other").matrix("gfx1100: [32]", "name: other")
    other.library({"lib.ll": identity("unrelated")}, name="more").build()
    for prefix, dists in {"a": (old, other.dist), "b": (other.dist, new), "c": (old,)}.items():
        for each in dists:
            devlibs("install", "--dist", each, "--prefix", tmp_path / prefix)
    status, lines = diff(tmp_path / "a", tmp_path / "b")
    assert status == 4 and "  - lib/lib gone: i32 (i32)" in lines
    assert lines[-1] == "4 variants compared; exports: 2 removed, 1 changed, 1 added"
    assert diff(tmp_path / "a", tmp_path / "b", "--set", "other")[0] == 0
    status, lines = diff(tmp_path / "a", tmp_path / "c")
    assert (status, lines[0]) == (4, "- variant other gfx1100 wave32")
