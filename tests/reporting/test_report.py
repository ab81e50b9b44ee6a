import base64
import gzip
import hashlib
import json
import os
import re
import shutil
import struct

import pytest

from support import devlibs, refusal, variant_folder

ODD_NAME = "</script><b>\x1b[31m"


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
    assert cells["square", "gfx1100 wave64"] == ["-", "-", "-", "-", "float (float)"]
    # A wait, the multiply and the return, of four bytes each.
    instructions, vgprs, _, size, _ = cells["square", "gfx1100 wave32"]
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


class Page:
    """Reads a page's data the way that its script does."""

    def __init__(self, path):
        self.html = path.read_text()
        packed = re.search(r'<script id="data"[^>]*>([^<]*)', self.html)[1]
        data = gzip.decompress(base64.b64decode(packed))
        end = 4 + int.from_bytes(data[:4], "little")
        self.described, self._numbers = json.loads(data[4:end]), data[end:]

    def value(self, label, library, name, column):
        (variant,) = (each for each in self.described["variants"] if each["label"] == label)
        if (start := variant["libraries"][library]["columns"].get(column)) is None:
            return None
        row = self.described["functions"][library].index(name)
        (stored,) = struct.unpack_from("<I", self._numbers, 4 * (start + row))
        if stored and column in ("signature", "reason"):
            return self.described["texts"][stored - 1]
        return stored - 1 if stored else None


def test_the_page_holds_every_function_against_every_variant(dist, verified, tmp_path):
    devlibs("report", "--dist", dist, "--html", tmp_path / "page.html", env=verified)
    page = Page(tmp_path / "page.html")
    names = {"lib": ["square", "swap", "swap_twice"], "odd": [ODD_NAME]}
    assert page.described["functions"] == names
    assert page.value("gfx1100 wave64", "lib", "swap", "signature") == "i32 (i32)"
    assert page.value("gfx90a wave64", "lib", "swap", "signature") is None
    assert "this processor lacks" in page.value("gfx90a wave64", "lib", "swap", "reason")
    assert page.value("gfx1100 wave32", "lib", "square", "instructions") == 3
    assert page.value("gfx1100 wave64", "lib", "square", "instructions") is None
    archive = variant_folder(dist, "gfx90a", 64) / "liblib.a"
    assert (
        1000 < page.value("gfx90a wave64", "lib", "square", "member_bytes") < archive.stat().st_size
    )


def test_the_page_stands_alone_and_names_stay_text(dist, tmp_path):
    for name in ("one.html", "two.html"):
        devlibs("report", "--dist", dist, "--html", tmp_path / name)
    html = (tmp_path / "one.html").read_text()
    assert html == (tmp_path / "two.html").read_text()
    assert not re.search(r"\b(src|href)=|url\(|https?:|<b>|innerHTML", html)
    script = re.search(r'<script type="module">(.*)</script>', html, re.S)[1]
    allowed = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    assert f"script-src 'sha256-{allowed}'" in html


@pytest.mark.real_tools
def test_rocms_page_is_small_and_its_table_is_refused(rocm_dist, tmp_path):
    devlibs("report", "--dist", rocm_dist, "--html", tmp_path / "page.html")
    page = Page(tmp_path / "page.html")
    assert sum(map(len, page.described["functions"].values())) > 14_000
    assert len(page.described["variants"]) == 64 and len(page.html) < 1_000_000
    assert "image" in page.value("gfx942 wave64", "ockl", "__ockl_image_sample_1D", "reason")
    said = refusal("report", "--dist", rocm_dist, "--target=gfx942", "--function=*")
    assert "use --html" in said
