"""devlibs install."""

import argparse

from devlibs.cli import placing
from devlibs.errors import ConfigError
from devlibs.store import search


def add_arguments(parser: argparse.ArgumentParser) -> None:
    placing.add_place(parser)
    placing.add_build(parser)
    add = parser.add_argument
    add("--clang-default", metavar="ID", help="also put this target's variant where clang looks")
    add("--wave", metavar="N", help="that variant's wave size (default: the processor's)")
    add("--clang", metavar="PROGRAM", help="that clang (default: the one of the build's LLVM)")


def run(arguments: argparse.Namespace) -> None:
    from devlibs.packaging.clang_default import ClangDefault
    from devlibs.packaging.install import install

    default = ClangDefault(arguments.clang_default, arguments.wave, arguments.clang)
    if any(default) and not default.mcpu:
        raise ConfigError("--wave and --clang qualify --clang-default; add that, or leave them out")
    place = placing.place(arguments)
    print(install(placing.trees(arguments), place, default if default.mcpu else None))
    if not place.destdir and not search.is_searched(place.folder / "devlibs"):
        print(f"devlibs does not look there by itself; add {place.folder}/devlibs to DEVLIBS_PATH")
