"""The small bitcode files that clang picks by name from a --rocm-device-lib-path folder."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from devlibs.consumers import answers, layout
from devlibs.llvm import constants, workers
from devlibs.llvm.stamp import Stamp, Template
from devlibs.llvm.toolchain import Toolchain
from devlibs.manifest import OPTIONS_BITCODE, Manifest
from devlibs.targets import AMDGCN
from devlibs.targets.controls import (
    CODE_OBJECT_VERSIONS,
    ISA_VERSION,
    OPTION_CONTROLS,
    Options,
    fixed_controls,
    safe_options,
)

_SWITCHES = {
    "finite_only": "finite_only",
    "unsafe_math": "unsafe_math",
    "flush_denormals": "daz_opt",
    "rounded_sqrt": "correctly_rounded_sqrt",
}
# Newer clangs no longer pick files for these, though older libraries still ask.
_RETIRED = ("flush_denormals", "rounded_sqrt")

# A file's name, its constants, and what it must contradict the libraries with, if anything.
_Wanted = tuple[str, Mapping[str, int], str]


def files(manifest: Manifest, toolchain: Toolchain) -> dict[str, bytes]:
    stamp = Stamp.of(manifest.variant)
    wanted = [*_for_any_libraries(manifest)]
    if layout.is_rocm_style(manifest):
        wanted += [*_target_files(manifest), *_option_files(manifest), *_stand_ins(manifest)]
    return {
        name: _template(manifest.variant.triple, tuple(values.items()), toolchain).stamped(
            stamp._replace(guard=clash.ljust(len(stamp.guard))) if clash else stamp
        )
        for name, values, clash in wanted
    }


@cache
def _template(triple: str, values: tuple[tuple[str, int], ...], toolchain: Toolchain) -> Template:
    return Template(workers.run(constants.bitcode, triple, dict(values), toolchain))


def _defaults(manifest: Manifest) -> Options:
    pinned: dict[str, Any] = manifest.pinned
    return Options(**pinned).over(safe_options(manifest.llvm))


def _versions(manifest: Manifest) -> tuple[int, ...]:
    pinned = layout.pinned_version(manifest)
    return (pinned,) if pinned else CODE_OBJECT_VERSIONS


def _for_any_libraries(manifest: Manifest) -> Iterator[_Wanted]:
    pinned = Options(code_object_version=layout.pinned_version(manifest))
    yield layout.GUARD_BITCODE, pinned.controls(), ""
    for version in _versions(manifest) if manifest.variant.triple == AMDGCN else ():
        for name in set(layout.options_files(manifest, version)) - {OPTIONS_BITCODE}:
            yield name, _defaults(manifest)._replace(code_object_version=version).controls(), ""


def _target_files(manifest: Manifest) -> Iterator[_Wanted]:
    """clang wants both wave files. It refuses a processor whose ISA file is missing."""
    variant = manifest.variant
    for wave in (32, 64):
        values = fixed_controls(variant._replace(wave=wave))
        del values[ISA_VERSION]
        clash = "" if wave == variant.wave else f"this compile is wave{wave}"
        yield layout.wave_file(wave), values, clash
    # clang links the ISA file after the switches, so these count only where it picked none.
    defaults = _defaults(manifest).controls()
    retired = {control: defaults[control] for control in map(OPTION_CONTROLS.__getitem__, _RETIRED)}
    for processor in answers.processors_served(variant):
        yield layout.isa_file(processor.name), {ISA_VERSION: processor.isa_version, **retired}, ""


def _option_files(manifest: Manifest) -> Iterator[_Wanted]:
    safe = safe_options(manifest.llvm).given()
    for option, stem in _SWITCHES.items():
        for on in (False, True):
            # Libraries that are pinned to a shortcut cannot give the IEEE results asked for.
            is_unmet = on == safe[option] and manifest.pinned.get(option, on) != on
            clash = f"this compile has {option} {'on' if on else 'off'}" if is_unmet else ""
            yield layout.switch_file(stem, on), {OPTION_CONTROLS[option]: int(on)}, clash
    for version in _versions(manifest):
        values = Options(code_object_version=version).controls()
        yield f"oclc_abi_version_{version}00.bc", values, ""


def _stand_ins(manifest: Manifest) -> Iterator[_Wanted]:
    """clang takes a folder without these for no ROCm at all."""
    names = {library.name for library in manifest.libraries}
    yield from ((f"{name}.bc", {}, "") for name in ("hip", "opencl") if name not in names)
