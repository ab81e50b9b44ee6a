"""What a build has written: the index in the output folder, and the receipt in the build folder."""

import json
import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from devlibs.files import read_input, write_atomically

INDEX = "devlibs.json"
FORMAT = 1
SHARED = "shared"  # The key, in a receipt, of every file that is outside the variants.


class Index(NamedTuple):
    """devlibs.json. Only what it lists is ever deleted from the output folder."""

    files: dict[str, str]  # the path of each file outside the variants: its SHA-256
    variants: dict[str, str]  # the folder of each variant: the SHA-256 of its manifest

    @classmethod
    def read(cls, out: Path) -> "Index":
        data = _json_in(out / INDEX)
        return cls(_inside(out, data.get("files")), _inside(out, data.get("variants"), "/any"))

    def write(self, out: Path) -> None:
        listed = {key: dict(sorted(paths.items())) for key, paths in self._asdict().items()}
        write_in(out, INDEX, json.dumps({"format": FORMAT, **listed}, indent=1).encode() + b"\n")


def write_in(out: Path, name: str, data: bytes) -> None:
    # Always the same temporary file, so that the next build takes up what a killed one left.
    write_atomically(out / name, data, out / ".devlibs.partial")


class Entry(NamedTuple):
    key: str  # changes when the file should
    digest: str
    state: list[int]  # of the file, just after it was written


class Receipt:
    """Tells an untouched output from an edited one without reading it."""

    def __init__(self, path: Path, out: Path) -> None:
        self._path, self._out = path, str(out)
        data = _json_in(path)
        entries = data.get("entries") if data.get("out") == self._out else None
        listed = entries.items() if isinstance(entries, dict) else ()
        self.entries = {n: Entry(*e) for n, e in listed if isinstance(e, list) and len(e) == 3}

    def note(self, name: str, key: str, digest: str) -> None:
        self.entries[name] = Entry(key, digest, self._state(name))

    def holds(self, name: str, key: str | None = None) -> bool:
        entry = self.entries.get(name)
        return bool(entry and key in (None, entry.key) and entry.state == self._state(name))

    def under(self, folder: str) -> list[str]:
        return [name for name in list(self.entries) if name.startswith(f"{folder}/")]

    def write(self, names: Collection[str]) -> None:
        """Save the entries of the files that are still part of the output."""
        entries = {name: entry for name, entry in self.entries.items() if name in names}
        write_atomically(self._path, json.dumps({"out": self._out, "entries": entries}).encode())

    def _state(self, name: str) -> list[int]:
        try:
            status = os.stat(f"{self._out}/{name}")
        except OSError:
            return []
        return [status.st_size, status.st_mtime_ns, status.st_ino]


def _json_in(path: Path) -> dict[str, Any]:
    """A record that is missing or damaged counts as empty, which only ever means more work."""
    try:
        data = json.loads(read_input(path)) if path.is_file() else {}
    except (ValueError, RecursionError):
        return {}
    return data if isinstance(data, dict) else {}


def _inside(out: Path, paths: object, below: str = "") -> dict[str, str]:
    listed = paths.items() if isinstance(paths, dict) else ()
    return {path: str(digest) for path, digest in listed if is_inside(out, path + below)}


def is_inside(out: Path, path: str) -> bool:
    """Whether a recorded path stays in the folder, links and all."""
    parts = PurePosixPath(path).parts
    if not parts or parts[0] == "/" or ".." in parts or not path.isprintable():
        return False
    return Path(os.path.realpath((out / path).parent)).is_relative_to(out)
