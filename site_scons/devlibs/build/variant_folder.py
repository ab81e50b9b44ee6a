"""Bringing one variant's folder up to date."""

import os
from pathlib import Path

from devlibs.build.records import Receipt
from devlibs.build.variant_files import Printing, VariantFiles
from devlibs.files import digest
from devlibs.store import folders, manifest
from devlibs.store.manifest import Library
from devlibs.targets import Variant


class VariantFolder:
    def __init__(self, variant: Variant, files: VariantFiles, receipt: Receipt) -> None:
        self._files, self._receipt = files, receipt
        self._printings = files.printings(variant)
        self.manifest = files.manifest(variant, self._printings)
        self._keys: dict[str, str] = {}  # by file name

    def update(self) -> bool:
        """Return whether anything had to be written."""
        described, receipt = self.manifest, self._receipt
        key = digest(repr(([self._key(p) for p in self._printings], described[1:])))
        others = receipt.under(described.variant.folder)
        if receipt.holds(self._path(manifest.NAME), key) and all(map(receipt.holds, others)):
            return False
        is_trusted = receipt.holds(self._path(manifest.NAME))
        contents = described.encoded_contents() if is_trusted else {}
        with folders.replacing(described.directory) as new:
            for library, printing in zip(described.libraries, self._printings, strict=True):
                self._keys |= dict.fromkeys((library.archive, library.bitcode), self._key(printing))
                if not (library.name in contents and self._kept(library, new)):
                    archive, bitcode, contents[library.name] = printing.stamped(described.variant)
                    self._write({library.archive: archive, library.bitcode: bitcode}, new)
            self._write(self._files.others(described, self._printings), new)
            text = described.encode(
                {each.name: contents[each.name] for each in described.libraries}
            )
            (new / manifest.NAME).write_bytes(text)
        for name, sha in described.files.items():
            receipt.note(self._path(name), self._keys.get(name, ""), sha)
        receipt.note(self._path(manifest.NAME), key, digest(text))
        return True

    def _key(self, printing: Printing) -> str:
        return digest(repr((self._files.identity, self.manifest.variant, printing.key)))

    def _path(self, name: str) -> str:
        return f"{self.manifest.variant.folder}/{name}"

    def _write(self, files: dict[str, bytes], new: Path) -> None:
        for name, data in files.items():
            (new / name).write_bytes(data)
            self.manifest.files[name] = digest(data)

    def _kept(self, library: Library, new: Path) -> bool:
        """Carry a library over from the old folder, if it is unchanged and untouched."""
        names = library.archive, library.bitcode
        if not all(self._receipt.holds(self._path(name), self._keys[name]) for name in names):
            return False
        try:
            for name in names:
                os.link(self.manifest.directory / name, new / name)
                self.manifest.files[name] = self._receipt.entries[self._path(name)].digest
        except OSError:  # Not every file system has hard links.
            (new / library.archive).unlink(missing_ok=True)
            return False
        return True
