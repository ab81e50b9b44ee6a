"""Running external tools."""

import os
from collections.abc import Sequence
from io import FileIO
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from devlibs.errors import ToolError
from devlibs.llvm import forks
from devlibs.llvm.failures import FROM_OUTSIDE, message_in
from devlibs.llvm.failures import of_process as failure

if TYPE_CHECKING:
    from subprocess import Popen

__all__ = ["attempt", "failure", "kill_running", "message_in", "output_of", "source_date_epoch"]

# Each would change what clang compiles behind the back of the build's signatures.
_IGNORED_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS")
_running: "set[Popen[bytes]]" = set()
os.register_at_fork(after_in_child=_running.clear)


class FinishedProcess(NamedTuple):
    returncode: int
    stdout: bytes
    stderr: bytes


def source_date_epoch() -> str:
    return os.environ.get("SOURCE_DATE_EPOCH") or "0"


def attempt(
    command: Sequence[str | Path], stdin: bytes = b"", cwd: Path | None = None, **variables: str
) -> FinishedProcess:
    """Run a tool, whatever its exit status turns out to be."""
    environment = {k: v for k, v in os.environ.items() if k not in _IGNORED_VARIABLES}
    environment |= {"SOURCE_DATE_EPOCH": source_date_epoch(), "LLVM_DISABLE_SYMBOLIZATION": "1"}
    environment |= variables
    with forks.postponed:
        from subprocess import PIPE, Popen  # Many links run no tool.

        try:
            process = Popen(
                command, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=cwd, env=environment
            )
        except OSError as error:
            raise ToolError(f"cannot run {command[0]}: {error.strerror}") from None
        forks.keep_private(cast(FileIO, process.stdin))
    _running.add(process)
    with process:
        try:
            output, errors = process.communicate(stdin)
        except BaseException:
            process.kill()
            raise
        finally:
            _running.discard(process)
    if -process.returncode in FROM_OUTSIDE:
        raise failure(Path(command[0]).name, process.returncode, errors)
    return FinishedProcess(process.returncode, output, errors)


def output_of(command: Sequence[str | Path], stdin: bytes = b"", cwd: Path | None = None) -> bytes:
    """Run a tool that must succeed."""
    done = attempt(command, stdin, cwd)
    if done.returncode:
        raise failure(Path(command[0]).name, done.returncode, done.stderr)
    return done.stdout


def kill_running() -> None:
    for process in list(_running):
        process.kill()
