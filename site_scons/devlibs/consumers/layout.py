"""What the files for consumers are called, and which of them a variant has."""

from devlibs.errors import TargetError
from devlibs.store.manifest import OPTIONS_BITCODE, Library, Manifest
from devlibs.targets import AMDGCN, Variant
from devlibs.targets.controls import safe_options

GUARD_BITCODE = "devlibs_guard.bc"
GUARD_HEADER = "devlibs_guard.h"
HEADERS_FROM_VARIANT = "../../../include"
# The libraries that clang's driver knows by name.
_ROCM_LIBRARIES = ("asanrtl", "hip", "opencl", "ocml", "ockl")
_ISA_PREFIX = "oclc_isa_version_"


def is_rocm_style(manifest: Manifest) -> bool:
    names = {library.name for library in manifest.libraries}
    return manifest.variant.triple == AMDGCN and names >= {"ocml", "ockl"}


def is_only_rocm(manifest: Manifest) -> bool:
    """Whether clang finds all of the libraries by itself."""
    known = (library.name in _ROCM_LIBRARIES for library in manifest.libraries)
    return is_rocm_style(manifest) and all(known)


def outside_opencl(manifest: Manifest) -> list[Library]:
    """The libraries for any other language. OpenCL's names would capture C++ overloads."""
    special = ("asanrtl", "opencl") if is_rocm_style(manifest) else ()
    return [library for library in manifest.libraries if library.name not in special]


def switch_file(stem: str, on: bool) -> str:
    return f"oclc_{stem}_{'on' if on else 'off'}.bc"


def wave_file(wave: int) -> str:
    return switch_file("wavefrontsize64", wave == 64)


def isa_file(cpu: str) -> str:
    return f"{_ISA_PREFIX}{cpu.removeprefix('gfx')}.bc"


def is_isa_file(name: str) -> bool:
    return name.startswith(_ISA_PREFIX)


def pinned_version(manifest: Manifest) -> int | None:
    return manifest.pinned.get("code_object_version")


def built_in_version(manifest: Manifest) -> int | None:
    """The code object version in the archives and in devlibs_options.bc."""
    return pinned_version(manifest) or safe_options(manifest.llvm).code_object_version


def options_files(manifest: Manifest, version: int | None) -> list[str]:
    """The file that settles every open option for this code object version, if any is open."""
    if OPTIONS_BITCODE not in manifest.files:
        return []
    is_built_in = version in (None, built_in_version(manifest))
    return [OPTIONS_BITCODE if is_built_in else f"devlibs_options_v{version}.bc"]


def for_archive_link(
    manifest: Manifest, libraries: list[Library], version: int | None
) -> list[str]:
    """An options file outranks the archives' own defaults, which are then never loaded."""
    options = set(options_files(manifest, version)) - {OPTIONS_BITCODE}
    return [*options, *(library.archive for library in libraries)]


def refuse_other_version(manifest: Manifest, variant: Variant, version: int) -> None:
    if pinned_version(manifest) not in (None, version):
        raise TargetError(
            f"{manifest.variant} is built for code object version {pinned_version(manifest)} "
            f"only, and this needs {version}; change code_object_version in variants.yaml"
        )
    if variant.processor.is_family and version != 6:
        raise TargetError(
            f"a family such as {variant.cpu} needs code object version 6, and this needs "
            f"{version}; ask for one of its processors"
        )


def slug(variant: Variant) -> str:
    """A variant's name where a space or a colon will not do: gfx90a-xnack+-wave64."""
    return variant.folder.partition("/")[2].replace("/", "-")
