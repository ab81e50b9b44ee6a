"""Running external tools."""

import os
import re
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from devlibs.errors import DevlibsError, Killed, LLVMError, ToolError

# Each would change what clang compiles behind the back of the build's signatures.
_IGNORED_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS")
_FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_running: set[subprocess.Popen[bytes]] = set()


def source_date_epoch() -> str:
    return os.environ.get("SOURCE_DATE_EPOCH") or "0"


def attempt(
    command: Sequence[str | Path], stdin: bytes = b"", cwd: Path | None = None
) -> subprocess.CompletedProcess[bytes]:
    """Run a tool, whatever its exit status turns out to be."""
    environment = {k: v for k, v in os.environ.items() if k not in _IGNORED_VARIABLES}
    environment |= {"SOURCE_DATE_EPOCH": source_date_epoch(), "LLVM_DISABLE_SYMBOLIZATION": "1"}
    pipe = subprocess.PIPE
    try:
        process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=pipe, cwd=cwd, env=environment
        )
    except OSError as error:
        raise ToolError(f"cannot run {command[0]}: {error.strerror}") from None
    _running.add(process)
    try:
        with process:
            output, errors = process.communicate(stdin)
    finally:
        _running.discard(process)
    if -process.returncode in _FROM_OUTSIDE:
        raise failure(Path(command[0]).name, process.returncode, errors)
    return subprocess.CompletedProcess(command, process.returncode, output, errors)


def output_of(command: Sequence[str | Path], stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    """Run a tool that must succeed."""
    done = attempt(command, stdin, cwd)
    if done.returncode:
        raise failure(Path(command[0]).name, done.returncode, done.stderr)
    return done.stdout


def failure(tool: str, status: int, said: bytes) -> DevlibsError:
    how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
    if -status in _FROM_OUTSIDE:
        return Killed(f"a process running {tool} was killed by {how}")
    return LLVMError(f"{tool} stopped: {message_in(said)[:4000] or how}")


def message_in(said: bytes) -> str:
    """What a tool wrote to stderr, without LLVM's stack dump."""
    message = re.split(r"PLEASE submit|Stack dump", said.decode(errors="replace"))[0]
    message = re.sub(r"(?m)^\S+: /\S+:\d+: .*: Assertion ", "assertion ", message)
    return message.replace("LLVM ERROR: ", "").strip()


def kill_running() -> None:
    for process in list(_running):
        process.kill()
