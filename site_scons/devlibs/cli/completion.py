"""devlibs completion."""

import argparse

from devlibs import cli
from devlibs.targets import PROCESSORS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=("bash", "zsh", "tcsh"), help="the shell to print it for")


def run(arguments: argparse.Namespace) -> None:
    import shtab

    parser = cli.parser()
    _hint(parser)
    print(shtab.complete(parser, arguments.shell))


def _hint(parser: argparse.ArgumentParser) -> None:
    """Say what completes each value, going by its placeholder in the help."""
    import shtab

    paths = dict.fromkeys(("DIR", "PREFIX", "PROJECT", "A", "B"), shtab.DIRECTORY)
    paths |= dict.fromkeys(("FILE", "KERNEL", "PROGRAM"), shtab.FILE)
    for action in parser._actions:  # argparse has no public way to list them.
        if isinstance(action, argparse._SubParsersAction):
            for command in action.choices.values():
                _hint(command)
        elif action.metavar == "ID":
            action.choices = list(PROCESSORS)
        elif action.dest == "wave":
            action.choices = ["32", "64"]
        elif isinstance(action.metavar, str) and action.metavar in paths:
            vars(action)["complete"] = paths[action.metavar]
