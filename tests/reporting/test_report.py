import base64
import hashlib
import os
import re
import shutil

import pytest

from support import CHECKOUT, devlibs, refusal, variant_folder


@pytest.fixture(scope="module")
def verified(dist, tmp_path_factory):
    """The environment of a user who has verified one library of gfx1100 wave32."""
    environment = os.environ | {"DEVLIBS_CACHE": str(tmp_path_factory.mktemp("cache"))}
    devlibs("verify", "--dist", dist, "--wave=32", "--library=lib", env=environment)
    return environment


def rows(table):
    return [re.split(r"\s{2,}", line.strip()) for line in table.splitlines()]


def test_the_overview_counts_and_gives_causes(dist, verified):
    table, _, omissions = devlibs("report", "--dist", dist, env=verified).partition("\n\n")
    assert [(*row[:3], row[-1]) for row in rows(table)[1:]] == [
        ("gfx90a wave64", "2", "2", "no"),
        ("gfx1100 wave32", "4", "0", "lib"),
        ("gfx1100 wave64", "4", "0", "no"),
    ]
    archives = variant_folder(dist, "gfx90a", 64).glob("*.a")
    assert rows(table)[1][3] == str(round(sum(a.stat().st_size for a in archives) / 1000))
    assert re.fullmatch(
        r"left out:\n  2 functions of lib: needs .*\n    in gfx90a wave64\n", omissions
    )


def test_functions_show_their_cost_or_why_they_are_missing(dist, verified):
    table = rows(devlibs("report", "--dist", dist, "--function=s*", env=verified))
    cells = {(row[0], row[2]): row[3:] for row in table[1:]}
    assert len(cells) == 9
    assert cells["swap_twice", "gfx90a wave64"][-1].startswith("left out: ")
    assert cells["square", "gfx1100 wave64"] == [*"-----", "float (float)"]
    # A wait, the multiply and the return, of four bytes each.
    instructions, vgprs, _, size, _, _ = cells["square", "gfx1100 wave32"]
    assert (instructions, vgprs, size) == ("3", "1", "12")


def test_a_name_cannot_steer_the_terminal(dist):
    said = devlibs("report", "--dist", dist, "--library=odd", "--function=*")
    assert "\x1b" not in said and r"</script><b>\x1b[31m" in said


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("--function=sqare", "did you mean square?"),
        ("--library=od", "did you mean odd?"),
        ("--target=gfx1030", "no wave32 variant serves gfx1030"),
    ],
)
def test_refusals(dist, argument, cause):
    assert cause in refusal("report", "--dist", dist, argument)


def test_a_missing_archive_is_named(dist, tmp_path):
    copy = shutil.copytree(dist, tmp_path / "dist")
    (variant_folder(copy, "gfx90a", 64) / "liblib.a").unlink()
    assert "liblib.a is missing" in refusal("report", "--dist", copy)


def test_the_page_stands_alone_and_names_stay_text(dist, tmp_path):
    for name in ("one.html", "two.html"):
        devlibs("report", "--dist", dist, "--html", tmp_path / name)
    html = (tmp_path / "one.html").read_text()
    assert html == (tmp_path / "two.html").read_text()
    assert not re.search(r"\b(src|href)=|url\(|https?:|<b>|innerHTML", html)
    script = re.search(r'<script type="module">(.*)</script>', html, re.S)[1]
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{allowed}'" in html


def test_several_sets_are_told_apart(dist, project):
    project.matrix("gfx11-generic: [32]", "name: more\nversion: 1.2.0")
    project.library({"a.c": "int square(int x) { return x * x; }"}).build()
    both = ("report", "--dist", dist, "--dist", project.dist)
    assert re.findall(r"(?m)^(\S.*):\nvariant", devlibs(*both)) == ["lib-odd", "more 1.2.0"]
    table = rows(devlibs(*both, "--function=square", "--target=gfx1100", "--wave=32"))
    assert [(*row[1:3], row[-1]) for row in table[1:]] == [
        ("lib-odd/lib", "gfx1100 wave32", "float (float)"),
        ("more/lib", "gfx11-generic wave32", "i32 (i32)"),
    ]
    assert "gfx1100" not in devlibs(*both, "--set=more")


def test_a_build_of_format_1_is_reported(tmp_path):
    (dist,) = {
        path.parents[3] for path in (CHECKOUT / "tests/project/format-1").rglob("variant.json")
    }
    assert len(rows(devlibs("report", "--dist", dist, "--function=*"))) > 1
    devlibs("report", "--dist", dist, "--html", tmp_path / "page.html")
    assert devlibs("diff", dist, dist).endswith("0 removed, 0 changed, 0 added\n")


@pytest.mark.real_tools
def test_a_table_of_all_of_rocm_is_refused(rocm_dist):
    said = refusal("report", "--dist", rocm_dist, "--target=gfx942", "--function=*")
    assert "use --html" in said
