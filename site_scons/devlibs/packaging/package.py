"""Making packages, each with its checksum beside it."""

import hashlib
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from devlibs.errors import ConfigError, InputError, some
from devlibs.files import write_atomically
from devlibs.llvm import workers
from devlibs.packaging import FORMATS, deb, file_lists, places, tarball, wheel
from devlibs.packaging.bundles import Bundle, Label, bundles
from devlibs.packaging.parts import Tree

_MAKERS = dict(zip(FORMATS, (tarball.make, deb.make, wheel.make), strict=True))


def package(
    trees: Sequence[Tree], out: Path, label: Label, formats: Sequence[str], split: bool
) -> list[Path]:
    """Return the packages. None appears in `out` unless all could be made."""
    for unknown in sorted(set(formats) - _MAKERS.keys()):
        raise ConfigError(f"there is no package format {unknown}; use {', '.join(FORMATS)}")
    places.timestamp()
    wanted = [bundle for tree in trees for bundle in bundles(tree, label.checked(), split)]
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".devlibs-", dir=out) as scratch:

        def made(job: tuple[str, Bundle]) -> Path:
            kind, bundle = job
            (folder := Path(scratch, f"{kind}-{bundle.name}")).mkdir()
            return _MAKERS[kind](bundle, folder)

        jobs = [(kind, bundle) for kind in dict.fromkeys(formats) for bundle in wanted]
        sums = {path: _checksum(path) for path in workers.each(made, jobs)}
        for path, checksum in sums.items():
            _refuse_to_overwrite(out / path.name, checksum)
        for path, checksum in sums.items():
            path.replace(out / path.name)
            write_atomically(_beside(out / path.name), checksum)
    return [out / path.name for path in sums]


def unlicensed(trees: Sequence[Tree]) -> str | None:
    """A warning, if some library brings no licence file."""
    lacking = {
        library: None
        for tree in trees
        for library in tree.libraries
        if not any(n.startswith(f"{tree.root}/licenses/{library}/") for n in tree.licenses.files)
    }
    if not lacking:
        return None
    return (
        f"no licence file is packaged for {some(lacking)}; name one under licenses in library.yaml"
    )


def _beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.sha256")


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return file_lists.encode([(path.name, hashlib.file_digest(file, "sha256").hexdigest())])


def _refuse_to_overwrite(path: Path, checksum: bytes) -> None:
    """An earlier package of ours is known by the checksum beside it."""
    beside = _beside(path)
    recorded = beside.read_bytes() if beside.is_file() else b""
    ours = {
        path: path.is_file() and _checksum(path) in (checksum, recorded),
        beside: recorded.partition(b" ")[2] == checksum.partition(b" ")[2],
    }
    for each in (each for each in ours if os.path.lexists(each) and not ours[each]):
        raise InputError(f"{each} is in the way, and devlibs did not write it; move it")
