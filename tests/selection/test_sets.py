"""Which libraries of several sets serve a request."""

import json
import os
import shutil

import pytest

from support import Project, attempt, devlibs, refusal


def function(name, body="ret i32 1", result="i32"):
    return f"define {result} @{name}() {{\n{body}\n}}\n"


def caller(name, callee):
    return f"declare i32 @{callee}()\n" + function(name, f"%r = call i32 @{callee}()\nret i32 %r")


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Builds a set from libraries, each of which is IR or else IR and what it needs."""

    def build(name, targets="gfx1100: 32", beside=None, **libraries):
        project = Project(tmp_path_factory.mktemp(name)).matrix(targets, f"name: {name}")
        for library, given in libraries.items():
            ir, needs = (given, "") if isinstance(given, str) else given
            project.library({"a.ll": ir}, f"needs: [{needs}]", library)
        project.build(env=os.environ | {"DEVLIBS_PATH": str(beside or "")})
        return project.dist

    return build


@pytest.fixture(scope="module")
def base(made):
    return made("base", "gfx11-generic: 32, gfx90a: 64", util=function("f"), more=function("m"))


@pytest.fixture(scope="module")
def user(made, base):
    return made("user", beside=base, app=(caller("app", "f"), "base/util"))


def command(dists, *more, mcpu="gfx1100"):
    return ["select", *(f"--dist={dist}" for dist in dists), "--mcpu", mcpu, *more]


def chosen(dists, *more, **request):
    """Each library as SET/LIBRARY, in link order."""
    answer = json.loads(devlibs(*command(dists, "--json", *more, **request)))
    names = {each["directory"]: each["name"] for each in answer["sets"]}
    paths = (path.rpartition("/") for path in answer["archives"])
    return [f"{names[folder]}/{name[3:-2]}" for folder, _, name in paths]


def test_each_set_picks_its_own_variant_and_users_come_before_their_needs(base, user):
    answer = json.loads(devlibs(*command([base, user], "--json")))
    picked = [(each["name"], each["target_id"]) for each in answer["sets"]]
    assert picked == [("base", "gfx11-generic"), ("user", "gfx1100")]
    order = chosen([base, user])
    assert sorted(order) == ["base/more", "base/util", "user/app"]
    assert order.index("user/app") < order.index("base/util")
    assert not list(user.rglob("*util*"))


def test_a_set_with_no_variant_is_an_error_only_if_it_is_named_or_needed(base, user):
    assert sorted(chosen([user, base], mcpu="gfx90a")) == ["base/more", "base/util"]
    said = refusal(*command([user, base], "--set", "user", mcpu="gfx90a"))
    assert "in the set user, no wave64 variant serves gfx90a" in said
    assert "user/app needs base/util: there is no set base" in refusal(*command([user]))


def test_narrowing_brings_what_is_needed_and_nothing_else(base, user):
    assert chosen([base, user], "--set", "user") == ["user/app", "base/util"]
    assert chosen([base, user], "--library", "more") == ["base/more"]
    assert "did you mean user?" in refusal(*command([base, user], "--set", "usr"))
    assert "no library app" in refusal(*command([base, user], "--set=base", "--library=app"))


def test_a_folder_that_is_named_and_holds_nothing_is_not_passed_over(base, tmp_path):
    assert f"tried\n  {tmp_path}\n" in refusal(*command([base, tmp_path]))


def test_the_first_library_of_a_name_wins_whole_but_breaks_no_need(made, base, user):
    enough, other = made("enough", util=function("f")), made("other", util=function("g"))
    assert chosen([other, base], "--library=util") == ["other/util"]
    assert chosen([base, other], "--library=util") == ["base/util"]
    assert chosen([enough, user, base], "--library=app") == ["user/app", "enough/util"]
    assert chosen([other, user, base], "--library=app") == ["user/app", "other/util", "base/util"]


def test_the_bundled_stand_ins_give_way_whatever_the_order(made):
    bundled = made("devlibs", math=function("dl"), ocml=(caller("sine", "dl"), "math"))
    rocm = made("rocm", ocml=function("sine"))
    for order in ([bundled, rocm], [rocm, bundled]):
        assert sorted(chosen(order)) == ["devlibs/math", "rocm/ocml"]
    assert chosen([bundled]) == ["devlibs/ocml", "devlibs/math"]


@pytest.mark.parametrize(
    ("name", "ir", "cause"),
    [
        ("base", function("f", "ret float 1.0", "float"), "has `float ()`"),
        ("base", function("g"), "lacks it"),
        ("rival", function("f", "ret float 1.0", "float"), "rival/util in"),
    ],
)
def test_a_library_that_has_changed_since_the_build_is_refused(made, base, user, name, ir, cause):
    said = refusal(*command([made(name, util=ir), user, base]))
    assert "user/app was built to use f as `i32 ()`" in said and cause in said


@pytest.mark.real_tools
def test_cmake_refuses_it_too(made, base, user, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\nfind_package(devlibs REQUIRED)\n"
        'devlibs_select(gpu MCPU gfx1100 SETS user)\nmessage("${gpu_ARCHIVES}")'
    )

    def said(*dists):
        shutil.rmtree(tmp_path / "b", ignore_errors=True)
        prefixes = f"-DCMAKE_PREFIX_PATH={';'.join(map(str, dists))}"
        return " ".join(attempt("cmake", "-S.", "-Bb", prefixes, cwd=tmp_path).stderr.split())

    expected = json.loads(devlibs(*command([base, user], "--set=user", "--json")))["archives"]
    assert said(base, user).split(";") == expected
    assert "user/app needs base/util" in said(user)
    changed = made("base", util=function("f", "ret float 1.0", "float"))
    assert 'was built to use "f": "i32 ()"' in said(user, changed)


def test_one_set_in_two_places_comes_from_the_first_that_serves(made, base):
    newer = made("base", "gfx1100: 32", util=function("f"))
    answer = json.loads(devlibs(*command([base, newer], "--json")))
    assert [each["target_id"] for each in answer["sets"]] == ["gfx11-generic"]
    assert chosen([newer, base]) == ["base/util"]
    assert len(chosen([newer, base], mcpu="gfx90a")) == 2
