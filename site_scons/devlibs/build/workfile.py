"""A file in the build folder or a cache, whose checksums show that it is ours and whole."""

import contextlib
import os
import zlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from devlibs.files import write_atomically

_MAGIC = b"devlibs work file"
_SUFFIX = ".pack"
_LONGEST_OPENING = 128


class WorkFile(NamedTuple):
    """It has a short header, which can be read alone, and a body."""

    path: Path

    @classmethod
    def named(cls, folder: Path, name: str) -> "WorkFile":
        """Our file of this name. Someone else's, or one damaged past knowing, is stepped around."""
        names = (f"{name}{f'.{number}' if number else ''}{_SUFFIX}" for number in count())
        files = (cls(folder / each) for each in names)
        return next(f for f in files if not os.path.lexists(f.path) or f.header() is not None)

    @classmethod
    def all_in(cls, folder: Path, pattern: str = "*") -> Iterator["WorkFile"]:
        files = map(cls, sorted(folder.glob(pattern + _SUFFIX)))
        return (file for file in files if file.header() is not None)

    def header(self) -> bytes | None:
        return self._part(0)

    def body(self) -> bytes | None:
        return self._part(1)

    def write(self, header: bytes, body: bytes, scratch: Path | None = None) -> None:
        """`scratch` is a folder on the same file system, where a killed build may leave litter."""
        sums = (b"%d %d" % (len(part), zlib.crc32(part)) for part in (header, body))
        partial = scratch / f"{self.path.parent.name}-{self.path.name}" if scratch else None
        write_atomically(self.path, b" ".join([_MAGIC, *sums]) + b"\n" + header + body, partial)

    def _part(self, number: int) -> bytes | None:
        with contextlib.suppress(OSError, ValueError, IndexError), self.path.open("rb") as file:
            opening = file.readline(_LONGEST_OPENING)
            if opening.startswith(_MAGIC) and not self.path.is_symlink():
                figures = [int(word) for word in opening.removeprefix(_MAGIC).split()]
                file.seek(sum(figures[: 2 * number : 2]), os.SEEK_CUR)
                data = file.read(min(figures[2 * number], os.fstat(file.fileno()).st_size))
                return data if zlib.crc32(data) == figures[2 * number + 1] else None
        return None
