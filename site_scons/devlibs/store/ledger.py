"""Owning files: a file is replaced or removed only if a list of ours holds its digest.

Builds, installations, packages and cached files all go through a `Ledger`. Each part has one list,
as `sha256sum -c` reads it, so parts that are installed or unpacked apart never write the same one.
"""

import os
import re
import shutil
import threading
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from devlibs.errors import InputError
from devlibs.files import read_input, remove_with_empty_parents
from devlibs.store import manifest
from devlibs.store.storage import PARTIAL, File, Storage

Entries = set[tuple[str, str]]  # path, SHA-256
STEP = r"(?!\.\.?(?:/|$))[^/\0]+"  # One name in a path, which cannot lead upwards.
_SUFFIX = ".sha256"
_CLEARING_THREADS = 2
_VARIANT = re.compile(rf"(.*/wave\d\d)/{re.escape(manifest.NAME)}")


class Part(NamedTuple):
    """Files that come and go together: a variant's, or one kind of those that variants share."""

    name: str
    files: dict[str, File]

    @property
    def entries(self) -> Entries:
        return {(path, file.digest) for path, file in self.files.items()}


def encode(entries: Entries) -> bytes:
    return os.fsencode("".join(f"{sha}  {path}\n" for path, sha in sorted(entries)))


def list_of(lists: str, part: str) -> str:
    return f"{lists}/{part}{_SUFFIX}"


