"""The small bitcode files that clang picks by name from a --rocm-device-lib-path folder."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from devlibs.consumers import answers, layout
from devlibs.llvm import constants, workers
from devlibs.llvm.ir import shipping
from devlibs.llvm.stamp import Stamp, Template
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.manifest import OPTIONS_BITCODE, Manifest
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


class _File(NamedTuple):
    name: str
    constants: Mapping[str, int]
    clash: str = ""  # Stands in for the variant's name, so that linking the file is an error.
    names_version: bool = True  # Whether a module flag repeats the code object version.


def files(manifest: Manifest, toolchain: Toolchain) -> dict[str, bytes]:
    triple, stamp = manifest.variant.triple, Stamp.of(manifest.variant)
    wanted = [*_for_any_libraries(manifest)]
    if layout.is_rocm_style(manifest):
        wanted += [*_target_files(manifest), *_option_files(manifest), *_stand_ins(manifest)]
    return {
        name: _template(triple, tuple(values.items()), names_version, toolchain).stamped(
            stamp._replace(guard=clash.ljust(len(stamp.guard))) if clash else stamp
        )
        for name, values, clash, names_version in wanted
    }


@cache
def _template(
    triple: str, values: tuple[tuple[str, int], ...], names_version: bool, toolchain: Toolchain
) -> Template:
    make = constants.bitcode if names_version else _without_version
    return Template(workers.run(make, triple, dict(values), toolchain))


def _without_version(triple: str, values: Mapping[str, int], toolchain: Toolchain) -> bytes:
    shipping.guard(module := constants.module(triple, values, toolchain))
    return toolchain.load(str(module)).bitcode()


def _defaults(manifest: Manifest) -> Options:
    pinned: dict[str, Any] = manifest.pinned
    return Options(**pinned).over(safe_options(manifest.llvm))


def _for_any_libraries(manifest: Manifest) -> Iterator[_File]:
    pinned = Options(code_object_version=layout.pinned_version(manifest))
    yield _File(layout.GUARD_BITCODE, pinned.controls())
    is_open = manifest.variant.triple == AMDGCN and not pinned.given()
    for version in CODE_OBJECT_VERSIONS if is_open else ():
        for name in set(layout.options_files(manifest, version)) - {OPTIONS_BITCODE}:
            yield _File(name, _defaults(manifest)._replace(code_object_version=version).controls())


def _target_files(manifest: Manifest) -> Iterator[_File]:
    """clang wants both wave files. It refuses a processor whose ISA file is missing."""
    variant = manifest.variant
    for wave in (32, 64):
        values = fixed_controls(variant._replace(wave=wave))
        del values[ISA_VERSION]
        clash = "" if wave == variant.wave else f"this compile is wave{wave}"
        yield _File(layout.wave_file(wave), values, clash)
    # clang links the ISA file after the switches, so these count only where it picked none.
    defaults = _defaults(manifest).controls()
    retired = {control: defaults[control] for control in map(OPTION_CONTROLS.__getitem__, _RETIRED)}
    for processor in answers.processors_served(variant):
        values = {ISA_VERSION: processor.isa_version, **retired}
        yield _File(layout.isa_file(processor.name), values)


def _option_files(manifest: Manifest) -> Iterator[_File]:
    safe = safe_options(manifest.llvm).given()
    for option, stem in _SWITCHES.items():
        for on in (False, True):
            # Libraries that are pinned to a shortcut cannot give the IEEE results asked for.
            is_unmet = on == safe[option] and manifest.pinned.get(option, on) != on
            clash = f"this compile has {option} {'on' if on else 'off'}" if is_unmet else ""
            yield _File(layout.switch_file(stem, on), {OPTION_CONTROLS[option]: int(on)}, clash)
    # Debian's clang 19 picks the file for version 4 while it compiles for 5. That does no harm,
    # because it defines the constant itself, so the file must not object.
    for version in CODE_OBJECT_VERSIONS:
        values = Options(code_object_version=version).controls()
        yield _File(f"oclc_abi_version_{version}00.bc", values, names_version=manifest.llvm > 19)


def _stand_ins(manifest: Manifest) -> Iterator[_File]:
    """clang takes a folder without these for no ROCm at all."""
    names = {library.name for library in manifest.libraries}
    yield from (_File(f"{name}.bc", {}) for name in ("hip", "opencl") if name not in names)
