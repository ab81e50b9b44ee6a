"""A pool of processes for LLVM work, so that an abort is an exception and threads run at once.

`concurrent.futures` will not do: one abort breaks its whole pool, and loses LLVM's message.
"""

from __future__ import annotations

import atexit
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from devlibs.errors import Killed
from devlibs.llvm.worker import Worker

_P = ParamSpec("_P")
_T = TypeVar("_T")
_R = TypeVar("_R")

# llvmlite leaks a little on every job, so a worker is replaced once it has grown this far.
_RETIRE_ABOVE_BYTES = 400 * 2**20


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class _Turns:
    """A semaphore that serves in order of arrival. `threading`'s lets a busy thread keep it."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._lock = threading.Lock()
        self._queue: list[threading.Lock] = []  # The first `size` tickets have their turn.

    def wait(self, ticket: threading.Lock) -> None:
        with self._lock:
            self._queue.append(ticket)
            if len(self._queue) <= self.size:
                return
            ticket.acquire(blocking=False)
        ticket.acquire()

    def leave(self, ticket: threading.Lock) -> None:
        """Safe at any point, so that an interrupt neither loses a turn nor makes one."""
        with self._lock:
            if ticket in self._queue:
                had_turn = self._queue.index(ticket) < self.size
                self._queue.remove(ticket)
                if had_turn and len(self._queue) >= self.size:
                    with contextlib.suppress(RuntimeError):  # It was interrupted before it waited.
                        self._queue[self.size - 1].release()


class _Pool:
    def __init__(self) -> None:
        self.turns = _Turns(all_cores())
        self.scratch: Path | None = None
        self.may_fork = False
        self.preparations: list[Callable[[], object]] = []
        self.idle: list[Worker] = []
        # Each with the events of the `each` calls that it works for, which an interrupt sets.
        self.busy: dict[Worker, tuple[threading.Event, ...]] = {}

    def start(self) -> Worker:
        worker = Worker(self.scratch, self.may_fork and threading.active_count() == 1)
        for work in self.preparations:
            worker.prepare(work)
        return worker

    def take(self) -> Worker:
        with contextlib.suppress(IndexError):
            while not (worker := self.idle.pop()).is_alive:
                worker.close()
            return worker
        return self.start()

    def put_back(self, worker: Worker) -> None:
        if worker.resident_bytes > _RETIRE_ABOVE_BYTES or len(self.idle) > self.turns.size:
            worker.close()
        else:
            self.idle.append(worker)

    def close(self) -> None:
        # They end with this process in any case.
        with contextlib.suppress(KeyboardInterrupt, IndexError):
            dismiss()
            while True:
                self.idle.pop().close()


class _Thread(threading.local):
    interrupts: tuple[threading.Event, ...] = ()


_pool, _this_thread = _Pool(), _Thread()
atexit.register(_pool.close)
# A forked child must not talk to its parent's workers.
os.register_at_fork(after_in_child=_pool.__init__)  # type: ignore[misc]


def configure(jobs: int, scratch: Path | None = None, may_fork: bool = False) -> None:
    """Choose how many workers run at once, and where their temporary files go, before any run.

    A command may have them forked, which spares each the start of a new Python.
    """
    _pool.turns, _pool.scratch, _pool.may_fork = _Turns(jobs), scratch, may_fork


def fork_ahead() -> None:
    """Fork a command's first worker now, so that it can `prepare` while the command starts up."""
    _pool.idle.append(Worker(forked=True))


def prepare(function: Callable[_P, object], *args: _P.args, **kwargs: _P.kwargs) -> None:
    """Before any run: have each worker call this ahead of its first job, as `Worker.prepare`."""
    _pool.preparations.append(work := partial(function, *args, **kwargs))
    for worker in _pool.idle:
        worker.prepare(work)


def dismiss() -> None:
    """After the last run: tell the workers to end, which takes them a while, and do not wait."""
    for worker in _pool.idle.copy():
        worker.interrupt()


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
    turns, ticket = _pool.turns, threading.Lock()

    def answer_out_of_turn(*question: object) -> object:
        assert answer
        turns.leave(ticket)  # The answer may need a worker of its own.
        reply = answer(*question)
        turns.wait(ticket)
        return reply

    try:
        turns.wait(ticket)
        worker = _pool.take()
        try:
            _pool.busy[worker] = _this_thread.interrupts
            if any(event.is_set() for event in _this_thread.interrupts):
                raise Killed("interrupted")
            succeeded, value = worker.call((function, args, kwargs), answer_out_of_turn)
        except BaseException:
            worker.close()
            raise
        finally:
            _pool.busy.pop(worker, None)
        _pool.put_back(worker)
    finally:
        turns.leave(ticket)
    if not succeeded:
        raise value
    result: _R = value
    return result


def each(function: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
    """Map a function that calls `run` over the items, keeping every worker busy."""
    listed = list(items)
    if (count := min(len(listed), _pool.turns.size)) < 2:
        return [function(item) for item in listed]
    if _pool.may_fork and threading.active_count() == 1:  # It is the last chance.
        _pool.idle += [_pool.start() for _ in range(count - len(_pool.idle))]
    interrupts = (interrupt := threading.Event(), *_this_thread.interrupts)
    pending, results = enumerate(listed), list[Any]([None] * len(listed))
    errors: dict[int, BaseException] = {}

    def work(finished: threading.Event) -> None:
        _this_thread.interrupts = interrupts
        while not errors and not interrupt.is_set() and (taken := next(pending, None)):
            try:
                results[taken[0]] = function(taken[1])
            except BaseException as error:
                errors[taken[0]] = error
        finished.set()

    started = []
    try:
        for _ in range(count):
            threading.Thread(target=work, args=(finished := threading.Event(),)).start()
            started.append(finished)
        for finished in started:
            finished.wait()
    except BaseException:
        interrupt.set()
        for worker in [w for w, events in _pool.busy.copy().items() if interrupt in events]:
            worker.interrupt()
        for finished in started:
            finished.wait()
        raise
    if errors:
        raise errors[min(errors)]
    return results
