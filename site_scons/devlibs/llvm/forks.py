"""Keeping our pipes and locks out of the processes that the calling program forks.

A child that held one end of a pipe would keep its reader waiting for as long as the child lived.
"""

import os
from _thread import RLock
from io import FileIO

# A fork waits for this. Hold it while starting a process, whose pipes are not yet known here, and
# while importing, since the child would inherit the module's lock and nobody to release it.
postponed = RLock()
_private: set[FileIO] = set()


def keep_private(file: FileIO) -> FileIO:
    """Have every forked child close the file. Open it while forks are `postponed`."""
    with postponed:
        _private.difference_update([each for each in _private if each.closed])
        _private.add(file)
    return file


def _in_child() -> None:
    global postponed
    postponed.release()
    postponed = RLock()  # A forked worker never leaves the block that holds the old one.
    while _private:
        _private.pop().close()


os.register_at_fork(
    before=lambda: postponed.acquire(),
    after_in_parent=lambda: postponed.release(),
    after_in_child=_in_child,
)
