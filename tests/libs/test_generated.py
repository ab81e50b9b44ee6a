"""Files that scripts generate are what those scripts give today."""

import re
import sys

import pytest
from scripts.mathlib import generated

from devlibs import Multilib
from support import CHECKOUT, run

from .math_devices import OUR_CALLS


def test_the_reference_page_is_current():
    script, output = "scripts/library_reference.py", "docs/library.md"
    page = run(sys.executable, CHECKOUT / script)
    assert page == (CHECKOUT / output).read_text(), f"run python {script} > {output}"


@pytest.mark.parametrize(
    ("files", "argument"),
    [(generated.from_the_table, "table"), (generated.from_fitting, "coefficients")],
)
def test_the_math_librarys_files_are_current(files, argument):
    stale = [path.name for path, text in files().items() if path.read_text() != text]
    assert not stale, f"run python -m scripts.mathlib {argument}"


def test_the_table_has_a_row_for_every_math_export(bundled_dist):
    for cpu in ("gfx1100", "sm_80"):
        exports = Multilib(bundled_dist).select(cpu).manifest.contents()["math"].exports
        assert set(exports) == {call.symbol for call in OUR_CALLS}


def test_the_reference_page_declares_every_export_and_nothing_else(bundled_dist):
    page = (CHECKOUT / "docs/library.md").read_text()
    declared = re.findall(r"^\w+ (dl_\w+)\(.*\);$", page, re.M)
    patterns = [
        name.replace("OP", "(add|min|max|and|or|xor)").replace("T", "[iuf](32|64)")
        for name in declared
    ]
    contents = Multilib(bundled_dist).select("gfx1100").manifest.contents()
    exports = [name for library in ("wave", "workgroup") for name in contents[library].exports]
    assert [name for name in exports if not re.fullmatch("|".join(patterns), name)] == []
    assert [p for p in patterns if not any(re.fullmatch(p, name) for name in exports)] == []
