"""A variant's archives and other files, read and checked against their digests."""

from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.files import MAX_BUILT_BYTES, digest, read_input
from devlibs.llvm import archive
from devlibs.store.manifest import Contents, Manifest, member_digest


class Archive(NamedTuple):
    library: str
    contents: Contents
    data: bytes
    symbols: dict[str, archive.Member]

    def bitcode(self, member: archive.Member) -> bytes:
        return self.data[member.start : member.end]


def read_checked(manifest: Manifest, name: str) -> bytes:
    """Read one of a variant's files. LLVM takes most damaged bitcode without a word."""
    data = read_input(path := manifest.directory / name, MAX_BUILT_BYTES)
    if digest(data) != manifest.files.get(name):
        with about(path):
            part = _damaged_member(manifest, name, data)
        raise InputError(
            f"the digest of {part}{path} is not the one in variant.json; build or install it again"
        )
    return data


def _damaged_member(manifest: Manifest, name: str, data: bytes) -> str:
    for library in (library for library in manifest.libraries if library.archive == name):
        recorded = manifest.contents()[library.name].members
        for member, start, end in archive.members(data):
            if member_digest(data[start:end]) != recorded.get(member):
                return f"the member {member} of "
    return ""


def read_archives(manifest: Manifest) -> list[Archive]:
    """In link order."""
    archives, contents = [], manifest.contents()
    for library in manifest.libraries:
        data = read_checked(manifest, library.archive)
        archives.append(Archive(library.name, contents[library.name], data, archive.index(data)))
    return archives
