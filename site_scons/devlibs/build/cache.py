"""Results that checkouts and machines share."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from devlibs.build.workfile import WorkFile
from devlibs.files import digest


class Cache(NamedTuple):
    """One key has an entry for each set of headers that it has been built with."""

    folder: Path
    is_read_only: bool = False
    takes_old_results: bool = False  # those that were up to date already

    def entries(self, key: str) -> Iterator[WorkFile]:
        return WorkFile.all_in(self._folder_of(key))

    def add(self, key: str, header: bytes, body: bytes) -> None:
        # A cache that is full or may not be written is no reason to fail a build.
        if not self.is_read_only:
            with contextlib.suppress(OSError):
                WorkFile.named(self._folder_of(key), digest(header)[:32]).write(header, body)

    def _folder_of(self, key: str) -> Path:
        return self.folder / "devlibs" / key[:2] / key