class Ledger:
    """The files below `base` that the lists in its folder `lists` name.

    A list may name only the paths that match `places`, since what it names gets removed. A variant
    is replaced whole, and a file of it that has changed is first moved to `keep_in`.
    """

    def __init__(
        self,
        base: Path,
        lists: str,
        keep_in: Path | None = None,
        places: str = rf"{STEP}(?:/{STEP})*",
        storage: Storage | None = None,
    ) -> None:
        self.base, self._lists, self._keep_in = base, lists, keep_in or base / "kept"
        self._line = re.compile(rf"([0-9a-f]{{64}})  ({places})")
        self._storage, self._listed = storage or Storage(), dict[str, Entries]()
        self._has_offered = False
        self._recording = threading.Lock()
        self.removed: list[str] = []
        self.notes: list[str] = []

    def path(self, name: str) -> str:
        return os.path.normpath(f"{self.base}/{name}") if name[0] == "." else f"{self.base}/{name}"

    def parts(self) -> list[str]:
        stored = (path.stem for path in (self.base / self._lists).glob(f"*{_SUFFIX}"))
        return sorted({*stored, *(name for name, entries in self._listed.items() if entries)})

    def listed(self, part: str) -> Entries:
        if part not in self._listed:
            path, entries = self.base / list_of(self._lists, part), set()
            lines = read_input(path).splitlines() if os.path.lexists(path) else []
            for number, line in enumerate(map(os.fsdecode, lines), 1):
                if not (match := self._line.fullmatch(line)):
                    raise InputError(
                        f"{path}:{number} does not name a file that devlibs writes; "
                        "remove that line, or move the file"
                    )
                entries.add((match[2], match[1]))
            self._listed[part] = entries
        return self._listed[part]

    def adopt(self, part: str, entries: Iterable[tuple[str, str]]) -> None:
        """Count these as listed, on the word of another record."""
        self.listed(part).update(filter(self.may_list, entries))

    def may_list(self, entry: tuple[str, str]) -> bool:
        return bool(self._line.fullmatch(f"{entry[1]}  {entry[0]}"))

    def disown(self, part: str, names: Collection[str]) -> None:
        self._listed[part] = {entry for entry in self.listed(part) if entry[0] not in names}

    def owned(self, part: str) -> list[str]:
        """The paths of the part's files that are as we wrote them, and of its list."""
        files = (self.path(name) for name, sha in self.listed(part) if self.digest(name) == sha)
        return [*files, self.path(list_of(self._lists, part))]

    def is_intact(self, part: str) -> bool:
        entries = self.listed(part)
        litter = [*self._beside(_variant_in(entries)), self.path(f"{self._lists}/{PARTIAL}")]
        is_whole = bool(entries) and all(self.digest(name) == sha for name, sha in entries)
        return is_whole and not any(map(os.path.lexists, litter))

    def digest(self, name: str) -> str | None:
        return self._storage.digest_of(self.path(name))

    def checked(self, part: Part) -> Part:
        """Refuse a part that would overwrite anyone's file. One that is equal stays theirs."""
        listed, folder = self.listed(part.name), _variant_in(part.entries)
        self._settle(folder, listed)
        if folder and (os.path.islink(path := self.path(folder)) or os.path.isfile(path)):
            raise InputError(f"{path} is in the way, and devlibs did not write it; move it")
        names, files = {name for name, _ in listed}, dict(part.files)
        for name, file in part.files.items():
            if "\n" in name or "\r" in name:
                raise InputError(
                    f"{name!r} has a line break, which no file list can hold; rename it"
                )
            found = self.digest(name)
            if found == "" and any(other.startswith(f"{name}/") for other in names):
                continue  # A folder of ours is becoming a file.
            is_in_variant = bool(folder) and name.startswith(f"{folder}/")
            if found is None or (name, found) in listed or (is_in_variant and name in names):
                continue
            if is_in_variant or not self.holds(name, file.digest):
                cause = "it has been changed" if name in names else "devlibs did not write it"
                raise InputError(f"{self.path(name)} is in the way, and {cause}; move it")
            del files[name]
        return part._replace(files=files)

    def drop(self, part: str) -> None:
        self._settle(folder := _variant_in(self.listed(part)), self.listed(part))
        self.put(Part(part, {}))
        if folder and not os.path.lexists(self.path(folder)):
            remove_with_empty_parents(Path(self.path(folder)), self.base)

    def holds(self, name: str, sha: str) -> bool:
        """Unlike `digest`, this follows a symbolic link."""
        return self._storage.digest_of(os.path.realpath(self.path(name))) == sha

    def put(self, part: Part) -> bool:
        """Write a part that has been `checked`. Return whether anything had to change."""
        old, has_changed = self.listed(part.name), self._write(part)
        self._clear_away(part, old)
        return has_changed

    def put_all(self, parts: Iterable[Part]) -> int:
        """Return how many had to change.

        A file system may wait for the disk whenever it frees a block, so what each part has
        replaced is cleared away while the next is being written.
        """
        from concurrent.futures import Future, ThreadPoolExecutor  # Readers never pay for it.

        changed, clearing = 0, list[Future[None]]()
        with ThreadPoolExecutor(_CLEARING_THREADS) as threads:
            for part in parts:
                old = self.listed(part.name)
                changed += self._write(part)
                clearing.append(threads.submit(self._clear_away, part, old))
        for cleared in clearing:
            cleared.result()
        return changed

    def _clear_away(self, part: Part, old: Entries) -> None:
        self._settle(_variant_in(new := part.entries), old | new)
        self._record(part.name, new)

    def _write(self, part: Part) -> bool:
        old, new = self.listed(part.name), part.entries
        found = {name: self.digest(name) for name in part.files}
        due = {name for name, sha in new if found[name] != sha}
        gone = {name for name, _ in old if name not in part.files}
        # Listed before they exist, so that they are known for ours however this ends.
        self._record(part.name, old | new)
        folder = _variant_in(new)
        inside = {name for name in (*part.files, *gone) if folder and name.startswith(f"{folder}/")}
        if inside & (due | gone):
            files = {name: file for name, file in part.files.items() if name in inside}
            self._swap(folder, files, {name for name in due if found[name] is not None}, old | new)
        for above in {
            os.path.dirname(self.path(name)) for name, _ in old - new if name not in inside
        }:
            self._storage.remove(f"{above}/{PARTIAL}")
        # A variant's manifest goes first, so that nothing selects what is left of it.
        for name in sorted(gone - inside, key=lambda name: not _VARIANT.fullmatch(name)):
            if (name, sha := self.digest(name)) in old or sha is None:
                remove_with_empty_parents(Path(self.path(name)), self._top(name))
                self.removed += [name] if sha else []
            else:
                self.notes.append(f"kept {self.path(name)}, which has been changed")
        for name in sorted(due - inside):
            self._storage.replace(self.path(name), part.files[name])
        return bool(due or gone)

    def _record(self, part: str, entries: Entries) -> None:
        with self._recording:  # The lists share one name for a partial file.
            self._storage.remove(self.path(f"{self._lists}/{PARTIAL}"))
            self._listed[part], name = entries, list_of(self._lists, part)
            if not entries and self.digest(name):
                remove_with_empty_parents(Path(self.path(name)), self.base)
            elif entries and self.digest(name) != (file := File.of(encode(entries))).digest:
                self._storage.replace(self.path(name), file)

    def _top(self, name: str) -> Path:
        """The nearest folder above a file that stays though it is empty."""
        top = name.partition("/")[0]
        if top == "..":
            return Path(self.path(name)).parents[2]
        return self.base / top if self._storage.is_public and top != "devlibs" else self.base

    def _beside(self, folder: str) -> list[str]:
        above, name = os.path.split(self.path(folder or "."))
        return [f"{above}/.devlibs-{name}.{age}" for age in ("new", "old")] if folder else []

    def _swap(self, folder: str, files: dict[str, File], changed: set[str], ours: Entries) -> None:
        """Fill a new folder beside the old, so that readers never see half of a variant."""
        path, (new, old) = self.path(folder), self._beside(folder)
        if not self._has_offered:
            self._has_offered = True
            with self._recording:
                lists = [self.listed(part) for part in self.parts()]
            for entries in filter(_variant_in, lists):
                for name, sha in entries:
                    self._storage.offer(self.path(name), sha)
        try:
            places = {name: new + name.removeprefix(folder) for name in files}
            for above in set(map(os.path.dirname, places.values())):
                self._storage.make_folder(above)
            for name, file in files.items():
                self._storage.share(places[name], file)
                if name in changed:
                    self._storage.freshen(places[name], file)
            if os.path.lexists(path):
                os.rename(path, old)
            os.rename(new, path)
        except BaseException:
            self._settle(folder, ours)
            raise
        for name, file in files.items():
            self._storage.offer(self.path(name), file.digest)

    def _settle(self, folder: str, ours: Entries) -> None:
        """Finish a swap, or undo one that was cut short. Other people's files move over."""
        if not folder:
            return
        path, (new, old) = self.path(folder), self._beside(folder)
        shutil.rmtree(new, ignore_errors=True)
        if os.path.lexists(old) and not os.path.lexists(path):
            os.rename(old, path)
        elif os.path.lexists(old):
            self._empty(old, folder, ours)

    def _empty(self, old: str, folder: str, ours: Entries) -> None:
        for entry in list(os.scandir(old)):
            name, found = f"{folder}/{entry.name}", self._storage.digest_of(entry.path)
            is_listed = any(path.startswith(f"{name}/") for path, _ in ours) if not found else False
            if (name, found) in ours:
                os.unlink(entry.path)
            elif is_listed and entry.is_dir(follow_symlinks=False):
                self._empty(entry.path, name, ours)
            elif not os.path.lexists(self.path(name)):
                self._storage.make_folder(os.path.dirname(self.path(name)))
                os.rename(entry.path, self.path(name))
            else:
                self._keep(entry.path, name, found)
        os.rmdir(old)

    def _keep(self, path: str, name: str, sha: str | None) -> None:
        """Nothing tells damage from someone's work, so it is mended and yet not lost."""
        kept = self._keep_in / f"{(sha or os.urandom(6).hex())[:12]}-{os.path.basename(name)}"
        if sha and self._storage.digest_of(str(kept)) == sha:
            return os.unlink(path)
        self._storage.make_folder(str(self._keep_in))
        shutil.move(path, kept)
        self.notes.append(f"{self.path(name)} had been changed; it is mended, and kept as {kept}")
        return None


def _variant_in(entries: Entries) -> str:
    """The folder of the variant whose files these are, if they are a variant's."""
    names = (name for name, _ in entries if name.endswith(manifest.NAME))
    return next((match[1] for name in names if (match := _VARIANT.fullmatch(name))), "")
