"""devlibs uninstall."""

import argparse

from devlibs.cli import options, placing
from devlibs.cli.select import major


def add_arguments(parser: argparse.ArgumentParser) -> None:
    placing.add_place(parser)
    options.add_targets(parser)
    options.add_repeated(parser, "--set", "sets", "the set to remove, where there are several")
    parser.add_argument(
        "--llvm-version", metavar="MAJOR", type=major, help="only what this LLVM built"
    )


def run(arguments: argparse.Namespace) -> None:
    from devlibs.packaging.install import uninstall

    print(
        uninstall(
            placing.place(arguments), arguments.llvm_version, arguments.targets, arguments.sets
        )
    )
