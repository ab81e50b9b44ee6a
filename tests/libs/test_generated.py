"""Files that scripts generate are what those scripts give today."""

import re
import sys

import pytest

from devlibs import Multilib
from support import CHECKOUT, run


@pytest.mark.parametrize(
    ("script", "output"),
    [
        ("scripts/library_reference.py", "docs/library.md"),
        ("libs/math/tools/coefficients.py", "libs/math/src/coefficients.h"),
    ],
)
def test_is_current(script, output):
    generated = run(sys.executable, CHECKOUT / script)
    assert generated == (CHECKOUT / output).read_text(), f"run python {script} > {output}"


def test_the_reference_page_declares_every_export_and_nothing_else(bundled_dist):
    page = (CHECKOUT / "docs/library.md").read_text()
    declared = re.findall(r"^\w+ (dl_\w+)\(.*\);$", page, re.M)
    patterns = [
        name.replace("OP", "(add|min|max|and|or|xor)").replace("T", "[iuf](32|64)")
        for name in declared
    ]
    contents = Multilib(bundled_dist).select("gfx1100").manifest.contents()
    exports = [name for library in contents.values() for name in library.exports]
    assert [name for name in exports if not re.fullmatch("|".join(patterns), name)] == []
    assert [p for p in patterns if not any(re.fullmatch(p, name) for name in exports)] == []
