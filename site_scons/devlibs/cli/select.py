"""devlibs select. It runs inside other builds, so it must start quickly."""

import argparse
import json

from devlibs.cli import options
from devlibs.multilib import Multilib


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_request(parser, required=True)
    options.add_dist(parser)
    parser.add_argument(
        "--llvm-version", metavar="MAJOR", type=major, help="offer only bitcode that this LLVM can read"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the choice as JSON")


def major(version: str) -> int:
    return options.positive(version.partition(".")[0])


def run(arguments: argparse.Namespace) -> None:
    chosen = Multilib(arguments.dist).select(
        arguments.mcpu, arguments.wave, arguments.mattr, llvm_version=arguments.llvm_version
    )
    if arguments.json:
        print(json.dumps(chosen.as_json(), indent=1))
        return
    print(chosen.manifest.variant, *([f"({chosen.fallback})"] if chosen.fallback else []))
    print(*chosen.archives, sep="\n")
