"""Where builds and installations are looked for."""

import os
import sys
from pathlib import Path

from devlibs.errors import SelectionError
from devlibs.targets import AMDGCN, NVPTX

TRIPLES = (AMDGCN, NVPTX)
DATA_PACKAGE = "devlibs_data"  # Data wheels put their prefixes in this folder.
_LIBDIRS = ("lib/devlibs", "lib64/devlibs", "lib/*-linux-*/devlibs")


def prefixes() -> list[Path]:
    """The install prefixes in the order of search, those of data wheels first."""
    folders = (os.path.abspath(os.path.join(entry, DATA_PACKAGE)) for entry in sys.path)
    wheels = [Path(f, name) for f in folders if os.path.isdir(f) for name in sorted(os.listdir(f))]
    home = os.path.expanduser("~")  # Path.home() fails for a user who has none.
    return [*wheels, Path(sys.prefix), Path(home, ".local"), Path("/usr/local"), Path("/usr")]


def roots(dist: str | os.PathLike[str] | None) -> list[Path]:
    """Return the folders that hold variants: `dist`, DEVLIBS_PATH, the prefixes or ./dist."""
    named = [dist] if dist is not None else os.environ.get("DEVLIBS_PATH", "").split(os.pathsep)
    places = [Path(place).expanduser().absolute() for place in named if place]
    if places:
        found = [root for place in places for root in _roots_in(place) or _roots_in_prefix(place)]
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
        return any(root.parent.samefile(folder) for root in roots(None))
    except SelectionError:
        return False


def _roots_in(place: Path) -> list[Path]:
    if any((place / triple).is_dir() for triple in TRIPLES):
        return [place]
    return [root for major in sorted(place.glob("llvm-*")) for root in _roots_in(major)]


def _roots_in_prefix(prefix: Path) -> list[Path]:
    places = (place for libdir in _LIBDIRS for place in sorted(prefix.glob(libdir)))
    return [root for place in places for root in _roots_in(place)]
