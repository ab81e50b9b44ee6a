"""A pool of processes for LLVM work, so that an abort is an exception and threads run at once.

`concurrent.futures` will not do: one abort breaks its whole pool, and loses LLVM's message.
"""

import atexit
import contextlib
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import Pipe
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from devlibs.errors import DevlibsError
from devlibs.llvm import commands

_P = ParamSpec("_P")
_T = TypeVar("_T")
_R = TypeVar("_R")

# llvmlite leaks a little on every job, so a worker is replaced once it has grown this far.
_RETIRE_ABOVE_BYTES = 400 * 2**20
# glibc would hand memory back after every job, which costs a small link a quarter of its time.
_KEEP_FREED_MEMORY = {
    "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20),
    "MALLOC_TOP_PAD_": str(4 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(32 * 2**20),
}
_START = "import sys; sys.path[:] = sys.argv[3:]; from devlibs.llvm.worker import serve; serve()"


class _Worker:
    def __init__(self, scratch: Path | None) -> None:
        self.connection, theirs = Pipe()
        # The worker ends when this pipe closes, even if we are killed.
        lifeline, self.lifeline = Pipe(duplex=False)
        self.log = tempfile.TemporaryFile("a+b", buffering=0, dir=scratch)  # noqa: SIM115
        self.resident_bytes = 0
        with theirs, lifeline:
            descriptors = theirs.fileno(), lifeline.fileno()
            self.process = subprocess.Popen(
                [sys.executable, "-c", _START, *map(str, descriptors), *sys.path],
                pass_fds=descriptors,
                env=_KEEP_FREED_MEMORY | os.environ | ({"TMPDIR": str(scratch)} if scratch else {}),
                stdin=subprocess.DEVNULL,
                stdout=self.log,
                stderr=self.log,
            )

    def call(self, job: object, answer: Callable[..., object] | None) -> tuple[str, Any]:
        self.log.truncate(0)
        kind, value = self._exchange((os.getcwd(), job))
        while kind == "ask":
            assert answer
            _pool.slots.release()  # The answer may need a worker of its own.
            try:
                reply = answer(*value)
            finally:
                _pool.slots.acquire()
            kind, value = self._exchange(reply)
        return kind, value

    def _exchange(self, message: object) -> tuple[str, Any]:
        try:
            self.connection.send(message)
            kind, value, self.resident_bytes = self.connection.recv()
        except (EOFError, OSError):
            raise self._cause_of_death() from None
        return kind, value

    def _cause_of_death(self) -> DevlibsError:
        status = self.process.wait()
        self.log.seek(0)
        return commands.failure("LLVM", status, self.log.read())

    def close(self) -> None:
        self.lifeline.close()
        self.connection.close()
        self.process.wait()
        self.log.close()


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Pool:
    def __init__(self) -> None:
        self.size = all_cores()
        self.slots = threading.Semaphore(self.size)
        self.scratch: Path | None = None
        self.idle: list[_Worker] = []
        self.lock = threading.Lock()

    def take(self) -> _Worker:
        with self.lock:
            while self.idle:
                worker = self.idle.pop()
                if worker.process.poll() is None:
                    return worker
                worker.close()
        return _Worker(self.scratch)

    def close(self) -> None:
        with contextlib.suppress(KeyboardInterrupt):  # They end with this process in any case.
            while self.idle:
                self.idle.pop().close()


_pool = _Pool()
atexit.register(_pool.close)
# A forked child must not talk to its parent's workers.
os.register_at_fork(after_in_child=_pool.__init__)  # type: ignore[misc]


def configure(jobs: int, scratch: Path | None = None) -> None:
    """Choose how many workers run at once, and where their temporary files go, before any run."""
    _pool.size, _pool.slots, _pool.scratch = jobs, threading.Semaphore(jobs), scratch


def run(function: Callable[_P, _R], *args: _P.args, **kwargs: _P.kwargs) -> _R:
    """Call a module-level function in a worker, and return or raise what it does."""
    return run_answering(None, function, *args, **kwargs)


def run_answering(
    answer: Callable[..., object] | None,
    function: Callable[_P, _R],
    *args: _P.args,
    **kwargs: _P.kwargs,
) -> _R:
    """As `run`, with `answer` called here whenever the job calls `worker.ask`."""
    with _pool.slots:
        worker = _pool.take()
        try:
            kind, value = worker.call((function, args, kwargs), answer)
        except BaseException:
            worker.close()
            raise
        if worker.resident_bytes > _RETIRE_ABOVE_BYTES:
            worker.close()
        else:
            _pool.idle.append(worker)
    if kind == "raise":
        raise value
    result: _R = value
    return result


def each(function: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
    """Map a function that calls `run` over the items, keeping every worker busy."""
    listed = list(items)
    if len(listed) < 2:
        return [function(item) for item in listed]
    threads = ThreadPoolExecutor(_pool.size)
    try:
        return list(threads.map(function, listed))
    finally:
        threads.shutdown(cancel_futures=True)
