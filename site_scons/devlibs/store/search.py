"""Where builds and installations are looked for."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from devlibs.errors import SelectionError
from devlibs.files import PathLike
from devlibs.targets import ARCHITECTURES

DATA_PACKAGE = "devlibs_data"  # Data wheels put their prefixes in this folder.
_LIBDIRS = ("lib/devlibs", "lib64/devlibs", "lib/*-linux-*/devlibs")


def prefixes() -> list[Path]:
    """The install prefixes in the order of search, those of data wheels first."""
    folders = (os.path.abspath(os.path.join(entry, DATA_PACKAGE)) for entry in sys.path)
    wheels = [Path(f, name) for f in folders if os.path.isdir(f) for name in sorted(os.listdir(f))]
    home = os.path.expanduser("~")  # Path.home() fails for a user who has none.
    return [*wheels, Path(sys.prefix), Path(home, ".local"), Path("/usr/local"), Path("/usr")]


def roots(dist: PathLike | Sequence[PathLike] | None) -> list[Path]:
    """Return the folders that hold variants: `dist`, DEVLIBS_PATH, the prefixes or ./dist.

    Each holds one set as one LLVM built it, and the first to serve a request wins.
    """
    given = [dist] if isinstance(dist, str | os.PathLike) else dist
    named = given or os.environ.get("DEVLIBS_PATH", "").split(os.pathsep)
    places = [Path(place).expanduser().absolute() for place in named if place]
    if places:
        each = {place: _roots_in(place) or _roots_in_prefix(place) for place in places}
        found = [root for inside in each.values() for root in inside]
        if given and (empty := [place for place in places if not each[place]]):
            places, found = empty, []
    else:
        places = prefixes()
        found = [root for prefix in places for root in _roots_in_prefix(prefix)]
        places = [prefix / libdir for prefix in places for libdir in _LIBDIRS]
        places.append(Path("dist").absolute())
        found = found or _roots_in(places[-1])
    if not found:
        tried = "".join(f"\n  {place}" for place in dict.fromkeys(places))
        raise SelectionError(
            f"found no built variants; tried{tried}\n"
            "build some with `devlibs build`, and name that folder with --dist or DEVLIBS_PATH"
        )
    return list(dict.fromkeys(found))


def is_searched(folder: Path) -> bool:
    """Whether a command that is given no --dist finds the installation in this folder."""
    try:
        return any(root.parents[1].samefile(folder) for root in roots(None))
    except SelectionError:
        return False


def installed_in(folder: Path) -> list[Path]:
    """The roots in a <libdir>/devlibs: by set, and the newest LLVM first. Format 1's come last."""

    def order(root: Path) -> tuple[str, int]:
        return root.parent.name, -int(root.name.removeprefix("llvm-"))

    patterns = ("[!.]*/llvm-[0-9][0-9]", "llvm-[0-9][0-9]")
    return [root for pattern in patterns for root in sorted(folder.glob(pattern), key=order)]


def _is_root(folder: Path) -> bool:
    return any(os.path.isdir(f"{folder}/{triple}") for triple in ARCHITECTURES)


def _roots_in(place: Path) -> list[Path]:
    return [place] if _is_root(place) else list(filter(_is_root, installed_in(place)))


def _roots_in_prefix(prefix: Path) -> list[Path]:
    places = (place for libdir in _LIBDIRS for place in sorted(prefix.glob(libdir)))
    return [root for place in places for root in _roots_in(place)]
