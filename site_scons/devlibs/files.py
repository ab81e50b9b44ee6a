"""Reading and writing whole files safely."""

import _thread
import os
import stat
from pathlib import Path

from devlibs.errors import InputError

PathLike = str | os.PathLike[str]
MAX_INPUT_BYTES = 256 * 2**20
MAX_BUILT_BYTES = 2**31  # of a file that a build wrote


def read_input(path: Path | str, limit: int = MAX_INPUT_BYTES) -> bytes:
    """Read a user's file, unless it is past the limit."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            # A pipe or device has no size to go by.
            size = status.st_size if stat.S_ISREG(status.st_mode) else None
            data = b"" if size and size > limit else file.read(size or limit + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    refuse_past_limit(path, max(size or 0, len(data)), limit)
    return data


def refuse_past_limit(what: object, size: int, limit: int = MAX_INPUT_BYTES) -> None:
    if size > limit:
        amount = f"{limit >> 20} MiB" if limit >> 20 else f"{limit >> 10} KiB"
        raise InputError(f"{what} is larger than the limit of {amount}")


def write_atomically(path: Path, data: bytes, partial: Path | None = None) -> None:
    """Write then rename, so that a reader sees the old file or the new one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = partial or path.parent / f".{os.getpid()}-{_thread.get_ident()}.partial"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None


def remove_with_empty_parents(path: Path, root: Path) -> None:
    """Remove a file, then each folder below `root` that this leaves empty."""
    path.unlink(missing_ok=True)
    for folder in path.parents:
        if folder == root or folder.is_symlink() or not folder.is_dir() or any(folder.iterdir()):
            break
        folder.rmdir()


def digest(data: bytes | memoryview | str) -> str:
    """The SHA-256 of the data, in hexadecimal."""
    import hashlib  # Loading OpenSSL is a tenth of a plain `select`, which digests nothing.

    raw = data.encode(errors="surrogateescape") if isinstance(data, str) else data
    return hashlib.sha256(raw).hexdigest()
