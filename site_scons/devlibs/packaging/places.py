"""Where an installation goes, and what may be recorded there."""

import os
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import ConfigError
from devlibs.packaging.parts import LISTS
from devlibs.store.ledger import STEP, Ledger
from devlibs.store.storage import Storage

_YEAR_1980 = 315532800  # A zip file can hold nothing earlier.
_OUR_PLACES = (
    rf"(?:devlibs|cmake/devlibs-{STEP})(?:/{STEP})+"
    r"|pkgconfig/devlibs-[^/\0]+\.pc"
    r"|(?!/)(?:[^\0]*/)?amdgcn/bitcode/[\w.+-]+\.bc"
)


class InstallLocation(NamedTuple):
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

    def ledger(self, root: str) -> Ledger:
        """What is installed for one root, which is relative to the libdir."""
        kept = self.folder / root / "kept"
        return Ledger(self.folder, f"{root}/{LISTS}", kept, _OUR_PLACES, Storage(is_public=True))


def timestamp() -> int:
    """The time on everything that we package."""
    given = os.environ.get("SOURCE_DATE_EPOCH") or str(_YEAR_1980)
    if not (given.isascii() and given.isdecimal()) or int(given) >= 2**32:
        raise ConfigError(
            f"SOURCE_DATE_EPOCH is {given!r}; set it to a number of seconds since 1970, or unset it"
        )
    return max(int(given), _YEAR_1980)
