"""One process that runs jobs for its parent: both the parent's handle, and the loop inside."""

import gc
import os
import resource
import signal
import sys
from _thread import start_new_thread
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from io import FileIO
from pathlib import Path
from typing import Any, NoReturn

from devlibs.errors import DevlibsError
from devlibs.llvm import commands, failures, forks
from devlibs.llvm.channel import Channel

# glibc would hand memory back after every job, which costs a small link a quarter of its time.
# These are mallopt's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD.
_KEEP_FREED_MEMORY = {-1: 32 * 2**20, -2: 4 * 2**20, -3: 4 * 2**20}
_START = "import sys; sys.path[:] = sys.argv[4:]; from devlibs.llvm.worker import serve; serve()"

Task = tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]
_parent: Channel


class Worker:
    def __init__(self, scratch: Path | None = None, forked: bool = False) -> None:
        """Only a program that has one thread, and knows what it has loaded, may ask for a fork."""
        self.resident_bytes = 0
        self._environment = os.environ.copy()
        with forks.postponed:
            (jobs, to_worker), (from_worker, results) = os.pipe(), os.pipe()
            # The worker ends when this pipe closes, even if we are killed.
            lifeline, held = os.pipe()
            self._channel = Channel(from_worker, to_worker)
            self._lifeline = forks.keep_private(FileIO(held, "w"))
            self._log = _unnamed_file(scratch)
            theirs = jobs, results, lifeline
            try:
                self._process = self._fork(theirs) if forked else self._spawn(theirs, scratch)
            finally:
                for descriptor in theirs:
                    os.close(descriptor)

    def _spawn(self, descriptors: tuple[int, ...], scratch: Path | None) -> "_Child":
        import subprocess

        return subprocess.Popen(  # type: ignore[return-value]
            [sys.executable, "-c", _START, *map(str, descriptors), *sys.path],
            pass_fds=descriptors,
            env=os.environ | ({"TMPDIR": str(scratch)} if scratch else {}),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )

    def _fork(self, descriptors: tuple[int, ...]) -> "_Child":
        sys.stdout.flush()
        gc.freeze()  # A collection would write to every page, and so copy it.
        if pid := os.fork():
            return _Child(pid)
        try:
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(self._log.fileno(), 1)
            os.dup2(self._log.fileno(), 2)
            serve(*descriptors)
        finally:
            os._exit(1)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def prepare(self, work: Callable[[], object]) -> None:
        """Have it do this before its next job, and do not wait.

        Nothing comes back, so it must be work that a job would otherwise do, and fail at, itself.
        """
        with suppress(BrokenPipeError):
            self._channel.send((_quietly, work))

    def call(self, job: Task, answer: Callable[..., object] | None = None) -> tuple[bool, Any]:
        """Return whether the job succeeded, and its result or exception."""
        self._log.truncate(0)
        self._log.seek(0)
        before, self._environment = self._environment, os.environ.copy()
        changed = {name for name, _ in before.items() ^ self._environment.items()}
        variables = {name: self._environment.get(name) for name in changed}
        kind, value = self._exchange((_run, os.getcwd(), variables, job))
        while kind == "ask":
            assert answer
            kind, value = self._exchange(answer(*value))
        return kind == "return", value

    def _exchange(self, message: object) -> tuple[str, Any]:
        try:
            self._channel.send(message)
            kind, value, self.resident_bytes = self._channel.receive()
        except (EOFError, BrokenPipeError):
            status = self._process.wait()
            self._log.seek(0)
            raise failures.of_process("LLVM", status, self._log.readall()) from None
        return kind, value

    def interrupt(self) -> None:
        """End the worker and its tools. Any thread may."""
        self._lifeline.close()

    def close(self) -> None:
        self.interrupt()
        self._channel.close()
        self._process.wait()
        self._log.close()


class _Child:
    """The part of `subprocess.Popen` that a forked worker needs."""

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._status: int | None = None

    def poll(self, options: int = os.WNOHANG) -> int | None:
        if self._status is None and (ended := os.waitpid(self._pid, options))[0]:
            self._status = os.waitstatus_to_exitcode(ended[1])
        return self._status

    def wait(self) -> int:
        return self.poll(0) or 0


def _unnamed_file(folder: Path | None) -> FileIO:
    if sys.platform == "linux":
        return FileIO(os.memfd_create("devlibs-log"), "r+")
    import tempfile

    return tempfile.TemporaryFile("r+b", buffering=0, dir=folder)


def serve(*descriptors: int) -> NoReturn:
    global _parent
    jobs, results, lifeline = descriptors or map(int, sys.argv[1:4])
    for descriptor in (jobs, results, lifeline):
        os.set_inheritable(descriptor, False)
    _parent = Channel(jobs, results)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for LLVM.
    gc.set_threshold(200_000)  # IR is many small objects, and they form no cycles.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _keep_freed_memory()
    start_new_thread(_end_with_parent, (lifeline,))
    try:
        while True:
            handle, *arguments = _parent.receive()
            handle(*arguments)
            del arguments  # They may be large, and the next job long in coming.
    except (EOFError, BrokenPipeError):
        os._exit(0)


def _keep_freed_memory() -> None:
    import ctypes

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        for parameter, value in _KEEP_FREED_MEMORY.items():
            mallopt(parameter, value)


def _quietly(work: Callable[[], object]) -> None:
    with suppress(Exception):
        work()


def import_in_background(*modules: str) -> None:
    """For `prepare`. The import goes on whenever the worker waits, or calls into C."""
    start_new_thread(_quietly, (lambda: [*map(import_module, modules)],))


def _run(folder: str, variables: dict[str, str | None], job: Task) -> None:
    function, args, kwargs = job
    for name, value in variables.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value
    try:
        os.chdir(folder)
        _send("return", function(*args, **kwargs))
    except Exception as error:
        if not isinstance(error, DevlibsError):
            import traceback

            error.add_note(traceback.format_exc())
        _send("raise", error)


def ask(*question: object) -> Any:
    """Have the caller of `workers.run_answering` compute something that cannot be pickled."""
    _send("ask", question)
    return _parent.receive()


def _send(kind: str, value: object) -> None:
    _parent.send((kind, value, _resident_bytes()))


def _resident_bytes() -> int:
    if sys.platform == "linux":
        # ru_maxrss would start from the parent's size, and retire every worker of a large parent.
        with open("/proc/self/statm", "rb", buffering=0) as pages:
            return int(pages.read().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    commands.kill_running()
    os.kill(os.getpid(), signal.SIGKILL)
