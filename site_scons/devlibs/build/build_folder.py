"""A build's hold on the folders that it writes to, and its own files in the build folder."""

import atexit
import os
import shutil
import threading
from contextlib import ExitStack
from functools import partial
from itertools import count
from pathlib import Path

from devlibs.build.workfile import WorkFile
from devlibs.progress import Progress
from devlibs.store import folders

_holds: dict[Path, ExitStack] = {}
_scratch: dict[Path, Path] = {}
_lock = threading.Lock()


def claim(out: Path, build_dir: Path, progress: Progress) -> Path:
    """Wait for any other build there, and keep the rest out until this process ends.

    Returns an empty folder for temporary files.
    """
    with _lock:
        for folder in sorted({out, Path(os.path.realpath(build_dir))} - _holds.keys()):
            folder.mkdir(parents=True, exist_ok=True)
            waiting = partial(progress.say, f"devlibs: waiting for another build in {folder}")
            _holds[folder] = ExitStack()
            _holds[folder].enter_context(folders.held(folder, waiting))
        if build_dir not in _scratch:
            _scratch[build_dir] = _new_scratch(build_dir)
        return _scratch[build_dir]


def removable(build_dir: Path) -> list[Path]:
    """What cleaning removes: our files, and the folders that hold nothing else."""
    going = {file.path for inner in ("*", "*/*") for file in WorkFile.all_in(build_dir, inner)}
    going.update(filter(_is_scratch, build_dir.glob("devlibs-scratch*")))
    for folder in sorted({path.parent for path in going}, reverse=True):  # The deepest first.
        if going.issuperset(folder.iterdir()):
            going.add(folder)
    return sorted(path for path in going if path.parent not in going)


def _new_scratch(build_dir: Path) -> Path:
    names = (build_dir / f"devlibs-scratch{f'.{number}' if number else ''}" for number in count())
    scratch = next(path for path in names if not os.path.lexists(path) or _is_scratch(path))
    shutil.rmtree(scratch, ignore_errors=True)  # What a killed build left.
    scratch.mkdir()
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    WorkFile.named(scratch, "scratch").write(b"", b"")
    return scratch


def _is_scratch(path: Path) -> bool:
    is_folder = path.is_dir() and not path.is_symlink()
    return is_folder and (any(WorkFile.all_in(path, "scratch")) or not os.listdir(path))
