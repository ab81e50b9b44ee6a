"""What a tool read, and where it looked and found nothing; and whether all that still holds."""

import contextlib
import os
import re
import stat
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from devlibs.config.overlay import Overlay
from devlibs.errors import DevlibsError, InputError
from devlibs.files import digest, read_input
from devlibs.llvm import hooks

# The kernel stamps files from a clock that lags by a tick, and some file systems keep seconds.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
# clang reports the files that these operators find, but not the names that they fail to find.
_OPERATOR = rb"__has_(?:include_next|include|embed)\b"
_EXISTENCE_TEST = re.compile(
    rb'(#\s*define\s+)?\b%s\s*\(\s*(?:"([^"\n]*)"|<([^>\n]*)>|(.))' % _OPERATOR
)
_RENAMED_OPERATOR = re.compile(rb"(#[ \t]*define[ \t]+\w+[ \t]+|^\w+=)%s\s*$" % _OPERATOR, re.M)
_COMMENT = re.compile(rb'("(?:\\.|[^"\\\n])*"|<[^<>\s]*>)|//[^\n]*|/\*.*?\*/', re.S)
_NEVER = "unknown"
_MOST_ATTEMPTS = 4

_T = TypeVar("_T")


class Dependencies(NamedTuple):
    """Paths are spelled as the tool did: absolute, or relative to the folder where it ran."""

    files: tuple[tuple[str, str], ...]  # each with its digest
    # It may have looked for any of the names in any of the folders.
    folders: tuple[str, ...]
    names: tuple[str, ...]
    found: str  # a digest of which of those exist
    states: tuple[tuple[str, str | None], ...] = ()  # of all that a Python hook looked at


class Inputs(NamedTuple):
    """What one run of a tool used."""

    read: Sequence[str]  # a compiler's source first
    searched: Sequence[str] | None  # a compiler's include path
    since: int  # when it started
    definitions: Sequence[str] = ()  # a compiler's -D flags


class Changed(DevlibsError):
    """A file may have changed while a tool was using it, so the result is of unknown sources."""


class _Reading(NamedTuple):
    status: os.stat_result
    digest: str
    tested: tuple[str, ...] | None  # what it tests the existence of; None if a macro says that
    time: int


class Watcher:
    """The files that one build reads. A file's time is only ever a reason to distrust it."""

    def __init__(self, overlay: Overlay) -> None:
        self._overlay = overlay
        self._readings: dict[str, _Reading] = {}
        # By folder and then by path, since a Path is slow to hash.
        self._locator = cache(
            lambda folder: cache(partial(_located, overlay, os.path.join(folder, "")))
        )
        self._exists = cache(os.path.isfile)
        self._present = cache(self._find)
        self._state_of = cache(hooks.state_of)

    def digest(self, folder: Path, path: str) -> str | None:
        """The file's digest when it was last read, or None if there is no such file."""
        return self._digest(self._locate(folder, path))

    def _digest(self, real: str) -> str | None:
        try:
            return (self._readings.get(real) or self._read(real)).digest
        except (OSError, InputError):
            return None

    def _locate(self, folder: Path, path: str) -> str:
        return self._locator(folder)(path)

    def files_named_by(self, options: Iterable[str], folder: Path) -> list[str]:
        """clang does not report the files that its options name, such as bitcode to link."""
        names = (name for word in options for name in (word, *re.split(r"[=,;@]", word)[1:]))
        return [name for name in dict.fromkeys(names) if self._exists(self._locate(folder, name))]

    def text(self, folder: Path, path: str) -> bytes:
        """Empty for a file that has gone, which `record` will notice."""
        real = Path(self._overlay.locate(os.path.join(folder, path)))
        return read_input(real) if real.is_file() else b""

    def holds(self, dependencies: Dependencies, folder: Path) -> bool:
        files, folders, names, found, states = dependencies
        locate = self._locator(folder)
        return (
            all(self._digest(locate(path)) == known for path, known in files)
            and _digest(self._present(folder, folders, names)) == found
            and all(self._state_of(_joined(folder, key)) == known for key, known in states)
        )

    def record(self, folder: Path, runs: Sequence[Inputs]) -> list[Dependencies | Changed]:
        """Describe what some tools used, as it was from the start of the first until now."""
        since = min((run.since for run in runs), default=0)
        steady = cache(lambda path: self._steady(folder, path, since))

        def described(run: Inputs) -> Dependencies | Changed:
            try:
                return self._describe(folder, run, steady)
            except Changed as change:
                return change

        return list(map(described, runs))

    def _describe(
        self, folder: Path, run: Inputs, steady: Callable[[str], _Reading]
    ) -> Dependencies:
        read, searched, _, definitions = run
        readings = {path: steady(path) for path in read}
        files = tuple((path, reading.digest) for path, reading in readings.items())
        if searched is None:
            return Dependencies(files, (), (), _digest([]))
        beside = (os.path.dirname(path) for path in read)
        folders = tuple(sorted({each.rstrip("/") or "." for each in (".", *searched, *beside)}))
        headers = list(read)[1:]
        names = {h[len(f) + 1 :] for h in headers for f in folders if h.startswith(f"{f}/")}
        names.update(header for header in headers if not os.path.isabs(header))
        tests = [each.tested for each in readings.values()]
        tests += (_tested_in(os.fsencode(definition)) for definition in definitions)
        names.update(name for tested in tests for name in tested or ())
        ordered = tuple(sorted(names))
        present = self._present(folder, folders, ordered)
        for path in present:  # One that appeared meanwhile might have been found first.
            steady(path)
        return Dependencies(files, folders, ordered, _NEVER if None in tests else _digest(present))

    def _find(self, folder: Path, folders: tuple[str, ...], names: tuple[str, ...]) -> list[str]:
        """What is missing is remembered: were that to appear, the next build would see it."""
        paths = (n if n[:1] == "/" else f"{each}/{n}" for each in folders for n in names)
        locate = self._locator(folder)
        return [path for path in paths if self._exists(locate(path))]

    def _steady(self, folder: Path, path: str, since: int) -> _Reading:
        real = self._locate(folder, path)
        earlier = self._readings.get(real)
        try:
            is_certain = earlier and not _is_newer(earlier.status, earlier.time)
            if not (is_certain and earlier and _state(earlier.status) == _state(os.stat(real))):
                self._read(real)
            reading = self._readings[real]
            if reading.time <= since:  # It was just the same before the tool started.
                return reading
            if not any(_is_newer(each, since) for each in (reading.status, *_moves(real))):
                return reading
        except OSError:
            self._exists.cache_clear()
            self._present.cache_clear()
        raise Changed(f"{path} kept changing while it was being compiled; build again")

    def _read(self, real: str) -> _Reading:
        """The first reading of a file stands for as long as later ones agree with it."""
        if not stat.S_ISREG(os.stat(real).st_mode):
            raise InputError(f"{real} is not a plain file, so a build cannot follow its changes")
        data = read_input(real)
        new = _Reading(os.stat(real), digest(data)[:32], _tested_in(data), time.time_ns())
        old = self._readings.setdefault(real, new)
        if (_state(old.status), old.digest) != (_state(new.status), new.digest):
            self._readings[real] = new
        return self._readings[real]


