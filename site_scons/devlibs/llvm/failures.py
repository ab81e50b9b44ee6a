"""Wording what LLVM said as it failed: a line that names the function, and the dump as a note."""

import re
import signal

from devlibs.errors import DevlibsError, Killed, LLVMError

FROM_OUTSIDE = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)
_FUNCTION = r"(?m)^In function: (.+)|\bin function (\S+) |' on function '@(.+)'"
_LONGEST_LINE = 300


class Crash(LLVMError):
    """LLVM took its process down with it."""


def of_process(name: str, status: int, said: bytes) -> DevlibsError:
    """The error for a process that ended with this status."""
    how = signal.Signals(-status).name if status < 0 else f"exit status {status}"
    if -status in FROM_OUTSIDE:
        return Killed(f"a process running {name} was killed by {how}")
    kind = Crash if status < 0 else LLVMError
    return reported(said.decode(errors="replace").strip() or how, f"{name} stopped: ", kind)


def reported(said: str, opening: str = "", kind: type[LLVMError] = LLVMError) -> LLVMError:
    """The error for LLVM's own words, which may run to pages."""
    lines = message_in(said.encode(errors="replace")).splitlines() or ["it crashed"]
    first = next((line for line in lines if re.search("error: |Cannot select", line)), lines[0])
    first = re.sub(r"^.*?error: (error in backend: )?(<unknown>:0:0: )?", "", first)
    first = re.sub(r"in function \S+ .*?\): ", "", first)
    first = re.sub(
        r"Cannot select: (?:intrinsic %|\w+: (\S+) = )?(\S+).*",
        lambda found: (
            f"the processor has no instruction for {found[2]}"
            + (f" in {found[1]}" if found[1] else "")
        ),
        first,
    )
    blamed = re.search(_FUNCTION, said)
    function = blamed[blamed.lastindex or 0] if blamed else None
    place = f", in the function {function}" if function else ""
    error = kind(f"{opening}{first[:_LONGEST_LINE]}{place}")
    error.function = function
    if said.strip() not in str(error):
        error.add_note(said.strip())
    return error


def message_in(said: bytes) -> str:
    """What a tool wrote to stderr, without LLVM's stack dump."""
    message = re.split(r"PLEASE submit|Stack dump", said.decode(errors="replace"))[0]
    message = re.sub(r"(?m)^\S+: /\S+:\d+: .*: Assertion ", "assertion ", message)
    return message.replace("LLVM ERROR: ", "").strip()
