"""The files that a build or an installation writes for its consumers, beside the libraries."""

from collections.abc import Iterable, Sequence

from devlibs.consumers import (
    cmake,
    config_files,
    control_files,
    guard_header,
    hip_headers,
    layout,
    pkgconfig,
)
from devlibs.errors import InputError
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.manifest import OPTIONS_BITCODE, Manifest, slug
from devlibs.store.storage import File

_VERSION_NOTE = b"Paths lead through this folder, so that an older clang's error shows its name.\n"


def variant_files(manifest: Manifest, toolchain: Toolchain) -> dict[str, bytes]:
    """The files for one variant's folder, by name. The manifest names its libraries and guards."""
    files = control_files.files(manifest, toolchain)
    if manifest.variant.architecture.uses_rocm:
        files[layout.GUARD_HEADER] = guard_header.text(manifest.variant, manifest.llvm)
        if OPTIONS_BITCODE in manifest.files:
            files[layout.MATH_HEADER] = hip_headers.for_math()
    files[layout.version_note(manifest)] = _VERSION_NOTE
    return files | _settings(manifest, [*manifest.files, *files])


def _settings(manifest: Manifest, names: Iterable[str]) -> dict[str, bytes]:
    """The files that name the others."""
    manifest = manifest._replace(files=dict.fromkeys(names, ""))
    package = pkgconfig.text(manifest, "${pcfiledir}", lambda name: f"devlibs-{name}")
    stems = "devlibs", f"devlibs-{manifest.set}"
    files = {f"{stem}-{slug(manifest.variant)}.pc": package for stem in stems}
    return files | cmake.for_variant(manifest) | config_files.for_variant(manifest)


def narrowed(manifest: Manifest, names: Sequence[str]) -> tuple[Manifest, dict[str, File]]:
    """A variant with just these libraries and those that they need, and its files."""
    if manifest.format == 1:
        raise InputError(
            f"{manifest.directory} has format 1, which cannot be divided; build it again"
        )
    wanted, going = set(names), {cmake.ROCM_CONFIG}
    for each in manifest.libraries:  # Each comes before what it needs.
        wanted.update(each.needs if each.name in wanted else ())
        if each.name not in wanted:
            going |= {each.archive, each.bitcode, each.contents, layout.target_guard(each.name)}
    manifest = manifest._replace(libraries=[x for x in manifest.libraries if x.name in wanted])
    if layout.SANITIZER not in wanted:
        going |= {layout.SANITIZER_BITCODE, layout.SANITIZER_HEADER}
    files = {
        n: File(manifest.directory / n, d) for n, d in manifest.files.items() if n not in going
    }
    harmless = files.get(layout.wave_file(manifest.variant.wave))
    if harmless and layout.is_rocm_style(manifest):
        # clang takes a folder without these for no ROCm at all.
        files = dict.fromkeys(("hip.bc", "opencl.bc"), harmless) | files
    else:
        files = {name: file for name, file in files.items() if not name.startswith("oclc_")}
    files |= {name: File.of(data) for name, data in _settings(manifest, files).items()}
    return manifest._replace(files={name: file.digest for name, file in files.items()}), files


def root_files(manifests: Sequence[Manifest]) -> dict[str, bytes]:
    """The files for the top of a build that holds these variants, by relative path."""
    return cmake.for_root() | config_files.for_root(manifests) if manifests else {}


def libdir_files(root: str) -> dict[str, bytes]:
    """What leads CMake to an installed root. It and the result are relative to the libdir."""
    return cmake.for_libdir(root)


def libdir_variant_files(manifest: Manifest, root: str) -> dict[str, bytes]:
    """As `libdir_files`, for pkg-config and one variant."""

    def stem_of(name: str) -> str:
        return f"devlibs-{name}-llvm-{manifest.llvm}"

    directory = f"${{pcfiledir}}/../{root}/{manifest.variant.folder}"
    name = f"pkgconfig/{stem_of(manifest.set)}-{slug(manifest.variant)}.pc"
    return {name: pkgconfig.text(manifest, directory, stem_of)}
