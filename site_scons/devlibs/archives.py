"""A variant's archives, read and checked against their digests."""

from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.files import digest, read_input
from devlibs.llvm import archive
from devlibs.manifest import Contents, Manifest, member_digest

_MAX_BYTES = 2**31


class Archive(NamedTuple):
    library: str
    contents: Contents
    data: bytes
    symbols: dict[str, archive.Member]

    def bitcode(self, member: archive.Member) -> bytes:
        return self.data[member.start : member.end]


def read_archives(manifest: Manifest) -> list[Archive]:
    """In link order. LLVM reads most damaged bitcode without a word, so none may reach it."""
    archives = []
    for (library, contents), path in zip(
        manifest.contents().items(), manifest.archives, strict=True
    ):
        data = read_input(path, _MAX_BYTES)
        with about(path):
            if digest(data) != manifest.files.get(path.name):
                raise InputError(f"{_damage(data, contents)}; build or install it again")
            archives.append(Archive(library, contents, data, archive.index(data)))
    return archives


def _damage(data: bytes, contents: Contents) -> str:
    for name, start, end in archive.members(data):
        if member_digest(data[start:end]) != contents.members.get(name):
            return f"the digest of its member {name} is not the one in variant.json"
    return "its digest is not the one in variant.json"
