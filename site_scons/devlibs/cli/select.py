"""devlibs select. It runs inside other builds, so it must start quickly."""

import argparse
import json

from devlibs.cli import options
from devlibs.errors import SelectionError
from devlibs.store import search
from devlibs.store.catalogue import Catalogue
from devlibs.targets.controls import CODE_OBJECT_VERSIONS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_request(parser, required=True)
    options.add_dist(parser)
    options.add_choice(parser)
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
    parser.add_argument(
        "--keep-rocm",
        action="store_true",
        help="with --flags: add to the ROCm that clang finds, instead of replacing it",
    )
    options.add_llvm(parser)


def major(version: str) -> int:
    return options.positive(version.partition(".")[0])


def run(arguments: argparse.Namespace) -> None:
    if arguments.code_object_version and not arguments.flags:
        raise SelectionError("--code-object-version goes with --flags; a variant serves them all")
    if arguments.keep_rocm and not arguments.flags:
        raise SelectionError("--keep-rocm goes with --flags")
    toolchain, llvm_version = None, arguments.llvm_version
    if arguments.llvm:
        from devlibs.llvm.toolchain import Toolchain

        toolchain = Toolchain(arguments.llvm)
        llvm_version = llvm_version or toolchain.major
    catalogue = Catalogue(search.roots(arguments.dist))
    request = catalogue.request(arguments.mcpu, arguments.wave, arguments.mattr, toolchain)
    chosen = catalogue.select(request, llvm_version, arguments.sets, arguments.libraries)
    if arguments.flags:
        # Imported here to keep a plain `select` quick.
        from devlibs.consumers import flags
        from devlibs.targets.features import features_of, parse_features

        had = {f"+{name}" for name in features_of(request.processor)}
        features = [
            each for each in parse_features(arguments.mattr or "").others if each not in had
        ]
        asked = flags.FlagOptions(
            arguments.code_object_version, features, arguments.keep_rocm, toolchain, llvm_version
        )
        print(flags.text(chosen, arguments.flags, asked))
    elif arguments.json:
        print(json.dumps(chosen.as_json(), indent=1))
    else:
        print(chosen.manifest.variant, *([f"({chosen.fallback})"] if chosen.fallback else []))
        print(*chosen.archives, sep="\n")
