"""What `verify` found each function to cost, kept for `report`.

They go in the user's cache, under the archive's digest, so that an installed build stays as it is.
"""

import contextlib
from pathlib import Path
from typing import NamedTuple

import msgspec

from devlibs.files import digest, write_atomically
from devlibs.store import user_cache
from devlibs.store.manifest import Library, Manifest


class Measurement(NamedTuple):
    """One function at -O2, what it calls aside. PTX has no register counts."""

    instructions: int
    vgprs: int | None
    sgprs: int | None
    code_bytes: int | None


def _path(manifest: Manifest, library: Library) -> Path:
    return user_cache.folder("measurements") / digest(manifest.files.get(library.archive, ""))


def load(manifest: Manifest, library: Library) -> dict[str, Measurement]:
    """Empty where `verify` has not run on this archive."""
    try:
        data = _path(manifest, library).read_bytes()
        return msgspec.msgpack.decode(data, type=dict[str, Measurement])
    except (OSError, msgspec.DecodeError):
        return {}


def save(manifest: Manifest, library: Library, measured: dict[str, Measurement]) -> None:
    with contextlib.suppress(OSError):  # A package builder often has no home folder.
        write_atomically(_path(manifest, library), msgspec.msgpack.encode(measured))
