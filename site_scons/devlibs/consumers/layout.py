"""What the files for consumers are called, and which of them a variant has."""

from collections.abc import Sequence
from pathlib import Path

from devlibs.errors import TargetError
from devlibs.store.catalogue import Selection
from devlibs.store.link_order import ChosenLibrary
from devlibs.store.manifest import OPTIONS_BITCODE, ROCM_LIBRARIES, Manifest
from devlibs.targets import Variant
from devlibs.targets.llvm_versions import llvm_version

GUARD_BITCODE = "devlibs_guard.bc"
GUARD_HEADER = "devlibs_guard.h"
LINK_GUARD = "devlibs_link.bc"
MATH_HEADER = "devlibs_math_flags.h"
SANITIZER, SANITIZER_BITCODE, SANITIZER_HEADER = "asanrtl", "devlibs_asan.bc", "devlibs_asan.h"


def is_rocm_style(manifest: Manifest) -> bool:
    """Whether the folder can stand for ROCm's: clang's own choice of its files lacks nothing."""
    named = {each.name: each for each in manifest.libraries if each.name in ROCM_LIBRARIES}
    is_closed = all(named.keys() >= set(each.needs) for each in named.values())
    return (
        manifest.variant.architecture.uses_rocm and is_closed and named.keys() >= {"ocml", "ockl"}
    )


def rocm_folder(chosen: Selection) -> Manifest | None:
    """The variant that supplies all the chosen libraries which clang knows by name, if one does."""
    named = [each for each in chosen.libraries if each.library.name in ROCM_LIBRARIES]
    if len({each.manifest.directory for each in named}) != 1:
        return None
    return named[0].manifest if is_rocm_style(named[0].manifest) else None


def further(chosen: Selection) -> list[ChosenLibrary]:
    """The libraries that ROCm lacks, and whatever they need, in link order."""
    wanted = {each.library.name for each in chosen.libraries} - ROCM_LIBRARIES
    for each in chosen.libraries:  # Each comes before what it needs.
        if each.library.name in wanted:
            wanted.update(need.rpartition("/")[2] for need in each.library.needs)
    return [each for each in chosen.libraries if each.library.name in wanted]


def outside_opencl(chosen: Selection) -> list[ChosenLibrary]:
    """The libraries for any other language. OpenCL's names would capture C++ overloads."""
    needed = further(chosen)
    return [
        each
        for each in chosen.libraries
        if each in needed or each.library.name not in (SANITIZER, "opencl")
    ]


def version_note(manifest: Manifest) -> str:
    """An older clang stops at the first bitcode file, before any header of ours can speak. All that
    it shows of ours is that file's path, so the path leads through this file's folder."""
    return f"needs-clang-{manifest.llvm}-or-later/README"


def for_compile(manifest: Manifest) -> Path:
    """The variant's folder, spelled for the bitcode that a compile reads."""
    if (note := version_note(manifest)) not in manifest.files:
        return manifest.directory
    return (manifest.directory / note).with_name("..")


def names_a_family(chosen: Selection) -> bool:
    """Format 1's code names its processor, and a family's is not right for every member."""
    return any(m.format == 1 and m.variant.cpu != chosen.request.cpu for m in chosen.manifests)


def headers_from_variant(manifest: Manifest) -> str:
    return "include" if manifest.has_own_headers else "../../../include"


def target_guard(library: str) -> str:
    """The archive's guard against other processors, as a file for Triton, which reads no header."""
    return f"devlibs_target_{library}.bc"


def target_guards(libraries: Sequence[ChosenLibrary]) -> dict[str, Path]:
    named = ((each, target_guard(each.library.name)) for each in libraries)
    return {x.library.name: x.manifest.directory / n for x, n in named if n in x.manifest.files}


def switch_file(stem: str, on: bool) -> str:
    return f"oclc_{stem}_{'on' if on else 'off'}.bc"


def wave_file(wave: int) -> str:
    return switch_file("wavefrontsize64", wave == 64)


def isa_file(cpu: str) -> str:
    return f"oclc_isa_version_{cpu.removeprefix('gfx')}.bc"


def target_files(request: Variant) -> tuple[str, str]:
    """They define the controls for kernels that ask about their own target."""
    return wave_file(request.wave), isa_file(request.cpu)


def pinned_version(manifest: Manifest) -> int | None:
    return manifest.pinned.get("code_object_version")


def built_in_version(manifest: Manifest) -> int:
    """The code object version in the archives and in devlibs_options.bc."""
    return pinned_version(manifest) or llvm_version(manifest.llvm).code_object_version


def options_files(manifest: Manifest, version: int | None) -> list[str]:
    """The file that settles every open option for this code object version, if any is open."""
    if OPTIONS_BITCODE not in manifest.files:
        return []
    is_built_in = version in (None, built_in_version(manifest))
    return [OPTIONS_BITCODE if is_built_in else f"devlibs_options_v{version}.bc"]


def _options(libraries: Sequence[ChosenLibrary], version: int | None) -> list[Path]:
    """A set's pins are in its options file too, and should not reach the other sets."""
    manifests = sorted((each.manifest for each in libraries), key=lambda m: len(m.pinned))
    return [m.directory / name for m in manifests for name in options_files(m, version)][:1]


def for_bitcode_link(libraries: Sequence[ChosenLibrary], version: int | None) -> list[Path]:
    return [*(each.bitcode for each in libraries), *_options(libraries, version)]


def for_archive_link(libraries: Sequence[ChosenLibrary], version: int | None) -> list[Path]:
    """An options file outranks the archives' own defaults, which are then never loaded."""
    options = [path for path in _options(libraries, version) if path.name != OPTIONS_BITCODE]
    return [*options, *(each.archive for each in libraries)]


def in_each_set(chosen: Selection, name: str) -> list[Path]:
    return [manifest.directory / name for manifest in chosen.manifests if name in manifest.files]


def refuse_other_version(chosen: Selection, version: int) -> None:
    chosen.request.processor.check_code_object_version(version)
    for manifest in chosen.manifests:
        if pinned_version(manifest) not in (None, version):
            raise TargetError(
                f"{manifest.variant} is built for code object version {pinned_version(manifest)} "
                f"only, and this needs {version}; change code_object_version in variants.yaml"
            )
