"""The exceptions that devlibs raises, and the wording they share."""

from collections.abc import Iterable


class DevlibsError(Exception):
    """A refusal. The message names the thing, the cause and the way out."""


class TargetError(DevlibsError):
    """A processor, feature or wave size that is unknown, impossible or contradictory."""


class SelectionError(DevlibsError):
    """No built variant serves the request."""


class ConfigError(DevlibsError):
    """A fault in variants.yaml or a library.yaml."""


class InputError(DevlibsError):
    """A file that is damaged, too large, too new or of the wrong kind."""


class ToolError(DevlibsError):
    """A compiler, linker or LLVM tool is missing or unsuitable."""


class BuildError(DevlibsError):
    """A library cannot be built as described."""


class LinkError(DevlibsError):
    """A kernel cannot be linked against the variant."""


class LLVMError(DevlibsError):
    """LLVM rejected a module, or aborted while working on it."""

    function: str | None = None  # the one that LLVM blamed, if it said


class Killed(DevlibsError):
    """A process was stopped from outside, which says nothing about its input."""


class about:
    """Put what was being worked on in front of any refusal raised inside the `with` block."""

    def __init__(self, subject: object) -> None:
        self.subject = subject

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self.subject and isinstance(error, DevlibsError):
            error.args = (f"{self.subject}: {error}",)


def describe(error: Exception) -> str:
    """Word a refusal, or an error from the operating system, for the user."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)


def nearest(name: str, known: Iterable[str]) -> str:
    """Return the known name that is most like this one, or nothing if none is close."""
    import difflib  # Only refusals pay for it.

    return "".join(difflib.get_close_matches(name[:200], sorted(known), n=1))


def suggestion(name: str, known: Iterable[str]) -> str:
    return f"; did you mean {near}?" if (near := nearest(name, known)) else ""


def some(names: Iterable[object], most: int = 6) -> str:
    """List the first few names and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
