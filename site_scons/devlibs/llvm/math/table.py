"""Every math function: its C name, its intrinsic, and what serves it on an architecture."""

import re
from enum import Enum
from functools import cache
from typing import NamedTuple

from devlibs.llvm.function_writer import FLOAT_SUFFIXES
from devlibs.targets.architectures import Architecture
from devlibs.targets.llvm_versions import llvm_version

# By shape: the result, then the parameters. f is the float type, i an integer and v nothing.
# F and I are results that are written through a pointer, s is a string, and d is a double.
_SHAPES = {
    "ff": "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc "
    "exp exp10 exp2 expm1 fabs floor j0 j1 lgamma log log10 log1p log2 logb nearbyint rint round "
    "roundeven rsqrt sin sinh sinpi sqrt tan tanh tanpi tgamma trunc y0 y1",
    "fff": "atan2 atan2pi copysign fdim fmax fmaximum fmaximum_num fmin fminimum fminimum_num fmod "
    "hypot nextafter pow powr remainder",
    "ffff": "fma",
    "ffi": "ldexp scalbln scalbn",
    "fif": "jn yn",
    "ffd": "nexttoward",
    "if": "ilogb llrint llround lrint lround",
    "fs": "nan",
    "ffF": "modf",
    "ffI": "frexp lgamma_r",
    "fffI": "remquo",
    "vfFF": "sincos sincospi",
}
SHAPES = {name: shape for shape, names in _SHAPES.items() for name in names.split()}

# The functions whose intrinsic every back end compiles to the exact result.
_SAME_NAME = "ceil copysign fabs floor fma nearbyint rint round roundeven sqrt trunc"
EXACT_INTRINSICS = {
    **{name: name for name in _SAME_NAME.split()},
    "fmax": "maxnum",
    "fmaximum": "maximum",
    "fmaximum_num": "maximumnum",
    "fmin": "minnum",
    "fminimum": "minimum",
    "fminimum_num": "minimumnum",
}
# The others, which have the name of their function.
OTHER_INTRINSICS = frozenset(
    "acos asin atan atan2 cos cosh exp exp10 exp2 llrint llround log log10 log2 lrint lround modf "  # noqa: SIM905
    "pow sin sincos sincospi sinh tan tanh".split()
)
# Operations that only IR has. The conversions are those to and from i128.
CONVERSIONS = ("fptosi", "fptoui", "sitofp", "uitofp")
_IR_ONLY = ("canonicalize", "powi", "fptosi.sat", "fptoui.sat")


class Support(Enum):
    """What a back end makes of an operation."""

    EXACT = "exact"
    ACCURATE = "accurate"  # as a library would have it, within an ulp or two
    APPROXIMATE = "approximate"
    NONE = "none"


# GPUs have no long double.
_C_SUFFIXES = {"": "double", "f": "float", "f16": "half", "l": "double"}


class Operation(NamedTuple):
    function: str
    type: str

    def __str__(self) -> str:
        return f"{self.function} in {FLOAT_SUFFIXES[self.type]}"

    @property
    def c_name(self) -> str | None:
        suffix = next((s for s, kind in _C_SUFFIXES.items() if kind == self.type), None)
        is_in_c = suffix is not None and self.function in SHAPES
        return _c_name(self.function, suffix or "") if is_in_c else None

    def suppliers(self, architecture: Architecture) -> list[str]:
        """The names that can serve it, in order of preference."""
        suffix = dict(architecture.math.suffixes).get(self.type)
        if not self.c_name or suffix is None:
            return [self.c_name] if self.c_name else []
        return [self.c_name, f"{architecture.math.prefix}{self.function}{suffix}"]


def _c_name(function: str, suffix: str) -> str:
    return f"lgamma{suffix}_r" if function == "lgamma_r" else function + suffix


C_FUNCTIONS = {
    _c_name(function, suffix): Operation(function, kind)
    for function in SHAPES
    for suffix, kind in _C_SUFFIXES.items()
}
# Calls that compilers emit for themselves. They are linked by name, like any other.
HELPERS = frozenset(f"__{name}{kind}c3" for name in ("div", "mul") for kind in "hsd")


@cache
def of_intrinsic(name: str) -> Operation | None:
    """The operation of an intrinsic that some back end lacks or approximates."""
    found = re.fullmatch(r"llvm\.(\w+(?:\.sat)?)\.((?:v\d+)?i\d+\.)?(?:v\d+)?(b?f\d+)(\..*)?", name)
    if not found or found[1] not in (*OTHER_INTRINSICS, *_IR_ONLY, "frexp"):
        return None
    if found[1].endswith(".sat") and "i128" not in name:
        return None
    kind = next((kind for kind, suffix in FLOAT_SUFFIXES.items() if suffix == found[3]), None)
    return Operation(found[1], kind) if kind else None


@cache
def support(operation: Operation, architecture: Architecture, llvm_major: int) -> Support:
    math = architecture.math
    levels = {
        Support.EXACT: math.exact,
        Support.ACCURATE: math.accurate,
        Support.APPROXIMATE: math.approximate,
    }
    level = next(
        (
            level
            for level, by_type in levels.items()
            for kinds, functions in by_type
            if operation.type in kinds.split() and operation.function in functions.split()
        ),
        Support.NONE,
    )
    is_expanded = operation.function in math.expanded and level is Support.APPROXIMATE
    return Support.EXACT if is_expanded and llvm_version(llvm_major).expands_frem_exactly else level


def where_to_get(architecture: Architecture) -> str:
    return f"add the bundled set's cmath, or {architecture.math.library}, with --dist"
