"""Turning work that keeps its own records into an SCons target."""

import contextlib
import os
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from SCons.Action import Action
from SCons.Errors import BuildError, UserError
from SCons.Scanner import ScannerBase
from SCons.Script import GetOption, SetOption

from devlibs.build.cache import Cache
from devlibs.errors import DevlibsError, describe
from devlibs.files import digest
from devlibs.llvm import workers

_starting, _started = threading.Lock(), threading.Event()


@contextlib.contextmanager
def refusing(as_error: Callable[[str], BaseException] = UserError) -> Iterator[None]:
    """SCons prints a traceback for any exception but its own."""
    try:
        yield
    except (DevlibsError, OSError) as error:
        raise as_error(describe(error)) from None


def entry(env: Any, path: Any) -> Any:
    """The node that a builder would take this for. In a `Path`, `$` and `#` are plain text."""
    if isinstance(path, os.PathLike) and not hasattr(path, "abspath"):
        return env.fs.Entry(os.path.join(".", path))
    found = env.arg2nodes(path, env.fs.Entry)
    if len(found) != 1:
        raise UserError(f"expected one path, found {path!r}")
    return found[0]


def output_path(env: Any, path: Any) -> Path:
    """Where a target of this name goes: under the variant folder, if the SConscript has one."""
    return Path(entry(env, path).abspath)


def source_path(node: Any) -> Path:
    """Where a node stands among the sources, whichever variant folder it was named in."""
    for folder in ancestry(node):
        if getattr(folder, "srcdir", None):
            return source_path(folder.srcdir) / Path(node.abspath).relative_to(folder.abspath)
    return Path(node.abspath)


def ancestry(node: Any) -> Iterator[Any]:
    """The node and the folders above it."""
    while node is not None:
        yield node
        node = node.dir if node.dir is not node else None


def cache_of(env: Any, named: Path | None) -> Cache | None:
    """The environment's CacheDir counts whenever it is set, and so do SCons's --cache options."""
    folder = named or env.get_CacheDir().path
    if not folder or GetOption("cache_disable"):
        return None
    return Cache(Path(folder).absolute(), GetOption("cache_readonly"), GetOption("cache_force"))


def start_workers(scratch: Path) -> None:
    """All of a project's targets share one pool, which has every core unless -j says otherwise."""
    with _starting:
        if not _started.is_set():
            workers.configure(_jobs(), scratch)
            _started.set()


def _jobs() -> int:
    if (given := GetOption("num_jobs")) > 1:
        return int(given)
    SetOption("num_jobs", workers.all_cores())  # This has no effect after -j1.
    chosen: int = GetOption("num_jobs")
    SetOption("num_jobs", given)
    return chosen


class Work(ABC):
    """SCons orders it among the other targets. Whether it is up to date is its own to say."""

    def __init__(self, env: Any, target: Any, sources: Sequence[Any]) -> None:
        self.env, self._first = env, sources[0]
        deciding = env.Clone()
        deciding.Decider(self._has_changed)
        (self.node,) = deciding.Command(
            target,
            sources,
            Action(_act, _describe),
            target_scanner=ScannerBase(self._scan, node_class=None),
            # The environment's C scanner would look at our sources with the wrong paths.
            source_scanner=ScannerBase(lambda node, env, path: []),
            DEVLIBS_WORK=self,  # In a closure, SCons would make its state a part of the signature.
        )
        env.Precious(self.node)  # It is written by renaming.
        env.NoCache(self.node)  # SCons would file it under a signature that misses most inputs.

    @abstractmethod
    def generated_inputs(self) -> list[Any]:
        """The targets to make first. SCons asks again whenever it has made one."""

    @abstractmethod
    def pending(self) -> list[str]:
        """What `make` would print, if there is anything to do."""

    @abstractmethod
    def make(self) -> None: ...

    def declared_inputs(self) -> str:
        """What `Depends` names, which is how a project says what no tool reports."""
        signatures = [node.get_csig() for node in self.node.depends or ()]
        return digest(repr(signatures)) if signatures else ""  # As for `devlibs build`.

    def line(self, variable: str, subject: str = "") -> str:
        return str(self.env.Override({"DEVLIBS_SUBJECT": subject}).subst(variable, 1, [self.node]))

    def say(self, line: str) -> None:
        if line and not GetOption("silent"):
            if printer := self.env.get("PRINT_CMD_LINE_FUNC"):
                printer(line, [self.node], self.node.sources, self.env)
            else:
                sys.stdout.write(f"{line}\n")

    def _scan(self, node: Any, env: Any, path: object) -> list[Any]:
        return self.generated_inputs()

    def _has_changed(self, dependency: Any, target: Any, previous: Any, *_: object) -> bool:
        if dependency.get_csig() != getattr(previous, "csig", None):
            return True
        try:
            is_forced = GetOption("cache_force")
            return dependency is self._first and bool(is_forced or self.pending())
        except (DevlibsError, OSError):  # The action meets it again, and reports it.
            return True


def _act(target: object, source: object, env: Any) -> None:
    with refusing(lambda message: BuildError(errstr=message)):
        env["DEVLIBS_WORK"].make()


def _describe(target: object, source: object, env: Any) -> str:
    """A real run prints each line when its work starts."""
    work: Work = env["DEVLIBS_WORK"]
    if not GetOption("no_exec"):
        return ""
    try:
        return "\n".join(work.pending()) or work.line("$DEVLIBSOUTPUTCOMSTR", str(work.node))
    except (DevlibsError, OSError):  # As where a generated source has not been made.
        return work.line("$DEVLIBSOUTPUTCOMSTR", str(work.node))
