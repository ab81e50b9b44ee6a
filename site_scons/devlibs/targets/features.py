"""Which instructions each processor has, and what a function's features ask of it."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from devlibs.errors import TargetError
from devlibs.targets.processors import PROCESSORS, Processor
from devlibs.targets.variant import Variant

_CDNA2_ON = "gfx90a gfx9-4-generic"
_GFX125 = "gfx1250 gfx1251"
_GFX10_ON = "gfx10 gfx11 gfx12"
_BEFORE_CDNA2 = "gfx6 gfx7 gfx8 gfx9-generic gfx908"
_DOT = f"gfx906 gfx908 {_CDNA2_ON} gfx1011 gfx1012 gfx10-3-generic"
_DOT6 = f"gfx908 {_CDNA2_ON} gfx1011 gfx1012 gfx10-3-generic"

# Features, and the generations, families and processors that have them.
_HARDWARE = {
    "cube-insts cvt-pknorm-vop2-insts lerp-inst sad-insts": "amdgcn",
    "ci-insts qsad-insts": f"gfx7 gfx8 gfx9 {_GFX10_ON}",
    "16-bit-insts dpp gfx8-insts": f"gfx8 gfx9 {_GFX10_ON}",
    "gfx9-insts": f"gfx9 {_GFX10_ON}",
    "gfx90a-insts": _CDNA2_ON,
    "gfx940-insts": "gfx9-4-generic",
    "gfx10-insts": _GFX10_ON,
    "gfx10-3-insts": "gfx10-3-generic gfx11 gfx12",
    "dot8-insts gfx11-insts": "gfx11 gfx12",
    "gfx12-insts": "gfx12",
    "s-memrealtime": "gfx8 gfx9 gfx10",
    "s-memtime-inst": "gfx6 gfx7 gfx8 gfx9 gfx10",
    "dl-insts": f"gfx906 gfx908 {_CDNA2_ON} {_GFX10_ON}",
    "dot1-insts dot2-insts": _DOT,
    "dot3-insts dot4-insts mai-insts": f"gfx908 {_CDNA2_ON}",
    "dot5-insts": f"{_DOT6} gfx11",
    "dot6-insts": _DOT6,
    "dot7-insts": f"{_DOT} gfx11 gfx12",
    "dot9-insts": "gfx11 gfx12-generic",
    "dot10-insts": f"{_DOT} gfx11 gfx12-generic",
    "dot11-insts": "gfx12-generic",
    "dot12-insts": "gfx950 gfx11 gfx12-generic",
    "atomic-fmin-fmax-global-f32": f"gfx6 gfx7 {_GFX10_ON}",
    "atomic-fmin-fmax-global-f64": f"gfx6 gfx7 {_CDNA2_ON} gfx10 {_GFX125}",
    "atomic-fadd-rtn-insts": f"{_CDNA2_ON} gfx11 gfx12",
    "atomic-buffer-global-pk-add-f16-insts": f"{_CDNA2_ON} gfx12",
    "atomic-buffer-pk-add-bf16-inst": "gfx950 gfx12",
    "atomic-ds-pk-add-16-insts atomic-flat-pk-add-16-insts atomic-global-pk-add-bf16-inst": (
        "gfx9-4-generic gfx12"
    ),
    "fp8-insts": "gfx942 gfx950",
    "fp8-conversion-insts": "gfx942 gfx950 gfx12",
    "xf32-insts": "gfx942",
    "bf8-cvt-scale-insts dot13-insts f16bf16-to-fp6bf6-cvt-scale-insts "
    "f32-to-f16bf16-cvt-sr-insts fp4-cvt-scale-insts fp6bf6-cvt-scale-insts "
    "fp8-cvt-scale-insts gfx950-insts permlane32-swap": "gfx950",
    "ashr-pk-insts bitop3-insts permlane16-swap prng-inst": f"gfx950 {_GFX125}",
    "add-min-max-insts bf16-cvt-insts bf16-pk-insts bf16-trans-insts clusters fp8e5m3-insts "
    "gfx1250-insts mcast-load-insts pk-add-min-max-insts s-wakeup-barrier-inst "
    "setprio-inc-wg-inst tanh-insts tensor-cvt-lut-insts transpose-load-f4f6-insts "
    "vmem-pref-insts": _GFX125,
}
# clang never writes these on a function, so they are inferred from the intrinsics that it calls.
_IMPLICIT = {
    "image-insts": f"{_BEFORE_CDNA2} gfx90a gfx10 gfx11 gfx12-generic",
    "extended-image-insts": f"{_BEFORE_CDNA2} gfx10 gfx11 gfx12-generic",
    "buffer-format-insts": "gfx6 gfx7 gfx8 gfx9 gfx10 gfx11 gfx12-generic",
    "gws": "gfx6 gfx7 gfx8 gfx9 gfx10 gfx11",
    "dpp-wave-shifts-and-broadcasts": "gfx8 gfx9",
    "dpp-row-share": f"{_CDNA2_ON} {_GFX10_ON}",
    "a-reserved-dpp-control": "",
}
IMPLICIT = frozenset(_IMPLICIT)
HARDWARE = frozenset(name for names in _HARDWARE for name in names.split()) | IMPLICIT
PINS = ("sramecc", "xnack")
# Switches that change how code is generated rather than which hardware runs it.
MODES = ("cumode", "precise-memory", "real-true16", "tgsplit")

_INTRINSICS = {
    r"image\.(gather4|getlod|sample\.(?!1d|2d|3d|cube))": "extended-image-insts",
    r"image\.": "image-insts",
    r"(raw|struct)\.(ptr\.)?(tbuffer\.|buffer\.(load|store)\.format)": "buffer-format-insts",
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


@cache
def features_of(processor: Processor) -> frozenset[str]:
    groups = set(PROCESSORS[processor.like or processor.name].groups)
    return frozenset(
        name
        for names, having in (_HARDWARE | _IMPLICIT).items()
        if groups.intersection(having.split())
        for name in names.split()
    )


@cache
def intrinsic_feature(name: str) -> str | None:
    """Return the feature that an intrinsic needs, where some processors lack it."""
    for pattern, feature in _INTRINSICS.items():
        if re.match(rf"llvm\.amdgcn\.({pattern})", name):
            return feature
    return None


def dpp_feature(control: int) -> str:
    """The feature that a lane pattern needs."""
    if control in (0x130, 0x134, 0x138, 0x13C, 0x142, 0x143):
        return "dpp-wave-shifts-and-broadcasts"
    if 0x150 <= control <= 0x16F:
        return "dpp-row-share" if control < 0x160 else "gfx10-insts"
    is_row_shift = 0x100 < control < 0x130 and control % 16
    is_everywhere = 0 <= control <= 0xFF or is_row_shift or control in (0x140, 0x141)
    return "dpp" if is_everywhere else "a-reserved-dpp-control"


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
