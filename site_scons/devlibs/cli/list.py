"""devlibs list."""

import argparse
import json

from devlibs.cli import options
from devlibs.multilib import Multilib


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_dist(parser)
    parser.add_argument(
        "--json", action="store_true", help="print a list of what `select --json` prints"
    )


def run(arguments: argparse.Namespace) -> None:
    variants = Multilib(arguments.dist).variants()
    if arguments.json:
        print(json.dumps([variant.as_json() for variant in variants], indent=1))
        return
    from tabulate import tabulate

    rows = [
        (
            " ".join(filter(None, (found.set, found.version))),
            found.variant.target_id,
            found.variant.wave,
            found.llvm,
            sum(library.export_count for library in found.libraries),
            sum(library.left_out_count for library in found.libraries),
            found.directory,
        )
        for found in (variant.manifest for variant in variants)
    ]
    print(
        tabulate(
            rows,
            ("set", "target", "wave", "LLVM", "exports", "left out", "directory"),
            "plain",
            disable_numparse=[0],
        )
    )
