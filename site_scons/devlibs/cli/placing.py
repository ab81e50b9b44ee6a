"""The options that install, uninstall and package share."""

import argparse
import os
from pathlib import Path
from typing import TYPE_CHECKING

from devlibs.cli import options
from devlibs.errors import ConfigError

if TYPE_CHECKING:
    from devlibs.packaging.parts import InstallTree
    from devlibs.packaging.places import InstallLocation


def add_build(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dist",
        metavar="DIR",
        type=options.absolute,
        help="the build to read (default: DEVLIBS_PATH, else dist)",
    )
    options.add_targets(parser)
    options.add_repeated(parser, "--library", "libraries", "only this library and what it needs")


def trees(arguments: argparse.Namespace) -> "list[InstallTree]":
    from devlibs.packaging import parts

    named = [entry for entry in os.environ.get("DEVLIBS_PATH", "").split(os.pathsep) if entry]
    if not arguments.dist and len(named) > 1:
        raise ConfigError("DEVLIBS_PATH names several folders; choose one build with --dist")
    build: Path = arguments.dist or options.absolute(named[0] if named else "dist")
    return parts.trees(build, arguments.targets, libraries=arguments.libraries)


def _folder(text: str) -> Path:
    if not text:  # As from an unset shell variable.
        raise argparse.ArgumentTypeError("it is empty; name a folder")
    return options.absolute(text)


def add_place(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--prefix", metavar="PREFIX", type=_folder, required=True, help="as /usr or ~/.local")
    add("--libdir", metavar="DIR", default="lib", help="in the prefix, or absolute (default: lib)")
    add("--destdir", metavar="DIR", help="a staging folder that stands for / (default: DESTDIR)")


def place(arguments: argparse.Namespace) -> "InstallLocation":
    from devlibs.packaging.places import InstallLocation

    destdir = arguments.destdir or os.environ.get("DESTDIR")
    return InstallLocation(
        arguments.prefix, arguments.libdir, options.absolute(destdir) if destdir else None
    )
