"""Files made from a variant for one consumer, and kept in the user's cache."""

import contextlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from devlibs.errors import DevlibsError, describe
from devlibs.files import digest, write_atomically
from devlibs.store import user_cache
from devlibs.store.manifest import Manifest
from devlibs.version import __version__

_RECORD = "digests.json"


def kept(manifest: Manifest, label: str, make: Callable[[], Iterable[tuple[str, bytes]]]) -> Path:
    """Return the folder that holds what `make` yields, calling it only if that is not whole.

    The same variant and label always give the same bytes, so two writers at once do no harm.
    """
    key = digest(repr((__version__, sorted(manifest.files.items()))))[:16]
    folder = user_cache.folder("consumers") / f"{label}-{key}"
    if _is_whole(folder):
        return folder
    digests = {}
    try:
        for name, data in make():
            write_atomically(folder / name, data)
            digests[name] = digest(data)
        write_atomically(folder / _RECORD, json.dumps(digests).encode())
    except OSError as error:
        raise DevlibsError(
            f"cannot keep a copy of {manifest.variant} ({describe(error)}); "
            "set DEVLIBS_CACHE to a folder that you can write"
        ) from None
    return folder


def _is_whole(folder: Path) -> bool:
    with contextlib.suppress(OSError, ValueError, AttributeError):
        recorded = json.loads((folder / _RECORD).read_bytes()).items()
        matches = (digest((folder / name).read_bytes()) == sha for name, sha in recorded)
        return bool(recorded) and all(matches)
    return False
