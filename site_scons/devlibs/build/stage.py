"""A step of the build, whose result is kept in one file that SCons tracks and caches."""

import contextlib
import threading
import zlib
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Generic, TypeVar

from devlibs.build.plan import Plan
from devlibs.files import write_atomically

_T = TypeVar("_T")


class Stage(ABC, Generic[_T]):
    def __init__(self, plan: Plan, name: str, kind: type[_T]) -> None:
        self.plan = plan
        self.path: Path = plan.build_dir / f"{name}.pack"
        self._kind = kind
        self._result: _T | None = None
        self._lock = threading.RLock()

    @abstractmethod
    def signature(self) -> object:
        """Everything but files that the result depends on. It names no path of this machine."""

    @abstractmethod
    def _compute(self, previous: _T | None) -> _T:
        """Work out the result, taking what still holds from the last one."""

    def make(self) -> _T:
        import msgspec.msgpack  # A build with nothing to do never pays for it.

        with self._lock:
            self._result = result = self._compute(self._read())
            body = msgspec.msgpack.encode(result)
            write_atomically(
                self.path, self._header(body) + body, self.path.with_suffix(".partial")
            )
            return result

    def result(self) -> _T:
        """SCons checks neither its targets nor its cache, so a damaged file is made again here."""
        with self._lock:
            if self._result is None:
                self._result = self._read()
            return self.make() if self._result is None else self._result

    def _header(self, body: bytes | memoryview) -> bytes:
        return f"{self.plan.identity} {zlib.crc32(body):08x}\n".encode()

    def _read(self) -> _T | None:
        import msgspec.msgpack

        with contextlib.suppress(FileNotFoundError):
            data = self.path.read_bytes()
            body = memoryview(data)[len(self._header(b"")) :]
            if data.startswith(self._header(body)):
                return msgspec.msgpack.decode(body, type=self._kind)
        return None
