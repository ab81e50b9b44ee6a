"""A variant's small bitcode files: guards, options, and what clang picks from a ROCm folder."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from devlibs.consumers import answers, layout
from devlibs.llvm import constants, workers
from devlibs.llvm.ir import guards
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.manifest import OPTIONS_BITCODE, Manifest
from devlibs.targets.controls import (
    ISA_VERSION,
    OPTION_CONTROLS,
    Options,
    fixed_controls,
    safe_options,
)
from devlibs.targets.llvm_versions import llvm_version

_SWITCHES = {
    "finite_only": "finite_only",
    "unsafe_math": "unsafe_math",
    "flush_denormals": "daz_opt",
    "rounded_sqrt": "correctly_rounded_sqrt",
}
# Newer clangs no longer pick files for these, though older libraries still ask.
_RETIRED = ("flush_denormals", "rounded_sqrt")


class _Content(NamedTuple):
    constants: dict[str, int]
    flags: dict[str, str] = {}  # noqa: RUF012
    overriding: dict[str, str] = {}  # noqa: RUF012
    names_version: bool = True  # Whether a module flag repeats the code object version.

    def __hash__(self) -> int:
        return hash(repr(self))


_Files = Iterator[tuple[str, _Content]]


_made: dict[tuple[Toolchain, str, _Content], bytes] = {}


def files(manifest: Manifest, toolchain: Toolchain) -> dict[str, bytes]:
    """All but the guards, and so all that an edit of a library's code leaves alone."""
    wanted = [*_open_options(manifest)]
    if layout.is_rocm_style(manifest):
        wanted += [*_target_files(manifest), *_option_files(manifest), *_stand_ins(manifest)]
    return _by_name([(manifest, wanted)], toolchain)[0]


def guard_files(manifests: Iterable[Manifest], toolchain: Toolchain) -> list[dict[str, bytes]]:
    """For many variants at once, which is quicker."""
    return _by_name([(manifest, [*_guards(manifest)]) for manifest in manifests], toolchain)


def _by_name(
    wanted: list[tuple[Manifest, list[tuple[str, _Content]]]], toolchain: Toolchain
) -> list[dict[str, bytes]]:
    keyed = [{name: (toolchain, m.variant.triple, c) for name, c in own} for m, own in wanted]
    if new := list(dict.fromkeys(k for own in keyed for k in own.values() if k not in _made)):
        _made.update(zip(new, workers.run(_as_bitcode, new), strict=True))
    return [{name: _made[key] for name, key in own.items()} for own in keyed]


def _as_bitcode(wanted: list[tuple[Toolchain, str, _Content]]) -> list[bytes]:
    return [constants.bitcode(triple, c.constants, tools, *c[1:]) for tools, triple, c in wanted]


def _defaults(manifest: Manifest) -> Options:
    pinned: dict[str, Any] = manifest.pinned
    return Options(**pinned).over(safe_options(manifest.llvm))


def _guards(manifest: Manifest) -> _Files:
    """A kernel that holds the first clashes with any archive whose code is not this variant's.

    That includes this variant's own once it is edited. So the link takes the second, which lets
    the kernel through on the variant's name alone.
    """
    variant, pinned = manifest.variant, Options(code_object_version=layout.pinned_version(manifest))
    named = guards.for_wave(variant.wave) | {guards.variant_flag(manifest.set): str(variant)}
    builds = {guards.build_flag(manifest.set, each.name): each.code for each in manifest.libraries}
    yield layout.GUARD_BITCODE, _Content(pinned.controls(), named | builds)
    yield layout.LINK_GUARD, _Content({}, named, builds)


def _open_options(manifest: Manifest) -> _Files:
    if OPTIONS_BITCODE in manifest.files:
        yield OPTIONS_BITCODE, _Content(_defaults(manifest).controls())
    is_open = not layout.pinned_version(manifest)
    for version in manifest.variant.architecture.code_object_versions if is_open else ():
        values = _defaults(manifest)._replace(code_object_version=version).controls()
        for name in set(layout.options_files(manifest, version)) - {OPTIONS_BITCODE}:
            yield name, _Content(values)


def _target_files(manifest: Manifest) -> _Files:
    """clang wants both wave files. It refuses a processor whose ISA file is missing."""
    variant = manifest.variant
    for wave in (32, 64):
        values = fixed_controls(variant._replace(wave=wave))
        del values[ISA_VERSION]
        yield layout.wave_file(wave), _Content(values, guards.for_wave(wave))
    # clang links the ISA file after the switches, so these count only where it picked none.
    defaults = _defaults(manifest).controls()
    retired = {control: defaults[control] for control in map(OPTION_CONTROLS.__getitem__, _RETIRED)}
    pinned = {guards.option_flag(name): "built in" for name in _SWITCHES if name in manifest.pinned}
    for processor in answers.processors_served(variant):
        values = {ISA_VERSION: processor.isa_version, **retired}
        yield layout.isa_file(processor.name), _Content(values, pinned)


def _option_files(manifest: Manifest) -> _Files:
    safe = safe_options(manifest.llvm).given()
    for option, stem in _SWITCHES.items():
        for on in (False, True):
            # Libraries that are pinned to a shortcut cannot give the IEEE results asked for.
            is_unmet = on == safe[option] and manifest.pinned.get(option, on) != on
            said = f"this compile has {option} {'on' if on else 'off'}"
            clash = {guards.option_flag(option): said} if is_unmet else {}
            yield layout.switch_file(stem, on), _Content({OPTION_CONTROLS[option]: int(on)}, clash)
    # A clang that picks the wrong file defines the constant itself, so the file must not object.
    may_object = not llvm_version(manifest.llvm).picks_wrong_abi_file
    for version in manifest.variant.architecture.code_object_versions:
        values = Options(code_object_version=version).controls()
        yield f"oclc_abi_version_{version}00.bc", _Content(values, names_version=may_object)


def _stand_ins(manifest: Manifest) -> _Files:
    """clang takes a folder without these for no ROCm at all."""
    names = {library.name for library in manifest.libraries}
    yield from ((f"{name}.bc", _Content({})) for name in ("hip", "opencl") if name not in names)
