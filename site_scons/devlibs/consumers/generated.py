"""The files that a build writes for its consumers, beside the libraries."""

from collections.abc import Sequence

from devlibs.llvm.toolchain import Toolchain
from devlibs.manifest import Manifest


def variant_files(manifest: Manifest, toolchain: Toolchain) -> dict[str, bytes]:
    """The files for one variant's folder, by name.

    They follow from the manifest's variant, LLVM, library names and pinned options alone.
    """
    return {}


def root_files(manifests: Sequence[Manifest]) -> dict[str, bytes]:
    """The files for the top of a build that holds these variants, by relative path."""
    return {}
