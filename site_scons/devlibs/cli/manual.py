"""devlibs manual."""

import argparse
import os
import time

from devlibs import cli
from devlibs.version import __version__

_ENVIRONMENT = {
    "DEVLIBS_PATH": "Builds and prefixes to read, separated by colons, in place of the usual ones.",
    "DEVLIBS_CACHE": "Where retargeted copies are kept, in place of the user's cache folder.",
    "DESTDIR": "The staging folder for install and uninstall.",
    "SOURCE_DATE_EPOCH": "The time that compilers see, and that files in packages carry.",
}
_STATUS = "0 for success, 1 for a refusal or a finding, and 2 for a faulty command line."


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> None:
    from argparse_manpage.manpage import Manpage

    from devlibs.packaging.places import timestamp

    # The library would read the variable in local time, and fail on one that is empty.
    date = time.gmtime(timestamp() if os.environ.get("SOURCE_DATE_EPOCH") else None)
    os.environ.pop("SOURCE_DATE_EPOCH", None)
    os.environ["COLUMNS"] = "10000"  # man does the wrapping, and the page is the same anywhere.
    page = Manpage(cli.parser())
    page.source, page.manual = f"devlibs {__version__}", "User Commands"
    page.date = time.strftime("%Y-%m-%d", date)
    page.description = "build GPU device libraries for each processor and wave size"
    variables = (f".TP\n.B {name}\n{meaning}" for name, meaning in _ENVIRONMENT.items())
    page.add_section("environment", "=", "\n".join(variables))
    page.add_section("exit status", "=", _STATUS)
    print(page, end="")
