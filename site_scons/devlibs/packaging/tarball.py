"""Tarballs. Those of one name and version unpack into the same folder, which is then a prefix."""

import io
import lzma
import posixpath
import tarfile
from pathlib import Path, PurePosixPath

from devlibs.packaging import file_lists, places
from devlibs.packaging.bundles import Bundle

# Variants differ in a few strings, so finding the last copy of a file matters and effort does not.
_FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 1, "dict_size": 32 * 2**20}]


def make(bundle: Bundle, scratch: Path) -> Path:
    label, tree = bundle.label, bundle.tree
    libdir = posixpath.normpath(f"{label.name}-{label.version}/{label.libdir}")
    files = {
        f"{libdir}/{name}": file
        for part in (*bundle.parts, tree.licenses)
        if part.files
        for name, file in file_lists.with_list(tree.root, part).items()
    }
    above = {str(folder) for name in files for folder in PurePosixPath(name).parents[:-1]}
    path = scratch / f"{bundle.name}-{label.version}.tar.xz"
    with (
        lzma.open(path, "wb", filters=_FILTERS) as packed,
        tarfile.open(fileobj=packed, mode="w", encoding="utf-8", copybufsize=2**20) as tar,  # type: ignore[call-overload]
    ):
        for name in sorted(above):
            tar.addfile(_entry(name, None))
        # By base name, which puts each file next to its near copies.
        for name in sorted(files, key=lambda name: (posixpath.basename(name), name)):
            data = files[name].read()
            tar.addfile(_entry(name, len(data)), io.BytesIO(data))
    return path


def _entry(name: str, size: int | None) -> tarfile.TarInfo:
    entry = tarfile.TarInfo(name)
    entry.mtime, entry.uname, entry.gname = places.timestamp(), "root", "root"
    if size is None:
        entry.type, entry.mode = tarfile.DIRTYPE, places.FOLDER_MODE
    else:
        entry.size, entry.mode = size, places.FILE_MODE
    return entry
