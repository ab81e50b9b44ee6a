"""A variant's archives and other files, read and checked against their digests."""

from contextlib import suppress
from threading import Thread
from typing import NamedTuple

from devlibs.errors import InputError, about
from devlibs.files import MAX_BUILT_BYTES, read_input
from devlibs.llvm import archive
from devlibs.store.manifest import Contents, LibraryEntry, Manifest, member_digest

_WORTH_A_THREAD = 2**16  # bytes of index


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


class OpenArchive:
    """An archive whose index is at hand at once, while a thread reads and checks a large one."""

    def __init__(self, manifest: Manifest, library: LibraryEntry) -> None:
        self._library, self._head = library, b""
        self._data: bytes | None = None
        self._reader: Thread | None = None
        try:
            with open(manifest.directory / library.archive, "rb") as file:
                self._head = archive.read_head(file)
            self.offsets = archive.offsets(self._head)
        except (OSError, InputError):
            self.offsets = archive.offsets(self.checked(manifest))  # That says what is wrong.
        if len(self._head) > _WORTH_A_THREAD:
            self._reader = Thread(target=self._read, args=(manifest,))
            self._reader.start()

    def _read(self, manifest: Manifest) -> None:
        with suppress(InputError):
            self._data = manifest.checked(self._library.archive)

    def checked(self, manifest: Manifest) -> bytes:
        """All of it, from any variant that has this archive. Until then `offsets` is unproven."""
        if self._reader:
            self._reader.join()
        elif self._data is None:
            self._read(manifest)
        if self._data is None:
            self._data = read_archive(manifest, self._library).data  # It names the member.
        if self._head and not self._data.startswith(self._head):
            path = manifest.directory / self._library.archive
            raise InputError(f"{path} changed while it was being read; link again")
        self._head = b""
        return self._data


def read_archives(manifest: Manifest) -> list[Archive]:
    """In link order."""
    return [read_archive(manifest, library) for library in manifest.libraries]
