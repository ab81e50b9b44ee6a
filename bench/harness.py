"""Timing commands and calls."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

DEVLIBS = str(Path(sys.executable).with_name("devlibs"))
SCONS = str(Path(sys.executable).with_name("scons"))
CHECKOUT = Path(__file__).resolve().parents[1]
CORES = len(os.sched_getaffinity(0))


class Row(NamedTuple):
    work: str
    seconds: float
    peer: str
    peer_seconds: float


class Cost(NamedTuple):
    seconds: float
    largest_process_mib: float


def command(*words: object, cwd: Path | None = None) -> Cost:
    """Run a command that must succeed."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([str(word) for word in words], cwd=cwd, **quiet)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if process.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed")
    return Cost(seconds, usage.ru_maxrss / 1024)


def on_all_cores(work: Callable, items: Iterable) -> None:
    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(work, items))


def medians(repeats: int, *calls: Callable[[], object]) -> list[float]:
    """The median time of each call. They take turns, so that a busy moment hits all alike."""

    def seconds(call: Callable[[], object]) -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    turns = [[seconds(call) for call in calls] for _ in range(repeats)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def race(work: str, ours: Sequence[object], peer: str, theirs: Sequence[object]) -> Row:
    """Two short commands that take turns."""
    seconds, peer_seconds = medians(9, lambda: command(*ours), lambda: command(*theirs))
    return Row(work, seconds, peer, peer_seconds)
