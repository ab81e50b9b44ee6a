"""What an installation of a build consists of. Every path is relative to the libdir."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from devlibs.build.records import INDEX, Index
from devlibs.consumers import generated, layout
from devlibs.errors import InputError
from devlibs.files import MAX_BUILT_BYTES, digest, read_input
from devlibs.store import manifest as manifests
from devlibs.store.catalogue import Catalogue
from devlibs.store.manifest import Manifest
from devlibs.targets import Variant


class File(NamedTuple):
    source: Path | bytes
    digest: str

    @classmethod
    def of(cls, data: bytes) -> "File":
        return cls(data, digest(data))

    @property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        data = read_input(self.source, MAX_BUILT_BYTES)
        if digest(data) != self.digest:
            raise InputError(f"{self.source} has changed since it was built; build it again")
        return data


class Part(NamedTuple):
    """Files that come and go together: a variant's, or one kind of those that variants share."""

    name: str
    files: dict[str, File]
    manifest: Manifest | None = None


class Tree(NamedTuple):
    """The variants that one LLVM major built, and what goes with them."""

    llvm: int
    variants: list[Part]
    headers: Part
    licenses: Part

    @property
    def root(self) -> str:
        return root_of(self.llvm)

    @property
    def manifests(self) -> list[Manifest]:
        return [part.manifest for part in self.variants if part.manifest]

    @property
    def libraries(self) -> list[str]:
        return library_names(self.manifests)


def root_of(llvm: int | str) -> str:
    return f"devlibs/llvm-{llvm}"


def library_names(found: Iterable[Manifest]) -> list[str]:
    return sorted({library.name for manifest in found for library in manifest.libraries})


def family_of(variant: Variant) -> str:
    """The group that a variant is packaged with: gfx11, or gfx90a for one with no family."""
    return (variant.processor.family or variant.cpu).removesuffix("-generic").replace("_", "")


def trees(build: Path, targets: Sequence[str] = (), only: Iterable[Variant] = ()) -> list[Tree]:
    """Read a build, or just these variants of it. `targets` is as for `Catalogue.narrowed`."""
    if not (build / INDEX).is_file():
        raise InputError(
            f"{build} has no {INDEX}, so it is not a build; run `devlibs build`, "
            "and name its output with --dist"
        )
    index = Index.read(build.resolve())
    found = Catalogue([build]).narrowed(targets)
    if wanted := set(only):
        found = [manifest for manifest in found if manifest.variant in wanted]
    return [
        Tree(
            llvm,
            [_variant(manifest, index) for manifest in found if manifest.llvm == llvm],
            Part("headers", dict(_shared(build, index, "include/", root_of(llvm)))),
            Part("licenses", dict(_shared(build, index, "licenses/", root_of(llvm)))),
        )
        for llvm in sorted({manifest.llvm for manifest in found})
    ]


def settings(present: Sequence[Manifest]) -> Part:
    """The CMake and clang files for a root that holds these variants."""
    root = root_of(present[0].llvm)
    files = {f"{root}/{name}": data for name, data in generated.root_files(present).items()}
    files |= generated.libdir_files(root)
    return Part("settings", {name: File.of(data) for name, data in files.items()})


def _variant(manifest: Manifest, index: Index) -> Part:
    root, folder = root_of(manifest.llvm), manifest.variant.folder
    if not index.variants.get(folder):
        raise InputError(f"{manifest.directory} is not from a finished build; build it again")
    digests = manifest.files | {manifests.NAME: index.variants[folder]}
    files = {f"{root}/{folder}/{n}": File(manifest.directory / n, d) for n, d in digests.items()}
    beside = generated.libdir_variant_files(manifest, root)
    files |= {name: File.of(data) for name, data in beside.items()}
    return Part(layout.slug(manifest.variant), files, manifest)


def _shared(build: Path, index: Index, folder: str, root: str) -> Iterator[tuple[str, File]]:
    for name, sha in index.files.items():
        if name.startswith(folder):
            yield f"{root}/{name}", File(build / name, sha)
