"""The `devlibs` command. Each subcommand is a module with `add_arguments` and `run`."""

import importlib
import os
import signal
import sys
from collections.abc import Collection, Iterator
from types import ModuleType
from typing import TYPE_CHECKING

from devlibs.errors import DevlibsError, describe
from devlibs.version import __version__

if TYPE_CHECKING:
    import argparse

COMMANDS = {
    "init": "start a new library project",
    "build": "build a project's libraries, or ROCm's, for every variant",
    "list": "list the built variants",
    "select": "choose the variant for a processor and wave size",
    "link": "link kernels against a variant",
    "verify": "put every export of every variant through code generation",
    "check": "find wrong pairings in any toolchain's output",
    "report": "show what each variant holds, leaves out and costs",
    "diff": "compare the exports of two builds",
    "fat": "write archives that hold several processors, for clang-linker-wrapper",
    "install": "install a build in a prefix",
    "uninstall": "remove the files that install wrote",
    "package": "make tarballs, Debian packages or wheels of a build",
    "completion": "print a shell completion script",
    "manual": "print the manual page, for man -l -",
    "schema": "print the JSON Schema of variants.yaml or library.yaml",
}


def _module(command: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{command}")


def parser(commands: Collection[str] = COMMANDS) -> "argparse.ArgumentParser":
    """The parser, with the arguments of just these commands: loading the rest takes time."""
    import argparse  # Not before `link` has forked its worker, which need not wait for it.

    top = argparse.ArgumentParser(
        prog="devlibs",
        description="Build GPU device libraries for each processor and wave size, and link them.",
    )
    top.add_argument("--version", action="version", version=f"devlibs {__version__}")
    subparsers = top.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        if name in commands:
            _module(name).add_arguments(
                subparsers.add_parser(name, help=summary, description=summary)
            )
    return top


def _with_values_attached(words: Collection[str]) -> Iterator[str]:
    """argparse would take the value in `--mattr -xnack` for another option."""
    rest = iter(words)
    for word in rest:
        yield f"{word}={next(rest, '')}" if word in ("--mattr", "-mattr", "--cflag") else word


def main() -> int:
    if sys.getfilesystemencoding() != "utf-8":
        # File names go into the output, so they must mean the same in every locale.
        again = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, again, os.environ | {"PYTHONUTF8": "1"})
    named = [word for word in sys.argv[1:2] if word in COMMANDS]
    try:
        if named == ["link"]:
            from devlibs.link.request import fork_worker

            fork_worker()
        arguments = parser(named or COMMANDS).parse_args([*_with_values_attached(sys.argv[1:])])
        status: int = _module(arguments.command).run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:  # As in `devlibs list | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (DevlibsError, OSError) as error:
        print(f"devlibs: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("devlibs: interrupted", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # What runs at exit only tidies up.
