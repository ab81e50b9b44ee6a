"""Which instructions each processor has, and what a function's features ask of it."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from devlibs.errors import TargetError
from devlibs.targets.feature_table import FEATURES
from devlibs.targets.processors import PROCESSORS, Processor
from devlibs.targets.variant import Variant

# gfx90a calls these lane patterns row_newbcast. LLVM has no feature for them.
_ROW_SHARE, _WITH_ROW_SHARE = "dpp-row-share", {"gfx90a-insts", "gfx10-insts"}
_RESERVED_DPP = "a-reserved-dpp-control"
HARDWARE = frozenset([*FEATURES, _ROW_SHARE, _RESERVED_DPP])
# clang never writes these on a function, so they are inferred from the intrinsics that it calls.
IMPLICIT = frozenset(
    [
        *("image-insts", "extended-image-insts", "formatted-mubuf-insts", "gws"),
        *("dpp-row-bcast", "dpp-wavefront-shifts", _ROW_SHARE, _RESERVED_DPP),
    ]
)
PINS = ("sramecc", "xnack")
# Switches that change how code is generated rather than which hardware runs it.
MODES = ("cumode", "precise-memory", "real-true16", "tgsplit")

# What is known without running the back end, which also lets some of these through in silence.
_INTRINSICS = {
    r"image\.(gather4|getlod|sample\.(?!1d|2d|3d|cube))": "extended-image-insts",
    r"image\.": "image-insts",
    r"(raw|struct)\.(ptr\.)?(tbuffer\.|buffer\.(load|store)\.format)": "formatted-mubuf-insts",
    r"cube(id|ma|sc|tc)$": "cube-insts",
    r"lerp$": "lerp-inst",
    r"sad\.": "sad-insts",
    r"qsad\.": "qsad-insts",
    r"ds\.gws\.": "gws",
    r"(mov|update)\.dpp\.": "dpp",
    r"ds\.b?permute$": "gfx8-insts",
    r"mov\.dpp8|permlanex?16\.(?!swap|var)": "gfx10-insts",
    r"permlane64|s\.sendmsg\.rtn": "gfx11-insts",
    r"permlanex?16\.var|s\.barrier\.(signal|wait)": "gfx12-insts",
    r"permlane16\.swap": "permlane16-swap",
    r"permlane32\.swap": "permlane32-swap",
    r"s\.memrealtime": "s-memrealtime",
    r"s\.memtime": "s-memtime-inst",
    r"s?mfmac?\.": "mai-insts",
    r"sdot2$|udot2$": "dot2-insts",
    r"udot[48]$": "dot7-insts",
    r"sudot[48]$": "dot8-insts",
    r"fdot2$": "dot10-insts",
}
_IN_EVERY_KERNEL = tuple(f"llvm.amdgcn.{start}" for start in ("work", "implicitarg", "dispatch"))
# Common intrinsics that compile in every form, given the feature above if they need one.
_SETTLED = (
    r"work(item|group)\.id\.|(dispatch|implicitarg)\.ptr|is\.(shared|private)|s\.(sleep|setreg)$",
    r"(wave|s)\.barrier$|mbcnt\.|ballot\.i64|read(first)?lane\.[if](32|64)",
    r"(mov|update)\.dpp\.[if](32|64)|permlane(x?16|64)\.[if]32|ds\.swizzle|ds\.bpermute$",
    r"(rcp|rsq|sqrt|class|fract|frexp\.(mant|exp\.i32))\.f(32|64)|trig\.preop\.f64",
    r"(exp2|log|sin|cos|fmed3)\.f32|[su]bfe\.i32|alignbyte",
    r"image\.(load|store|sample|gather4)\.(?!.*\.[fi]16)",
)


@cache
def features_of(processor: Processor) -> frozenset[str]:
    groups = set(PROCESSORS[processor.like or processor.name].groups)
    features = {name for name, having in FEATURES.items() if groups.intersection(having.split())}
    return frozenset(features | ({_ROW_SHARE} if features & _WITH_ROW_SHARE else set()))


@cache
def intrinsic_feature(name: str) -> str | None:
    """Return the feature that an intrinsic needs, where some processors lack it."""
    if not name.startswith("llvm.amdgcn.") or name.startswith(_IN_EVERY_KERNEL):
        return None  # A small link would notice the time that the patterns take to compile.
    for pattern, feature in _INTRINSICS.items():
        if re.match(rf"llvm\.amdgcn\.({pattern})", name):
            return feature
    return None


def is_settled_by_features(intrinsic: str, processor: Processor) -> bool:
    """Whether the table's answer is the whole answer, which spares a trial in the back end.

    What a project says that a processor is `like` is only a guess.
    """
    pattern = rf"llvm\.amdgcn\.({'|'.join(_SETTLED)})"
    return not processor.like and bool(re.match(pattern, intrinsic))


def dpp_feature(control: int) -> str:
    """The feature that a lane pattern needs."""
    if control in (0x130, 0x134, 0x138, 0x13C):
        return "dpp-wavefront-shifts"
    if control in (0x142, 0x143):
        return "dpp-row-bcast"
    if 0x150 <= control <= 0x16F:
        return _ROW_SHARE if control < 0x160 else "gfx10-insts"
    is_row_shift = 0x100 < control < 0x130 and control % 16
    is_everywhere = 0 <= control <= 0xFF or is_row_shift or control in (0x140, 0x141)
    return "dpp" if is_everywhere else _RESERVED_DPP


class Features(NamedTuple):
    """An LLVM feature string, taken apart."""

    wave: int | None
    pins: dict[str, bool]
    others: list[str]


def parse_features(features: str) -> Features:
    """Read a function's or -mattr's features. As in LLVM, the last mention of each counts."""
    signs = {}
    for feature in filter(None, re.split(r"[,\s]+", features)):
        signs[feature.lstrip("+-")] = not feature.startswith("-")
    modes = {size: signs.pop(f"wavefrontsize{size}", None) for size in (32, 64)}
    if modes[32] is not None and modes[32] == modes[64]:
        raise TargetError(f"the features {features} ask for both wave sizes, or for neither")
    wave = (
        32 if modes[32] or modes[64] is False else 64 if modes[64] or modes[32] is False else None
    )
    pins = {name: signs.pop(name) for name in PINS if name in signs}
    return Features(wave, pins, [("+" if on else "-") + name for name, on in signs.items()])


def first_unmet(requirements: Iterable[str], variant: Variant) -> str | None:
    """Say why the variant cannot run code with these requirements, if it cannot.

    A requirement is a processor, `wave32`, `wave64`, a pin such as `xnack+`, a feature, or an
    intrinsic that LLVM does not know.
    """
    for requirement in requirements:
        if requirement in HARDWARE:
            if requirement not in features_of(variant.processor):
                return f"needs {requirement}, which this processor lacks"
        elif requirement.startswith("llvm."):
            return f"calls {requirement}, which is not an intrinsic of this LLVM"
        elif requirement.startswith("wave"):
            if requirement != f"wave{variant.wave}":
                return f"is built for {requirement}"
        elif requirement[:-1] in PINS:
            if (requirement[:-1], requirement.endswith("+")) not in variant.pins:
                return f"is built for {requirement}"
        elif not variant.processor.runs_code_for(requirement):
            return f"is built for {requirement}"
    return None
