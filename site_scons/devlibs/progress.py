"""A progress bar on a terminal, and messages that do not disturb it."""

import sys
import threading
from functools import cached_property
from typing import TYPE_CHECKING, NoReturn, TextIO

if TYPE_CHECKING:
    from tqdm import tqdm


class Progress:
    """The total grows, because what is out of date only shows as a build goes on."""

    def __init__(self) -> None:
        self.stream: TextIO = sys.stderr
        self._lock = threading.Lock()
        self._said: set[str] = set()

    @cached_property
    def _bar(self) -> "tqdm[NoReturn]":
        from tqdm import tqdm  # A build with nothing to do never pays for it.

        tqdm.set_lock(threading.RLock())  # The default is a semaphore in /dev/shm.
        layout = "{l_bar}{bar}| {n_fmt}/{total_fmt} [{elapsed}]"
        return tqdm(total=0, file=self.stream, disable=None, leave=False, bar_format=layout)

    def expect(self, steps: int, activity: str) -> None:
        if not self.stream.isatty():  # Importing tqdm would be a twentieth of a small build.
            return
        with self._lock:
            self._bar.total = (self._bar.total or 0) + steps
            self._bar.set_description(activity)

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            if "_bar" in self.__dict__:
                self._bar.update(steps)

    def say(self, message: str) -> None:
        """Print a message, unless it is empty or has been printed before."""
        with self._lock:
            if message and message not in self._said:
                self._said.add(message)
                self._bar.write(message, file=self.stream)

    def conclude(self, summary: str) -> None:
        self.close()
        print(summary, flush=True)

    def close(self) -> None:
        if "_bar" in self.__dict__:
            self.__dict__.pop("_bar").close()
