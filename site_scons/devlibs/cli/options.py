"""Options that several commands share."""

import argparse
from pathlib import Path

from devlibs.targets.llvm_versions import NEWEST_LLVM, OLDEST_LLVM


def absolute(text: str) -> Path:
    return Path(text).expanduser().absolute()


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_dist(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dist",
        metavar="DIR",
        action="append",
        help="a build or prefix; may be repeated (default: DEVLIBS_PATH, else the prefixes)",
    )


def add_repeated(parser: argparse.ArgumentParser, option: str, dest: str, meaning: str) -> None:
    described = f"{meaning}; may be repeated"
    parser.add_argument(
        option, metavar="NAME", dest=dest, action="append", default=[], help=described
    )


def add_choice(
    parser: argparse.ArgumentParser, library: str = "only this library and those that it needs"
) -> None:
    add_repeated(parser, "--set", "sets", "only this set")
    add_repeated(parser, "--library", "libraries", library)


def add_request(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--mcpu",
        "-mcpu",
        metavar="ID",
        required=required,
        help="a target ID, as gfx1100 or gfx90a:xnack+",
    )
    parser.add_argument("--wave", metavar="N", help="the wave size: 32 or 64")
    parser.add_argument(
        "--mattr", "-mattr", metavar="FEATURES", help="LLVM features, as +wavefrontsize64,-xnack"
    )


def add_targets(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target",
        metavar="ID",
        dest="targets",
        action="extend",
        type=lambda text: text.replace(",", " ").split() or [text],
        default=[],
        help="only this processor, in each of its wave sizes; may be repeated",
    )


def add_narrowing(
    parser: argparse.ArgumentParser,
    wave: str = "only this wave size",
    library: str = "only this library",
) -> None:
    """--dist, and the options that choose a part of that build."""
    add_dist(parser)
    add_targets(parser)
    parser.add_argument("--wave", metavar="N", help=wave)
    add_choice(parser, library)


def add_llvm(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--llvm",
        metavar="PREFIX",
        type=absolute,
        help=f"use this LLVM installation ({OLDEST_LLVM} to {NEWEST_LLVM})",
    )


def add_clang(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--clang", metavar="PROGRAM", help="the compiler for source files")


def add_jobs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-j", "--jobs", metavar="N", type=positive, help="jobs at once (default: all cores)"
    )
