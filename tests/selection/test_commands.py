"""devlibs select and devlibs list."""

import json
import os
import sys
from pathlib import Path

import pytest

from support import Project, devlibs, refusal, run


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("selection"))
    project.matrix(
        'gfx12-generic: 32, gfx1030: 32, gfx10-3-generic: 64, gfx90a: 64, "gfx90a:xnack+": 64'
    )
    project.library({"a.c": "int f(void) { return 1; }"}).build()
    return project.dist


def select(dist, *arguments):
    return json.loads(devlibs("select", "--dist", dist, "--json", "--mcpu", *arguments))


def test_an_exact_match(dist):
    chosen = select(dist, "gfx1030")
    assert (chosen["cpu"], chosen["wave"], chosen["fallback"]) == ("gfx1030", 32, None)
    assert chosen["directory"] == str(dist / "amdgcn-amd-amdhsa/gfx1030/wave32")
    assert [Path(path).name for path in chosen["archives"] + chosen["bitcode"]] == [
        "liblib.a",
        "lib.bc",
    ]
    assert all(map(os.path.isfile, chosen["archives"] + chosen["bitcode"]))


def test_a_family_serves_its_member_and_says_so(dist):
    assert select(dist, "gfx1201")["fallback"] == "gfx1201 is served by its family, gfx12-generic"
    assert devlibs("select", "--dist", dist, "--mcpu", "gfx1201").startswith(
        "gfx12-generic wave32 (gfx1201 is"
    )
    assert select(dist, "gfx1030", "--mattr", "-wavefrontsize32")["cpu"] == "gfx10-3-generic"


@pytest.mark.parametrize(
    ("wanted", "served"),
    [
        ("gfx90a", "gfx90a"),
        ("gfx90a:xnack-", "gfx90a"),
        ("gfx90a:xnack+:sramecc-", "gfx90a:xnack+"),
    ],
)
def test_pins(dist, wanted, served):
    assert select(dist, wanted)["target_id"] == served


def test_no_match_names_the_near_misses_and_the_way_out(dist):
    assert refusal("select", "--dist", dist, "--mcpu", "gfx1031").splitlines() == [
        "devlibs: no wave32 variant serves gfx1031",
        "  gfx10-3-generic wave64  has the other wave size",
        "  gfx1030 wave32          is a different processor",
        "add `gfx1031: [32]` under targets in variants.yaml",
    ]


def test_an_unknown_processor_is_told_what_is_built(dist):
    said = refusal("select", "--dist", dist, "--mcpu", "gfx9999")
    assert "unknown processor gfx9999" in said and "gfx12-generic wave32" in said


def test_list(dist):
    listed = json.loads(devlibs("list", "--json", env=os.environ | {"DEVLIBS_PATH": str(dist)}))
    assert len(listed) == 5 and select(dist, "gfx1030") in listed
    assert len(devlibs("list", "--dist", dist).splitlines()) == 6


def test_a_failed_search_lists_the_places_tried(tmp_path):
    assert f"tried\n  {tmp_path}\n" in refusal("list", "--dist", tmp_path)


def test_select_loads_no_heavy_library(dist):
    script = f"""
import sys
from devlibs.cli import main
sys.argv = ["devlibs", "select", "--dist", {str(dist)!r}, "--mcpu", "gfx1030"]
main()
print(sorted({{"SCons", "llvmlite", "yaml", "msgspec", "numpy", "subprocess"}} & set(sys.modules)))
"""
    assert run(sys.executable, "-c", script).endswith("\n[]\n")
