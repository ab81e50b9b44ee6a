"""A step of the build, which keeps its result together with the evidence that it still holds."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec.msgpack

from devlibs.build.dependencies import Dependencies
from devlibs.build.plan import Plan
from devlibs.build.workfile import WorkFile
from devlibs.files import digest

_T = TypeVar("_T")


class Evidence(NamedTuple):
    """The header of a stage's file."""

    identity: str  # of the devlibs that wrote it, without which the rest cannot be read
    key: str  # empty where the result holds a failure, which is to be tried again
    fingerprint: str
    dependencies: list[Dependencies]


def fingerprint(essence: object) -> str:
    return digest(msgspec.msgpack.encode(essence))


class Stage(ABC, Generic[_T]):
    """`folder` is where its tools run, and `inputs` are the stages whose results it reads.

    A stage that `is_shared` looks for its result in the build's cache, and adds it there.
    """

    def __init__(
        self,
        plan: Plan,
        name: str,
        kind: type[_T],
        inputs: Sequence["Stage[Any]"] = (),
        folder: Path = Path("/"),
        is_shared: bool = True,
    ) -> None:
        self.plan, self.name, self.inputs, self.folder = plan, name, inputs, folder
        self._kind, self._cache = kind, plan.cache if is_shared else None
        self._evidence: Evidence | None = None
        self._result: _T | None = None
        self._read_ahead: _T | None = None
        self._lock = threading.RLock()

    @abstractmethod
    def signature(self) -> object:
        """All that the result depends on but files and inputs. It names no path of this machine."""

    @abstractmethod
    def _compute(self, previous: _T | None) -> _T:
        """Work out the result, taking what still holds from the last one."""

    def _failed(self, result: _T) -> bool:
        """A failure may be the machine's, so it is never taken for a result or shared."""
        return False

    def _dependencies(self, result: _T) -> list[Dependencies]:
        return []

    def _essence(self, result: _T) -> object:
        """The part of a result that later stages can see, where that is less than all of it."""
        return None

    def _cache_key(self, key: str) -> str:
        return key

    def is_current(self) -> bool:
        """Whether the stored result holds. This makes nothing."""
        with self._lock:
            if not self._evidence and all(stage.is_current() for stage in self.inputs):
                self._evidence = self._holding(self._file, self._key())
            return self._evidence is not None

    def evidence(self) -> Evidence:
        """Bring the stage up to date, without reading its result unless it must."""
        with self._lock:
            if not self._evidence:
                key = self._key()
                self._evidence = (
                    self._holding(self._file, key) or self._retrieved(key) or self._made(key)
                )
            return self._evidence

    def share(self) -> None:
        """Put a result that was made without the cache into it."""
        evidence = self.evidence()
        if self._cache and evidence.key and (body := self._file.body()):
            self._cache.add(self._cache_key(evidence.key), msgspec.msgpack.encode(evidence), body)

    def read_ahead(self) -> None:
        """Read the stored result now, whether or not it holds, unless the stage is at work."""
        if self._lock.acquire(blocking=False):
            try:
                if self._result is None:
                    self._read_ahead = self._stored()
            finally:
                self._lock.release()

    def result(self) -> _T:
        with self._lock:
            self.evidence()
            if self._result is None:
                self._result = self._stored()
            if self._result is None:  # Damaged.
                self._evidence = self._made(self._key())
            assert self._result is not None
            return self._result

    @cached_property
    def _file(self) -> WorkFile:
        return WorkFile.named(self.plan.build_dir, self.name)

    def _key(self) -> str:
        inputs = [stage.evidence().fingerprint for stage in self.inputs]
        return digest(repr((self.plan.identity, self.signature(), inputs)))

    def _evidence_in(self, file: WorkFile) -> Evidence | None:
        header = file.header()
        if not header or self.plan.identity.encode() not in header[:128]:
            return None
        return msgspec.msgpack.decode(header, type=Evidence)

    def _holding(self, file: WorkFile, key: str) -> Evidence | None:
        found, holds = self._evidence_in(file), self.plan.watcher.holds
        if found and found.key == key and all(holds(d, self.folder) for d in found.dependencies):
            return found
        return None

    def _stored(self) -> _T | None:
        found, self._read_ahead = self._read_ahead, None
        if found is not None:
            return found
        body = self._evidence_in(self._file) and self._file.body()
        return msgspec.msgpack.decode(body, type=self._kind) if body else None

    def _retrieved(self, key: str) -> Evidence | None:
        for entry in self._cache.entries(self._cache_key(key)) if self._cache else ():
            if (found := self._holding(entry, key)) and (body := entry.body()):
                self._file.write(msgspec.msgpack.encode(found), body, self.plan.scratch)
                self._read_ahead = None
                self.plan.announce(self, True)
                return found
        return None

    def _made(self, key: str) -> Evidence:
        self.plan.announce(self, False)
        self._result = result = self._compute(self._stored())
        body, essence = msgspec.msgpack.encode(result), self._essence(result)
        evidence = Evidence(
            self.plan.identity,
            "" if self._failed(result) else key,
            digest(body) if essence is None else fingerprint(essence),
            self._dependencies(result),
        )
        header = msgspec.msgpack.encode(evidence)
        self._file.write(header, body, self.plan.scratch)
        if self._cache and evidence.key:
            self._cache.add(self._cache_key(key), header, body)
        return evidence
