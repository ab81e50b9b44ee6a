"""devlibs init."""

import argparse
import re
from pathlib import Path

from devlibs.errors import ConfigError
from devlibs.store.manifest import default_set_name

_SKELETON = Path(__file__).parents[1] / "skeleton"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "project",
        metavar="PROJECT",
        type=Path,
        nargs="?",
        default=Path(),
        help="the folder (default: this one)",
    )
    parser.add_argument("--name", default="mylib", help="of the first library (default: mylib)")


def run(arguments: argparse.Namespace) -> None:
    name: str = arguments.name
    if not (name.isidentifier() and name.isascii()) or name.startswith(("oclc_", "devlibs_")):
        raise ConfigError(f"{name!r} cannot name a library; use a C identifier such as mylib")
    names = {"NAME": name, "SET": default_set_name([name])}
    templates = sorted(_SKELETON.rglob("*.in"))
    paths = [
        arguments.project / str(t.relative_to(_SKELETON).with_suffix("")).replace("NAME", name)
        for t in templates
    ]
    for path in filter(Path.exists, paths):
        raise ConfigError(f"{path} exists already, and init overwrites nothing")
    for template, path in zip(templates, paths, strict=True):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(re.sub("NAME|SET", lambda found: names[found[0]], template.read_text()))
        print(path)
    print("next, run `scons` or `devlibs build` in that folder")
