"""Extensions written FILE.py:FUNCTION, and the files that they depend on.

Each file runs in a process of its own, which is replaced as soon as anything that it has read
changes. So no module cache can go stale, and two projects' helpers of one name never meet.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from devlibs.errors import DevlibsError, InputError, LLVMError
from devlibs.llvm import hook_process
from devlibs.llvm.hook_process import HookReads, state_of
from devlibs.llvm.worker import Worker

__all__ = ["FileFunction", "HookReads", "recording", "state_of", "traced"]

_P = ParamSpec("_P")
_R = TypeVar("_R")
_MOST_PROCESSES = 8

_processes: dict[tuple[str, str], tuple[Worker, HookReads]] = {}
_recordings: list[HookReads] = []


class FileFunction:
    """Call it in a worker."""

    def __init__(self, path: str, name: str) -> None:
        self.path, self.name = path, name

    def __repr__(self) -> str:
        return f"{self.path}:{self.name}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileFunction) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __call__(self, ir: str) -> str | None:
        key = os.getcwd(), self.path
        process = _process_for(key)
        try:
            _, (edited, read) = process.call((hook_process.call, (self.path, self.name, ir), {}))
        except DevlibsError as error:
            process.close()
            if isinstance(error, LLVMError):
                how = str(error).partition(": ")[2]
                raise InputError(f"{self} ended its process: {how}") from None
            raise
        _processes[key] = process, read
        for recorded in _recordings:
            recorded.add(read)
        if isinstance(edited, DevlibsError):
            _processes.pop(key)[0].close()  # It may be half loaded.
            raise edited
        result: str | None = edited
        return result


def _process_for(key: tuple[str, str]) -> Worker:
    if key in _processes:
        process, read = _processes.pop(key)
        if process.is_alive and read.is_current():
            return process
        process.close()
    if len(_processes) >= _MOST_PROCESSES:
        _processes.pop(next(iter(_processes)))[0].close()
    return Worker()


@contextmanager
def recording() -> Iterator[HookReads]:
    """Collect what the hooks that are called inside the block depend on."""
    _recordings.append(read := HookReads({}, []))
    try:
        yield read
    finally:
        _recordings.pop()


def traced(function: Callable[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> tuple[_R, HookReads]:
    """For `workers.run`: a job's result, and what its hooks depend on."""
    with recording() as read:
        return function(*args, **kwargs), read
