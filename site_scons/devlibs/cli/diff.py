"""devlibs diff."""

import argparse
import json

from devlibs.cli import options
from devlibs.errors import about
from devlibs.store import search
from devlibs.store.catalogue import Catalogue

# 1 and 2 are taken, by refusals and by wrong usage.
_ONLY_ADDED, _BREAKING = 3, 4


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        f"exit status: 0 if nothing differs, {_ONLY_ADDED} if there are only additions, "
        f"{_BREAKING} if an export or a variant was removed or a signature changed"
    )
    parser.add_argument("old", metavar="A", type=options.absolute, help="the earlier build")
    parser.add_argument("new", metavar="B", type=options.absolute, help="the later build")
    options.add_targets(parser)
    options.add_repeated(parser, "--set", "sets", "only this set")
    parser.add_argument(
        "--allow-additions", action="store_true", help="exit with 0 if there are only additions"
    )
    parser.add_argument("--json", action="store_true", help="print the differences as JSON")


def run(arguments: argparse.Namespace) -> int:
    from devlibs.reporting import diff, survey

    old, new = (Catalogue(search.roots(path)) for path in (arguments.old, arguments.new))
    with about(arguments.old):
        earlier = old.narrowed(arguments.targets, sets=arguments.sets)
    # A target or set that B no longer has is a difference, and no reason to refuse.
    asked = [old.request(target, None, None).processor for target in arguments.targets]
    later = [
        manifest
        for manifest in new.manifests()
        if (not asked or any(each.runs_code_for(manifest.variant.cpu) for each in asked))
        and (not arguments.sets or manifest.set in arguments.sets)
    ]
    difference = diff.compare(survey.survey(earlier), survey.survey(later))
    if arguments.json:
        print(json.dumps(difference.as_json(), indent=1))
    else:
        print(*difference.lines(), sep="\n")
    if difference.is_breaking:
        return _BREAKING
    return 0 if difference.is_empty or arguments.allow_additions else _ONLY_ADDED