def all_steady(recorded: Iterable[Dependencies | Changed]) -> list[Dependencies]:
    listed = []
    for each in recorded:
        if isinstance(each, Changed):
            raise each
        listed.append(each)
    return listed


def until_steady(attempt: Callable[[int], _T]) -> _T:
    """Do work again, with the number of the attempt, while its files change under it."""
    for number in range(_MOST_ATTEMPTS - 1):
        with contextlib.suppress(Changed):
            return attempt(number)
    return attempt(_MOST_ATTEMPTS - 1)


def of_hooks(read: hooks.HookReads, project: Path, folder: Path) -> Dependencies:
    """A hook that starts a program may depend on anything, so its work is always done again."""

    def portable(key: str) -> str:
        is_ours = key.startswith(f"{project}/")  # Checkouts can then share a cache.
        return f"./{os.path.relpath(key, folder)}" + "/" * key.endswith("/") if is_ours else key

    states = tuple(sorted((portable(key), state) for key, state in read.states.items()))
    return Dependencies((), (), (), _NEVER if read.unfollowed else _digest([]), states)


def _located(overlay: Overlay, folder: str, path: str) -> str:
    return overlay.locate(path if path[:1] == "/" else folder + path.removeprefix("./"))


def _joined(folder: Path, key: str) -> str:
    """A hook's key is a path, a folder's listing if it ends in /, or else a $VARIABLE."""
    return key if key.startswith("$") else os.path.join(folder, key)


def _digest(paths: list[str]) -> str:
    return digest("\0".join(paths))[:32]


def _state(status: os.stat_result) -> tuple[int, ...]:
    """No program can set the change time, as it can the modification time."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _is_newer(status: os.stat_result, moment: int) -> bool:
    tick = _TICK_NS if status.st_ctime_ns % 10**9 else _COARSE_TICK_NS
    return status.st_ctime_ns >= moment - tick


def _moves(path: str) -> Iterator[os.stat_result]:
    """The links and renamed folders on the way to a file. A new entry would set both times."""
    while path != (above := os.path.dirname(path)):
        status = os.lstat(path)
        is_renamed = stat.S_ISDIR(status.st_mode) and status.st_ctime_ns != status.st_mtime_ns
        if is_renamed or stat.S_ISLNK(status.st_mode):
            yield status
        path = above


def _tested_in(text: bytes) -> tuple[str, ...] | None:
    if b"__has_include" not in text and b"__has_embed" not in text:
        return ()
    code = _COMMENT.sub(lambda found: found[1] or b" ", re.sub(rb"\\[ \t\r]*\n", b"", text))
    if _RENAMED_OPERATOR.search(code):
        return None
    tests = [test for test in _EXISTENCE_TEST.findall(code) if not test[0]]
    if any(computed for *_, computed in tests):
        return None
    return tuple(os.fsdecode(quoted or angled) for _, quoted, angled, _ in tests)
