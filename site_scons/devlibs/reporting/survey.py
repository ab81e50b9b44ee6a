"""What each library holds in each variant, gathered once for the terminal and the page."""

from collections.abc import Sequence
from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.llvm import archive
from devlibs.store import measurements
from devlibs.store.manifest import Contents, Library, Manifest, refuse_unknown_libraries
from devlibs.store.measurements import Measurement


class Edition:
    """A library as one or more variants have it. Dozens share each, so work is done per edition."""

    def __init__(self, contents: Contents, manifest: Manifest, library: Library) -> None:
        self.exports, self.left_out = contents.exports, contents.left_out
        self._archive = manifest.directory / library.archive

    def member_sizes(self) -> dict[str, int]:
        """The bytes of bitcode that a linker loads to get each export, before what that needs."""
        data = self._archive.read_bytes()
        with about(self._archive):
            index = archive.index(data)
        members = ((name, index.get(name.removeprefix("\1"))) for name in self.exports)
        return {name: member.end - member.start for name, member in members if member}


class Holding(NamedTuple):
    """One library in one variant."""

    library: Library
    edition: Edition
    archive_bytes: int
    bitcode_bytes: int


class Surveyed(NamedTuple):
    manifest: Manifest
    label: str
    holdings: list[Holding]

    def measured(self, holding: Holding) -> dict[str, Measurement]:
        return measurements.load(self.manifest, holding.library)


def survey(manifests: Sequence[Manifest], libraries: Sequence[str] = ()) -> list[Surveyed]:
    refuse_unknown_libraries(libraries, manifests)
    has_many_llvms = len({manifest.llvm for manifest in manifests}) > 1
    editions: dict[tuple[str, int], list[Edition]] = {}
    surveyed = []
    for manifest in manifests:
        holdings = []
        for library, contents in zip(manifest.libraries, manifest.contents().values(), strict=True):
            if not libraries or library.name in libraries:
                sizes = [_size(manifest, name) for name in (library.archive, library.bitcode)]
                alike = editions.setdefault((library.name, sizes[0]), [])
                same = next((e for e in alike if (e.exports, e.left_out) == contents[:2]), None)
                if not same:
                    alike.append(same := Edition(contents, manifest, library))
                holdings.append(Holding(library, same, *sizes))
        label = f"{manifest.variant}{f' LLVM {manifest.llvm}' if has_many_llvms else ''}"
        surveyed.append(Surveyed(manifest, label, holdings))
    return surveyed


def _size(manifest: Manifest, name: str) -> int:
    try:
        return (manifest.directory / name).stat().st_size
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing; build or install it again") from None


def functions(surveyed: Sequence[Surveyed]) -> dict[str, list[str]]:
    """By library, each name that some variant exports or leaves out."""
    names: dict[str, set[str]] = {}
    distinct = dict.fromkeys((h.library.name, h.edition) for s in surveyed for h in s.holdings)
    for library, edition in distinct:
        names.setdefault(library, set()).update(edition.exports, edition.left_out)
    return {library: sorted(names[library]) for library in sorted(names)}
