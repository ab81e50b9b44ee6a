"""What an installation of a build consists of. Every path is relative to the libdir."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.consumers import generated
from devlibs.errors import InputError
from devlibs.store.catalogue import Catalogue
from devlibs.store.index import HEADERS, INDEX, LICENSES, SETTINGS, Index, variant_part
from devlibs.store.ledger import Part
from devlibs.store.manifest import Manifest, refuse_unknown_libraries, slug
from devlibs.store.storage import File
from devlibs.targets import Variant

LISTS = "file-lists"  # in each root


class InstallTree(NamedTuple):
    """The variants of a set that one LLVM major built, and what goes with them."""

    variants: list[tuple[Manifest, Part]]
    headers: Part
    licenses: Part

    @property
    def manifests(self) -> list[Manifest]:
        return [manifest for manifest, _ in self.variants]

    @property
    def typical(self) -> Manifest:
        return self.variants[0][0]

    @property
    def root(self) -> str:
        return root_of(self.typical)

    @property
    def libraries(self) -> list[str]:
        return sorted({name for manifest in self.manifests for name in manifest.library_names})


def root_of(manifest: Manifest) -> str:
    return f"devlibs/{manifest.set}/llvm-{manifest.llvm}"


def family_of(variant: Variant) -> str:
    """The group that a variant is packaged with: gfx11, or gfx90a for one with no family."""
    return (variant.processor.family or variant.cpu).removesuffix("-generic").replace("_", "")


def trees(
    build: Path,
    targets: Sequence[str] = (),
    only: Iterable[Variant] = (),
    libraries: Sequence[str] = (),
) -> list[InstallTree]:
    """Read a build, or just these variants and libraries. `targets` is as for `narrowed`."""
    if not (build / INDEX).is_file():
        raise InputError(
            f"{build} has no {INDEX}, so it is not a build; run `devlibs build`, "
            "and name its output with --dist"
        )
    (index := Index(build)).adopt_unlisted()
    found = Catalogue([build]).narrowed(targets)
    if wanted := set(only):
        found = [manifest for manifest in found if manifest.variant in wanted]
    refuse_unknown_libraries(libraries, found)
    by_root: dict[str, list[tuple[Manifest, Part]]] = {}
    for manifest in sorted(found, key=lambda manifest: manifest.llvm):
        by_root.setdefault(root_of(manifest), []).append(_variant(manifest, index, libraries))
    return [_tree(root, variants, index) for root, variants in by_root.items()]


def settings(present: Sequence[Manifest], root: str) -> Part:
    """The CMake and clang files for a root that holds these variants."""
    files = {f"{root}/{name}": data for name, data in generated.root_files(present).items()}
    files |= generated.libdir_files(root)
    return Part(SETTINGS, {name: File.of(data) for name, data in files.items()})


def _tree(root: str, variants: list[tuple[Manifest, Part]], index: Index) -> InstallTree:
    names = {name for manifest, _ in variants for name in manifest.library_names}
    headers, licenses = (index.finished_part(part).files for part in (HEADERS, LICENSES))
    return InstallTree(
        variants,
        Part(HEADERS, {f"{root}/{name}": file for name, file in headers.items()}),
        Part(LICENSES, {f"{root}/{n}": f for n, f in licenses.items() if n.split("/")[1] in names}),
    )


def _variant(manifest: Manifest, index: Index, libraries: Sequence[str]) -> tuple[Manifest, Part]:
    root, part = root_of(manifest), index.finished_part(slug(manifest.variant))
    if libraries:
        manifest, files = generated.narrowed(manifest, libraries)
        part = variant_part(manifest, files)
    beside = generated.libdir_variant_files(manifest, root)
    placed = {f"{root}/{name}": file for name, file in part.files.items()}
    return manifest, Part(part.name, placed | {n: File.of(data) for n, data in beside.items()})
