"""The inside of a worker process."""

import contextlib
import gc
import os
import resource
import signal
import sys
import threading
import traceback
from multiprocessing.connection import Connection
from typing import Any

from devlibs.errors import DevlibsError
from devlibs.llvm import commands

_parent: Connection


def serve() -> None:
    global _parent
    _parent = Connection(int(sys.argv[1]))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait for LLVM.
    gc.set_threshold(50_000)  # IR is many small objects, and they form no cycles.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    threading.Thread(target=_end_with_parent, args=(int(sys.argv[2]),), daemon=True).start()
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            folder, (function, args, kwargs) = _parent.recv()
            try:
                os.chdir(folder)
                _send("return", function(*args, **kwargs))
            except Exception as error:
                if not isinstance(error, DevlibsError):
                    error.add_note(traceback.format_exc())
                _send("raise", error)
    os._exit(0)


def ask(*question: object) -> Any:
    """Have the caller of `workers.run_answering` compute something that cannot be pickled."""
    _send("ask", question)
    return _parent.recv()


def _send(kind: str, value: object) -> None:
    _parent.send((kind, value, _resident_bytes()))


def _resident_bytes() -> int:
    if sys.platform == "linux":
        # ru_maxrss would start from the parent's size, and retire every worker of a large parent.
        with open("/proc/self/statm", "rb") as pages:
            return int(pages.read().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    commands.kill_running()
    os._exit(1)
