"""What each library holds in each variant, gathered once for the terminal and the page."""

from collections.abc import Sequence
from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.llvm import archive
from devlibs.store.manifest import Contents, LibraryEntry, Manifest, refuse_unknown_libraries


class SurveyedLibrary(NamedTuple):
    """One library in one variant."""

    label: str  # Its name, behind its set's if there are several sets.
    manifest: Manifest
    library: LibraryEntry
    contents: Contents  # The same object in all the variants where it is equal.
    archive_bytes: int
    bitcode_bytes: int

    def member_sizes(self) -> dict[str, int]:
        """The bytes of bitcode that a linker loads to get each export, before what that needs."""
        data = self.manifest.checked(self.library.archive)
        with about(self.manifest.directory / self.library.archive):
            index = archive.index(data)
        members = ((name, index.get(name.removeprefix("\1"))) for name in self.contents.exports)
        return {name: member.end - member.start for name, member in members if member}


class BuiltVariant(NamedTuple):
    """One set's variant."""

    label: str  # The variant, with its LLVM version if there are several.
    manifest: Manifest
    libraries: list[SurveyedLibrary]


def survey(manifests: Sequence[Manifest], names: Sequence[str] = ()) -> list[BuiltVariant]:
    """`names` narrows it to some libraries, and to the sets that have one of them."""
    refuse_unknown_libraries(names, manifests)
    manifests = [m for m in manifests if not names or m.library_names.intersection(names)]
    has_many_llvms = len({manifest.llvm for manifest in manifests}) > 1
    has_many_sets = len({manifest.set for manifest in manifests}) > 1
    parsed: dict[object, Contents] = {}

    def built(manifest: Manifest, library: LibraryEntry) -> SurveyedLibrary:
        sizes = [_size(manifest, name) for name in (library.archive, library.bitcode)]
        # In format 1 the lists are in variant.json, and have no digest of their own.
        key = manifest.files.get(library.contents) or (manifest.directory, library.name)
        if key not in parsed:
            parsed[key] = manifest.contents_of(library)
        label = f"{manifest.set}/{library.name}" if has_many_sets else library.name
        return SurveyedLibrary(label, manifest, library, parsed[key], *sizes)

    return [
        BuiltVariant(
            f"{manifest.variant}{f' LLVM {manifest.llvm}' if has_many_llvms else ''}",
            manifest,
            [
                built(manifest, each)
                for each in manifest.libraries
                if not names or each.name in names
            ],
        )
        for manifest in manifests
    ]


def _size(manifest: Manifest, name: str) -> int:
    try:
        return (manifest.directory / name).stat().st_size
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing; build or install it again") from None


def functions(variants: Sequence[BuiltVariant]) -> dict[str, list[str]]:
    """By each library's label, every name that some variant exports or leaves out."""
    names: dict[str, set[str]] = {}
    built = (library for variant in variants for library in variant.libraries)
    for library in {(each.label, id(each.contents)): each for each in built}.values():
        contents = library.contents
        names.setdefault(library.label, set()).update(contents.exports, contents.left_out)
    return {label: sorted(names[label]) for label in sorted(names)}


def sets_of(variants: Sequence[BuiltVariant]) -> list[str]:
    """Each set's name and version, as in `rocm 6.4.3`."""
    manifests = (variant.manifest for variant in variants)
    return list(dict.fromkeys(" ".join(filter(None, (m.set, m.version))) for m in manifests))
