"""The installed files under one libdir: adding, replacing and removing them a part at a time."""

import contextlib
import os
import re
from pathlib import Path

from devlibs.errors import DevlibsError, InputError
from devlibs.files import digest, remove_with_empty_parents
from devlibs.packaging import file_lists, places
from devlibs.packaging.file_lists import Entries
from devlibs.packaging.parts import Part
from devlibs.store import folders
from devlibs.store import manifest as manifests
from devlibs.store.catalogue import variant_folders
from devlibs.store.manifest import Manifest

_MANIFEST = re.compile(rf"devlibs/.*/wave\d+/{re.escape(manifests.NAME)}")


class Installation:
    """One LLVM major's."""

    def __init__(self, libdir: Path, root: str) -> None:
        self.libdir, self.root = libdir, root
        self.removed: list[Path] = []
        self.kept: list[Path] = []  # listed, but changed since by someone else

    def path(self, name: str) -> Path:
        return Path(os.path.normpath(self.libdir / name))

    def part_names(self) -> list[str]:
        return file_lists.names_in(self.libdir, self.root)

    def manifests(self) -> list[Manifest]:
        """The variants that are there, less any that are too damaged to count."""
        found = []
        for folder in variant_folders(self.path(self.root)):
            with contextlib.suppress(DevlibsError):
                found.append(Manifest.read(folder))
        return sorted(found, key=lambda manifest: manifest.variant.order)

    def listed(self, part: str) -> Entries:
        return file_lists.read(self.libdir, self.root, part)

    def checked(self, part: Part) -> Part:
        """Refuse a part that would overwrite anyone's file, and leave out what is there already."""
        listed = self.listed(part.name)
        names = {name for name, _ in listed}
        files = dict(part.files)
        for name in (name for name in part.files if os.path.lexists(self.path(name))):
            if part.manifest and name in names:
                continue  # Installing again is the cure for a damaged variant.
            found = self._digest(name)
            if (name, found) in listed:
                continue
            if part.manifest or found != files.pop(name).digest:
                cause = "it has been changed" if name in names else "devlibs did not install it"
                raise InputError(
                    f"{self.path(name)} is in the way, and {cause}; "
                    "remove it, or the package that it came with"
                )
        return part._replace(files=files)

    def put(self, part: Part) -> None:
        """Write a part that has been `checked`, and remove what it no longer has."""
        old, new = self.listed(part.name), file_lists.entries_of(part.files)
        # Listed before they exist, so that they are known for ours however this ends.
        self._record(part.name, old | new)
        loose = dict(part.files)
        if part.manifest:
            inside = f"{self.root}/{part.manifest.variant.folder}/"
            places.make_folder(self.path(inside).parent)
            with folders.replacing(self.path(inside)) as folder:
                folder.chmod(places.FOLDER_MODE)
                for name in (name for name in part.files if name.startswith(inside)):
                    path = folder / name.removeprefix(inside)
                    path.write_bytes(loose.pop(name).read())
                    path.chmod(places.FILE_MODE)
        for name, file in loose.items():
            places.write(self.path(name), file.read())
        self._remove({entry for entry in old if entry[0] not in part.files})
        if old - new:
            self._record(part.name, new)

    def drop(self, part: str) -> None:
        entries = self.listed(part)
        variants = {self.path(n).parent for n, _ in entries if _MANIFEST.fullmatch(n)}
        for folder in variants:
            folders.recover(folder)  # An install may have been cut short there.
        self._remove(entries)
        for folder in (folder for folder in variants if not os.path.lexists(folder)):
            remove_with_empty_parents(folder, self.libdir)
        self._record(part, set())

    def _record(self, part: str, entries: Entries) -> None:
        path = self.path(file_lists.path_of(self.root, part))
        if entries:
            places.write(path, file_lists.encode(entries))
        elif path.exists():
            remove_with_empty_parents(path, self.libdir)

    def _remove(self, entries: Entries) -> None:
        # A variant's manifest goes first, so that nothing selects what is left of it.
        names = {name for name, _ in entries}
        for name in sorted(names, key=lambda name: not _MANIFEST.fullmatch(name)):
            path = self.path(name)
            if (name, self._digest(name)) in entries:
                remove_with_empty_parents(path, self._first_not_ours(name))
                self.removed.append(path)
            elif os.path.lexists(path):
                self.kept.append(path)

    def _first_not_ours(self, name: str) -> Path:
        """The nearest folder above a file that may stay though it is empty."""
        top = name.partition("/")[0]
        if top in ("cmake", "pkgconfig"):
            return self.libdir / top
        return self.libdir if top == "devlibs" else self.path(name).parents[2]

    def _digest(self, name: str) -> str | None:
        path = self.path(name)
        return digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None
