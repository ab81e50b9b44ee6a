"""Names from a build, made fit for a terminal."""

from collections.abc import Sequence

from devlibs.errors import counted, some


def printable(text: str) -> str:
    """A symbol may hold any character, including those that steer a terminal."""
    return text if text.isprintable() else text.encode("unicode_escape").decode()


def where(labels: Sequence[str], total: int) -> str:
    return f"all {counted(total, 'variant')}" if len(labels) == total > 1 else some(labels, 4)
