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


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return "; did you mean X?" for the nearest known name, or nothing."""
    import difflib  # Only refusals pay for it.

    nearest = difflib.get_close_matches(name[:200], sorted(known), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""


def some(names: Iterable[object], most: int = 6) -> str:
    """List the first few names and count the rest."""
    listed = [str(name) for name in names]
    rest = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + rest


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
