"""Writing packages and fat archives, each beside the checksum that shows it to be ours."""

from collections.abc import Callable, Mapping
from pathlib import Path

from devlibs.store.folders import held
from devlibs.store.ledger import Ledger, Part
from devlibs.store.storage import File


def write(
    files: Mapping[str, bytes], out: Path, is_ours: Callable[[Path], bool] = lambda path: False
) -> None:
    """Write all of them by name, or none if one would replace someone else's file.

    `is_ours` may vouch for a file that has no checksum.
    """
    out.mkdir(parents=True, exist_ok=True)
    with held(out):
        ledger = Ledger(out, ".")
        parts = [Part(name, {name: File.of(data)}) for name, data in files.items()]
        for name in files:
            ledger.disown(name, {path for path, _ in ledger.listed(name)} - {name})
            if not ledger.listed(name) and (sha := ledger.digest(name)) and is_ours(out / name):
                ledger.adopt(name, [(name, sha)])
        for part in parts:
            ledger.checked(part)
        for part in parts:
            ledger.put(part)
