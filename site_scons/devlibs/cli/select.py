"""devlibs select. It runs inside other builds, so it must start quickly."""

import argparse
import json

from devlibs.cli import options
from devlibs.errors import SelectionError
from devlibs.multilib import Multilib
from devlibs.targets.controls import CODE_OBJECT_VERSIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_request(parser, required=True)
    options.add_dist(parser)
    parser.add_argument(
        "--llvm-version",
        metavar="MAJOR",
        type=major,
        help="offer only bitcode that this LLVM can read",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print the choice as JSON")
    form.add_argument(
        "--flags",
        choices=("hip", "opencl", "openmp", "lto", "triton"),
        help="print the shell-quoted arguments to add to that command, or Triton's extern_libs",
    )
    parser.add_argument(
        "--code-object-version",
        type=int,
        choices=CODE_OBJECT_VERSIONS,
        help="with --flags: compile and link for this version",
    )
    options.add_llvm(parser)


def major(version: str) -> int:
    return options.positive(version.partition(".")[0])


def run(arguments: argparse.Namespace) -> None:
    if arguments.code_object_version and not arguments.flags:
        raise SelectionError("--code-object-version goes with --flags; a variant serves them all")
    llvm_version = arguments.llvm_version
    if arguments.llvm and not llvm_version:
        from devlibs.llvm.toolchain import Toolchain

        llvm_version = Toolchain(arguments.llvm).major
    chosen = Multilib(arguments.dist).select(
        arguments.mcpu, arguments.wave, arguments.mattr, llvm_version=llvm_version
    )
    if arguments.flags:
        # Imported here to keep a plain `select` quick.
        from devlibs.consumers import flags
        from devlibs.llvm.toolchain import Toolchain

        toolchain = Toolchain(arguments.llvm)
        print(flags.text(chosen, arguments.flags, arguments.code_object_version, toolchain))
        return
    if arguments.json:
        print(json.dumps(chosen.as_json(), indent=1))
        return
    print(chosen.manifest.variant, *([f"({chosen.fallback})"] if chosen.fallback else []))
    print(*chosen.archives, sep="\n")
