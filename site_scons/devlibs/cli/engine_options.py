"""The options with which a command chooses its LLVM, and shows its work."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from devlibs.cli import options
from devlibs.errors import DevlibsError


def add(parser: argparse.ArgumentParser) -> None:
    options.add_llvm(parser)
    parser.add_argument(
        "--no-system-llvm",
        dest="system_llvm",
        action="store_false",
        help="use llvmlite even where the system's LLVM 22, which is quicker, is installed",
    )
    parser.add_argument(
        "-v",
        "--verbose",
        action="store_true",
        help="say which LLVM does the work, and show all that it wrote if it fails",
    )


@contextmanager
def explained(arguments: argparse.Namespace, engine: object) -> Iterator[None]:
    if arguments.verbose:
        print(f"using {engine}", file=sys.stderr)
    try:
        yield
    except DevlibsError as error:
        if notes := getattr(error, "__notes__", ()):
            if arguments.verbose:
                print(*notes, sep="\n", file=sys.stderr)
            else:
                error.args = (f"{error} (--verbose shows all that LLVM wrote)",)
        raise


def joined(
    kind: type[DevlibsError], errors: Iterable[DevlibsError], most: int = 50
) -> DevlibsError:
    """One error with a line for each, and all their notes."""
    distinct = list({str(error): error for error in errors}.values())
    rest = [f"and {len(distinct) - most} more"] if len(distinct) > most else []
    whole = kind("\n".join([*map(str, distinct[:most]), *rest]))
    for note in (note for each in distinct[:most] for note in getattr(each, "__notes__", ())):
        whole.add_note(note)
    return whole
