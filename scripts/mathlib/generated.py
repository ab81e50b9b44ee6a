"""Every file that is generated, in whole or in part, and what it should hold today."""

from pathlib import Path

from scripts.mathlib import coefficients, page, sources
from scripts.mathlib.formats import F32, F64
from scripts.mathlib.functions import FAMILIES

ROOT = Path(__file__).parents[2]
MATH = ROOT / "libs/math"


def from_the_table() -> dict[Path, str]:
    families = {MATH / "src" / family.file: family for family in FAMILIES}
    return {
        MATH / "include/devlibs/math.h": sources.header(),
        MATH / "src/generated/f16.c": sources.f16_forms(),
        ROOT / "libs/cmath/src/names.c": sources.c_names(),
        ROOT / "libs/ocml/src/names.c": sources.ocml_names(),
        ROOT / "libs/nvmath/src/names.c": sources.nv_names(),
        ROOT / "docs/library-math.md": page.reference(),
        **{path: page.with_worst_cases(each, path.read_text()) for path, each in families.items()},
    }


def from_fitting() -> dict[Path, str]:
    folder = MATH / "src/generated"
    return {
        folder / f"coefficients_{each.name}.h": coefficients.header(each) for each in (F32, F64)
    }
