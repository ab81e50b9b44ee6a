"""The inside of the process that runs one hook file, and notes all that the file reads."""

import os
import stat
import sys
import time
from collections.abc import Iterator, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from devlibs.errors import DevlibsError, InputError, suggestion
from devlibs.files import digest

CHANGED = "changed while it was read"  # A state that no path ever has.
_STARTS_A_PROGRAM = ("os.exec", "os.posix_spawn", "os.spawn", "os.system", "subprocess.Popen")
# A file that was written this recently may be written again with no change to its times.
_SETTLED_NANOSECONDS = 2 * 10**9
_stat = os.stat  # The hook's process replaces it.
_digests: dict[str, tuple[object, str]] = {}


class HookReads(NamedTuple):
    # By absolute path, what `state_of` said when the hook looked. Python's own library is left out.
    states: dict[str, str | None]
    # What the hook did that may depend on anything, such as `runs opt`.
    unfollowed: list[str]

    def add(self, other: "HookReads") -> None:
        for path, state in other.states.items():
            if self.states.setdefault(path, state) != state:
                self.states[path] = CHANGED
        self.unfollowed.extend(each for each in other.unfollowed if each not in self.unfollowed)

    def is_current(self) -> bool:
        return all(state_of(path) == state for path, state in self.states.items())


def state_of(path: str) -> str | None:
    """A file's digest, or None if there is none.

    With a final slash, it is that of a folder's names, and `$NAME` is an environment variable.
    """
    if path.startswith("$"):
        return None if (value := os.environ.get(path[1:])) is None else digest(value)
    try:
        if path.endswith("/"):
            return digest("/".join(sorted(set(os.listdir(path)) - {"__pycache__"})))
        status = _stat(path)
        if not stat.S_ISREG(status.st_mode):
            return "not a file"
        version = status.st_dev, status.st_ino, status.st_ctime_ns, status.st_size
        if (known := _digests.get(path)) and known[0] == version:
            return known[1]
        is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NANOSECONDS
        with open(path, "rb") as file:
            found = digest(file.read())
    except (OSError, ValueError):
        return None
    if is_settled:
        _digests[path] = version, found
    return found


class _SourceLoader(SourceFileLoader):
    """Python trusts a .pyc whose source has the same size and was saved in the same second."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


class _Watcher:
    """An audit hook, and a finder of modules."""

    def __init__(self) -> None:
        import sysconfig

        self.read = HookReads({}, [])
        self._written: set[str] = set()
        self._is_noting = False
        places = sysconfig.get_paths()
        self._packages = tuple(f"{places[name]}/" for name in ("purelib", "platlib"))
        self._ignored = (f"{places['stdlib']}/", f"{places['platstdlib']}/", "/dev/", "/proc/")
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        sys.addaudithook(self._audit)
        self._watch_environment()
        # It raises no audit event, and is how code asks whether a file exists.
        os.stat = self._stat

    def _watch_environment(self) -> None:
        read, original = self.read, os.environ.copy()

        class Watched(type(os.environ)):  # type: ignore[misc]
            def __getitem__(self, name: str) -> str:
                # What the hook has set for itself is not what it depends on.
                given = original.get(name)
                read.states[f"${name}"] = None if given is None else digest(given)
                value: str = super().__getitem__(name)
                return value

            def __iter__(self) -> Iterator[str]:
                read.add(HookReads({}, ["reads the whole environment"]))
                names: Iterator[str] = super().__iter__()
                return names

        os.environ.__class__ = Watched

    def _note(self, given: object, suffix: str = "") -> None:
        if self._is_noting or not isinstance(given, str | bytes | os.PathLike):
            return
        path = os.path.join(os.getcwd(), os.fsdecode(given))
        is_ignored = path.startswith(self._ignored) and not path.startswith(self._packages)
        if is_ignored or "/__pycache__/" in path or os.path.normpath(path) in self._written:
            return
        path = path.rstrip("/") + suffix
        self._is_noting = True
        try:
            self.read.add(HookReads({path: state_of(path)}, []))
        finally:
            self._is_noting = False

    def _stat(self, path: Any, **options: Any) -> os.stat_result:
        self._note(path)
        return _stat(path, **options)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, _, flags = arguments
            if flags & (os.O_TRUNC | os.O_EXCL):
                self._written.add(os.path.abspath(os.fsdecode(path)))
            elif not flags & os.O_WRONLY:
                self._note(path)
        elif event in ("os.listdir", "os.scandir"):
            # The import system lists each folder on the path. `find_spec` notes just what matters.
            if not sys._getframe(1).f_code.co_filename.startswith("<frozen importlib"):
                self._note(arguments[0] or ".", "/")
        elif event == "ctypes.dlopen" and "/" in str(arguments[0]):
            self._note(arguments[0])
        elif event in _STARTS_A_PROGRAM:
            program = os.fsdecode(arguments[event == "os.spawn"])
            self.read.add(HookReads({}, [f"runs {program}"]))

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path, target)
        origin = spec.origin if spec and spec.has_location else None
        for folder in map(os.path.abspath, sys.path if path is None else path):
            if origin and os.path.abspath(origin).startswith(f"{folder}/"):
                break
            for form in (".py", "/__init__.py"):  # Either would be imported, if it appeared.
                self._note(f"{folder}/{name.rpartition('.')[2]}{form}")
        self._note(origin)
        is_own = origin and not origin.startswith(self._packages + self._ignored)
        if spec and origin and is_own and type(spec.loader) is SourceFileLoader:
            spec.loader = _SourceLoader(name, origin)
        return spec


_watcher: _Watcher | None = None
_functions: dict[str, Any] = {}


def call(path: str, name: str, ir: str) -> tuple[object, HookReads]:
    """Return what the function returns, or a refusal, and all that this process has read."""
    global _watcher
    import runpy

    is_loaded, _watcher = bool(_watcher), _watcher or _Watcher()
    try:
        if not is_loaded:
            _functions.update(runpy.run_path(path))
        if not callable(function := _functions.get(name)):
            known = (key for key, value in _functions.items() if callable(value))
            raise InputError(f"{path} defines no function {name}{suggestion(name, known)}")
        if not isinstance(result := function(ir), str | None):
            raise InputError(
                f"{path}:{name} returned a {type(result).__name__}, not IR text or None"
            )
    except DevlibsError as error:
        result = error
    except (Exception, SystemExit) as error:
        result = InputError(f"{path}:{name} raised {error!r}")
    return result, _watcher.read
