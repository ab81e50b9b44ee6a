"""devlibs report."""

import argparse

from devlibs.cli import options
from devlibs.store import search
from devlibs.store.catalogue import Catalogue


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_narrowing(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument(
        "--function",
        metavar="PATTERN",
        dest="functions",
        action="append",
        help="show the functions that match, as '__ocml_sin*', by variant; may be repeated",
    )
    form.add_argument(
        "--html",
        metavar="FILE",
        type=options.absolute,
        help="write one self-contained page of functions against variants",
    )


def run(arguments: argparse.Namespace) -> None:
    from devlibs.files import write_atomically
    from devlibs.reporting import page, survey, tables

    catalogue = Catalogue(search.roots(arguments.dist))
    chosen = catalogue.narrowed(arguments.targets, arguments.wave, arguments.sets)
    variants = survey.survey(chosen, arguments.libraries)
    if arguments.html:
        write_atomically(arguments.html, page.html(variants, catalogue.manifests()))
        print(arguments.html)
    elif arguments.functions:
        print(tables.details(variants, arguments.functions, catalogue.manifests()))
    else:
        print(tables.overview(variants))
