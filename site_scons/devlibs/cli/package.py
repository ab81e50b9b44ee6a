"""devlibs package."""

import argparse
import sys

from devlibs.cli import options, placing
from devlibs.packaging import DEFAULTS, FORMATS

_LABELS = {
    "name": "the start of each package's name (default: the set's)",
    "version": "the packages' version (default: the set's, else that of devlibs)",
    "maintainer": "as Name <address> (default: DEBFULLNAME and DEBEMAIL)",
    "prefix": "where Debian packages install (default: /usr)",
    "libdir": "inside the prefix, for tarballs and Debian packages (default: lib)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    placing.add_build(parser)
    add = parser.add_argument
    add(
        "--format",
        dest="formats",
        action="append",
        choices=FORMATS,
        help="may be repeated (default: tar)",
    )
    add("--split", action="store_true", help="one package for each GPU family, and a common one")
    add(
        "--out",
        metavar="DIR",
        type=options.absolute,
        default="packages",
        help="where to write (default: packages)",
    )
    for name, meaning in _LABELS.items():
        add(f"--{name}", default=DEFAULTS[name], help=meaning)


def run(arguments: argparse.Namespace) -> None:
    from devlibs.packaging.contents import PackageMetadata
    from devlibs.packaging.package import package, unlicensed

    trees = placing.trees(arguments)
    label = PackageMetadata(**{name: getattr(arguments, name) for name in _LABELS})
    formats = arguments.formats or ["tar"]
    print(*package(trees, arguments.out, label, formats, arguments.split), sep="\n")
    if warning := unlicensed(trees):
        print(f"devlibs: note: {warning}", file=sys.stderr)
