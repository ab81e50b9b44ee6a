"""Tarballs. Those of one name and version unpack into the same folder, which is then a prefix."""

import io
import lzma
import posixpath
import tarfile
from collections.abc import Mapping
from pathlib import PurePosixPath

from devlibs.packaging import parts, places
from devlibs.packaging.contents import PackageContents
from devlibs.store import ledger
from devlibs.store.storage import FILE_MODE, FOLDER_MODE, File

# Builds of one library are near copies, so finding the last one matters and effort does not.
_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 16 * 2**20}]


def make(contents: PackageContents) -> tuple[str, bytes]:
    metadata, tree = contents.metadata, contents.tree
    files: dict[str, File] = {}
    for part in (part for part in (*contents.parts, tree.licenses) if part.files):
        listing = ledger.list_of(f"{tree.root}/{parts.LISTS}", part.name)
        files |= part.files | {listing: File.of(ledger.encode(part.entries))}
    libdir = posixpath.normpath(f"{metadata.name}-{metadata.version}/{metadata.libdir}")
    data = packed({f"{libdir}/{name}": file for name, file in files.items()})
    return f"{contents.name}-{metadata.version}.tar.xz", data


def packed(files: Mapping[str, File], top: str = "") -> bytes:
    """A .tar.xz in which equal files of variants are hard links. `top` starts every name."""
    above = {str(folder) for name in files for folder in PurePosixPath(name).parents[:-1]}
    first: dict[str, str] = {}
    with (
        lzma.open(buffer := io.BytesIO(), "wb", filters=_FILTERS) as compressed,
        # dpkg does not read the default format's long names.
        tarfile.open(
            fileobj=compressed, mode="w", format=tarfile.GNU_FORMAT, encoding="utf-8"
        ) as tar,
    ):
        for name in [""] * bool(top) + sorted(above):
            tar.addfile(_entry(top + name, tarfile.DIRTYPE, FOLDER_MODE))
        # By base name, which puts each file next to its near copies.
        for name in sorted(files, key=lambda name: (posixpath.basename(name), name)):
            file, entry = files[name], _entry(top + name, tarfile.REGTYPE, FILE_MODE)
            if is_shared(name) and first.setdefault(file.digest, entry.name) != entry.name:
                entry.type, entry.linkname = tarfile.LNKTYPE, first[file.digest]
                tar.addfile(entry)
            else:
                entry.size = len(data := file.read())
                tar.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def is_shared(name: str) -> bool:
    return "/wave32/" in name or "/wave64/" in name


def _entry(name: str, kind: bytes, mode: int) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.type, entry.mode = kind, mode
    entry.mtime, entry.uname, entry.gname = places.timestamp(), "root", "root"
    return entry
