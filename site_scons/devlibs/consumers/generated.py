"""The files that a build or an installation writes for its consumers, beside the libraries."""

from collections.abc import Sequence

from devlibs.consumers import cmake, config_files, control_files, guard_header, layout, pkgconfig
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.manifest import Manifest
from devlibs.targets import AMDGCN


def variant_files(manifest: Manifest, toolchain: Toolchain) -> dict[str, bytes]:
    """The files for one variant's folder, by name.

    They follow from the manifest's variant, LLVM, library names and pinned options alone.
    """
    variant = manifest.variant
    files = control_files.files(manifest, toolchain)
    files |= cmake.for_variant(manifest, [*files, *(each.bitcode for each in manifest.libraries)])
    files |= config_files.for_variant(manifest)
    files[f"devlibs-{layout.slug(variant)}.pc"] = pkgconfig.text(manifest, "${pcfiledir}")
    if variant.triple == AMDGCN:
        files[layout.GUARD_HEADER] = guard_header.text(variant)
    return files


def root_files(manifests: Sequence[Manifest]) -> dict[str, bytes]:
    """The files for the top of a build that holds these variants, by relative path."""
    return cmake.for_root() | config_files.for_root(manifests) if manifests else {}


def libdir_files(root: str) -> dict[str, bytes]:
    """What leads CMake to an installed root. It and the result are relative to the libdir."""
    return cmake.for_libdir(root)


def libdir_variant_files(manifest: Manifest, root: str) -> dict[str, bytes]:
    """As `libdir_files`, for pkg-config and one variant."""
    name = f"{root.replace('/', '-')}-{layout.slug(manifest.variant)}.pc"
    directory = f"${{pcfiledir}}/../{root}/{manifest.variant.folder}"
    return {f"pkgconfig/{name}": pkgconfig.text(manifest, directory)}
