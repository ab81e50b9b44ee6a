"""Files known by their digests, and writing them so that equal ones are stored once."""

import contextlib
import hashlib
import os
import stat
import threading
from collections.abc import Callable, Iterable, Iterator
from io import FileIO
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import InputError
from devlibs.files import MAX_BUILT_BYTES, digest, read_input

FILE_MODE, FOLDER_MODE = 0o644, 0o755
# Always the same name, so that the next run takes up what a killed one left.
PARTIAL = ".devlibs.partial"
_PIECE_BYTES = 2**20


class File(NamedTuple):
    source: Path | bytes | Callable[[], bytes]
    digest: str

    @classmethod
    def of(cls, data: bytes) -> "File":
        return cls(data, digest(data))

    def read(self) -> bytes:
        if isinstance(self.source, bytes):
            return self.source
        if callable(self.source):
            return self.source()
        data = read_input(self.source, MAX_BUILT_BYTES)
        if digest(data) != self.digest:
            raise InputError(f"{self.source} has changed since it was built; build it again")
        return data


class Storage:
    """`is_public` makes what it writes readable by everyone, whatever the umask.

    Paths are strings, since a build handles thousands and `Path` would double its time.
    """

    def __init__(self, is_public: bool = False) -> None:
        self.is_public = is_public
        self._digests: dict[tuple[int, ...], str] = {}
        self._copies: dict[str, list[str]] = {}

    def digest_of(self, path: str) -> str | None:
        """None where there is nothing, and empty for what is no plain file.

        A file is read once however many names it has.
        """
        try:
            status = os.lstat(path)
        except (FileNotFoundError, NotADirectoryError):
            return None
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_BUILT_BYTES:
            return ""
        if (key := _identity(status)) not in self._digests:
            with open(path, "rb", buffering=0) as file:
                self._digests[key] = _digest_of(file, status.st_size)
        return self._digests[key]

    @contextlib.contextmanager
    def reading_ahead(self, paths: Iterable[str]) -> Iterator[None]:
        """Digest these files on another core while the block runs, and then on this one too."""

        pending = iter(list(paths))

        def read() -> None:
            for path in pending:
                with contextlib.suppress(OSError):  # Whoever asks for the digest meets it again.
                    self.digest_of(path)

        (thread := threading.Thread(target=read, daemon=True)).start()
        yield
        read()
        thread.join()

    def offer(self, path: str, sha: str) -> None:
        """Name a file that may hold these bytes. It is checked before it is shared."""
        self._copies.setdefault(sha, []).append(path)

    def share(self, path: str, file: File) -> None:
        """Make a new file, as a hard link to an equal one if there is any."""
        copies = self._copies.setdefault(file.digest, [])
        while copies and self.digest_of(copies[-1]) != file.digest:
            copies.pop()
        # Some file systems have no hard links, and the rest allow only so many.
        with contextlib.suppress(OSError, IndexError):
            return os.link(copies[-1], path)
        self._create(path, file)
        copies.append(path)
        return None

    def freshen(self, path: str, file: File) -> None:
        """make and Ninja would take a link to an old file for no change."""
        with contextlib.suppress(PermissionError):
            os.utime(path)
        self._digests[_identity(os.stat(path))] = file.digest

    def replace(self, path: str, file: File) -> None:
        """Write then rename, so that a reader sees the old file or the new one."""
        self.make_folder(folder := os.path.dirname(path))
        self.remove(partial := f"{folder}/{PARTIAL}")
        try:
            self._create(partial, file)
            os.replace(partial, path)
        except OSError as error:
            self.remove(partial)
            raise OSError(error.errno, error.strerror, path) from None

    def remove(self, path: str) -> None:
        with contextlib.suppress(FileNotFoundError, NotADirectoryError):
            os.unlink(path)

    def make_folder(self, folder: str) -> None:
        if not os.path.isdir(folder):
            self.make_folder(os.path.dirname(folder))
            Path(folder).mkdir(exist_ok=True)
            if self.is_public:
                os.chmod(folder, FOLDER_MODE)

    def _create(self, path: str, file: File) -> None:
        data = file.read()
        try:
            with open(path, "xb") as written:
                written.write(data)
                written.flush()
                if self.is_public:
                    os.fchmod(written.fileno(), FILE_MODE)
                self._digests[_identity(os.fstat(written.fileno()))] = file.digest
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None


def _digest_of(file: FileIO, size: int) -> str:
    """In few pieces, as each waits for Python's lock; not whole, as a new page costs a fault."""
    sha, piece = hashlib.sha256(), memoryview(bytearray(min(size + 1, _PIECE_BYTES)))
    while count := file.readinto(piece):
        sha.update(piece[:count])
    return sha.hexdigest()


def _identity(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
