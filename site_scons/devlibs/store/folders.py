"""Replacing and removing a variant's folder, so that readers never see half of one.

The new folder is filled beside the old, and then the two change places.
"""

import contextlib
import fcntl
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from devlibs.errors import DevlibsError
from devlibs.files import remove_with_empty_parents
from devlibs.store import manifest
from devlibs.store.manifest import Manifest


@contextlib.contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield an empty folder, which takes the place of this one. Other people's files move over."""
    recover(folder)
    new, old = _beside(folder)
    new.mkdir(parents=True)
    try:
        yield new
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        recover(folder)


def recover(folder: Path) -> None:
    """Finish or undo a replacement that was cut short."""
    new, old = _beside(folder)
    shutil.rmtree(new, ignore_errors=True)
    if old.exists() and not folder.exists():
        old.rename(folder)
    elif old.exists():
        ours = {*os.listdir(folder), *_recorded(old)}
        # The manifest says which files are ours, so it goes last.
        for name in sorted(os.listdir(old), key=manifest.NAME.__eq__):
            if name in ours and not (old / name).is_dir():
                (old / name).unlink()
            else:
                (old / name).rename(folder / (f"{name}.kept" if name in ours else name))
        old.rmdir()


@contextlib.contextmanager
def held(folder: Path, on_wait: Callable[[], object] = lambda: None) -> Iterator[None]:
    """Keep other writers out of a folder. The system lets go of it however this process ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def is_unsettled(folder: Path) -> bool:
    return any(os.path.exists(path) for path in _beside(folder))


def own_files(folder: Path) -> list[Path]:
    """The files that devlibs wrote in a variant's folder, the manifest last."""
    return [folder / name for name in (*_recorded(folder), manifest.NAME)]


def remove(folder: Path, root: Path) -> None:
    recover(folder)
    for path in own_files(folder):
        remove_with_empty_parents(path, root)


def _beside(folder: Path) -> tuple[Path, Path]:
    prefix = f".devlibs-{folder.name}"
    return folder.with_name(f"{prefix}.new"), folder.with_name(f"{prefix}.old")


def _recorded(folder: Path) -> Collection[str]:
    try:
        return Manifest.read(folder, anywhere=True).files
    except DevlibsError:
        return ()
