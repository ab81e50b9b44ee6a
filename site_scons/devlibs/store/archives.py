"""A variant's archives and other files, read and checked against their digests."""

from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.files import MAX_BUILT_BYTES, read_input
from devlibs.llvm import archive
from devlibs.store.manifest import Contents, LibraryEntry, Manifest, member_digest


class Archive(NamedTuple):
    library: str
    contents: Contents
    data: bytes
    symbols: dict[str, archive.Member]

    def bitcode(self, member: archive.Member) -> bytes:
        return self.data[member.start : member.end]


def read_archive(manifest: Manifest, library: LibraryEntry) -> Archive:
    contents = manifest.contents_of(library)
    try:
        data = manifest.checked(library.archive)
    except InputError as error:
        data = read_input(path := manifest.directory / library.archive, MAX_BUILT_BYTES)
        with about(path):
            members = archive.members(data)
        for name, start, end in members:
            if member_digest(data[start:end]) != contents.members.get(name):
                raise InputError(
                    str(error).replace(str(path), f"the member {name} of {path}", 1)
                ) from None
        raise
    return Archive(library.name, contents, data, archive.index(data))


def read_archives(manifest: Manifest) -> list[Archive]:
    """In link order."""
    return [read_archive(manifest, library) for library in manifest.libraries]
