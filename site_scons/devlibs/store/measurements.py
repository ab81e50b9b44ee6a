"""What `verify` found each function to cost, kept for `report`.

They go in the user's cache, under the archive's digest and the variant, so that an installed
build stays as it is.
"""

import contextlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from devlibs.files import digest, write_atomically
from devlibs.store import user_cache
from devlibs.store.manifest import LibraryEntry, Manifest

THROUGH_A_POINTER = ""  # Stands among the calls for one whose target is not known.


class Measurement(NamedTuple):
    """One function alone, at -O2. PTX has no register counts."""

    instructions: int
    vgprs: int | None
    sgprs: int | None
    code_bytes: int | None
    calls: tuple[str, ...] = ()  # A local function's name is followed by a null and more.


def _path(manifest: Manifest, library: LibraryEntry) -> Path:
    """Processors share archives, and each compiles one to its own code."""
    key = f"{manifest.variant} {manifest.files.get(library.archive)}"
    return user_cache.folder("measurements") / digest(key)


def load(manifest: Manifest, library: LibraryEntry) -> dict[str, Measurement]:
    """Empty where `verify` has not run on this archive."""
    try:
        data = _path(manifest, library).read_bytes()
        return msgspec.msgpack.decode(data, type=dict[str, Measurement])
    except (OSError, msgspec.DecodeError):
        return {}


def save(manifest: Manifest, library: LibraryEntry, measured: dict[str, Measurement]) -> None:
    with contextlib.suppress(OSError):  # A package builder often has no home folder.
        write_atomically(_path(manifest, library), msgspec.msgpack.encode(measured))
