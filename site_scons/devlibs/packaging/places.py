"""Where an installation goes, and writing there whatever the umask."""

import os
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import ConfigError
from devlibs.files import write_atomically

FILE_MODE, FOLDER_MODE = 0o644, 0o755
_YEAR_1980 = 315532800  # A zip file can hold nothing earlier.


class Place(NamedTuple):
    prefix: Path
    libdir: str = "lib"  # inside the prefix, or absolute
    destdir: Path | None = None

    def staged(self, path: Path) -> Path:
        """Where a file that will end up at this path is written."""
        plain = Path(os.path.abspath(path))  # Without `..`, which could lead out of the destdir.
        return Path(os.path.abspath(self.destdir), *plain.parts[1:]) if self.destdir else plain

    @property
    def folder(self) -> Path:
        return self.staged(self.prefix / self.libdir)


def make_folder(folder: Path) -> None:
    for missing in reversed([each for each in (folder, *folder.parents) if not each.is_dir()]):
        missing.mkdir(exist_ok=True)
        missing.chmod(FOLDER_MODE)


def write(path: Path, data: bytes) -> None:
    make_folder(path.parent)
    write_atomically(path, data)
    path.chmod(FILE_MODE)


def timestamp() -> int:
    """The time on everything that we package."""
    given = os.environ.get("SOURCE_DATE_EPOCH") or str(_YEAR_1980)
    if not (given.isascii() and given.isdecimal()) or int(given) >= 2**32:
        raise ConfigError(
            f"SOURCE_DATE_EPOCH is {given!r}; set it to a number of seconds since 1970, or unset it"
        )
    return max(int(given), _YEAR_1980)
