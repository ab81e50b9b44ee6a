"""The record of a build: its file lists, and devlibs.json, which says that they are finished."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from devlibs.errors import DevlibsError, InputError
from devlibs.files import digest, read_input, write_atomically
from devlibs.store import manifest
from devlibs.store.catalogue import variant_folders
from devlibs.store.ledger import Ledger, Part, encode, list_of
from devlibs.store.manifest import Manifest, slug
from devlibs.store.storage import PARTIAL, File, Storage

INDEX = "devlibs.json"
_LISTS = "devlibs-files"
HEADERS, LICENSES, SETTINGS = "headers", "licenses", "settings"  # The parts that are no variant.


def shared_part(name: str) -> str:
    """The part that a file outside the variants belongs to."""
    return {"include": HEADERS, "licenses": LICENSES}.get(name.partition("/")[0], SETTINGS)


def variant_part(described: Manifest, files: dict[str, File], root: str = "") -> Part:
    """A variant's files by their names in its folder, and a manifest that lists them."""
    listing = described._replace(files={name: file.digest for name, file in files.items()})
    whole = files | {manifest.NAME: File.of(listing.encode())}
    folder = f"{root}/{described.variant.folder}".lstrip("/")
    return Part(slug(described.variant), {f"{folder}/{n}": file for n, file in whole.items()})


class Index(Ledger):
    """The ledger of an output folder."""

    def __init__(
        self, out: Path, keep_in: Path | None = None, storage: Storage | None = None
    ) -> None:
        super().__init__(out, _LISTS, keep_in, storage=storage)
        self.file = out / INDEX

    def adopt_unlisted(self) -> None:
        """Format 1 has no lists, but its index and its manifests hold the same digests."""
        for name, sha in self._stored().get("files", {}).items():
            self.adopt(shared_part(name), [(name, sha)])
        for folder in variant_folders(self.base):
            name = folder.relative_to(self.base).as_posix()
            if not self.listed(part := "-".join(folder.parts[-2:])):
                try:
                    files = Manifest.read(folder).files
                except DevlibsError:
                    continue
                own = files | {manifest.NAME: self.digest(f"{name}/{manifest.NAME}") or ""}
                self.adopt(part, ((f"{name}/{file}", sha) for file, sha in own.items()))

    def finish(self, theirs: Mapping[str, str]) -> None:
        """`theirs` holds the shared files that were there first: not ours, but to be installed."""
        data = {"format": manifest.FORMAT, "parts": self._parts()}
        data |= {"theirs": theirs} if theirs else {}
        text = json.dumps(data, indent=1, sort_keys=True).encode() + b"\n"
        if self.digest(INDEX) != digest(text) or os.path.lexists(self.base / PARTIAL):
            write_atomically(self.file, text, self.base / PARTIAL)

    def is_finished(self) -> bool:
        stored = self._stored()
        theirs = (self.holds(name, sha) for name, sha in stored.get("theirs", {}).items())
        is_littered = os.path.lexists(self.base / PARTIAL)
        return stored.get("parts") == self._parts() and all(theirs) and not is_littered

    def finished_part(self, part: str) -> Part:
        """The part's files, to be read from where they are."""
        stored, entries = self._stored(), self.listed(part)
        if "parts" in stored and entries and stored["parts"].get(part) != digest(encode(entries)):
            raise InputError(f"{self.base} is not a finished build; build it again")
        theirs = {e for e in stored.get("theirs", {}).items() if shared_part(e[0]) == part}
        files = sorted(entries | set(filter(self.may_list, theirs)))
        return Part(part, {name: File(self.base / name, sha) for name, sha in files})

    def _parts(self) -> dict[str, str | None]:
        return {name: self.digest(list_of(_LISTS, name)) for name in self.parts()}

    def _stored(self) -> dict[str, Any]:
        """No list can hold this file's digest, so it is known by its shape."""
        if not os.path.lexists(self.file):
            return {}
        try:
            data = json.loads(read_input(self.file))
            version = data.pop("format", 1)
            if type(version) is int and version > manifest.FORMAT:
                raise InputError(f"{self.file} has format {version}; upgrade devlibs to use it")
            if set(data) in ({"files", "variants"}, {"parts"}, {"parts", "theirs"}):
                return {key: dict(value.items()) for key, value in data.items()}
        except (ValueError, TypeError, AttributeError, RecursionError):
            pass
        raise InputError(f"{self.file} is in the way, and devlibs did not write it; move it")
