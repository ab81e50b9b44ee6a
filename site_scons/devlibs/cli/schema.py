"""devlibs schema."""

import argparse
import json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", choices=("variants", "library"), help="the file to describe")


def run(arguments: argparse.Namespace) -> None:
    from devlibs.config import library, project
    from devlibs.targets import PROCESSORS

    is_library = arguments.file == "library"
    definition = (
        library.definition(PROCESSORS.values()) if is_library else project.definition(PROCESSORS)
    )
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": f"devlibs {arguments.file}.yaml",
    }
    print(json.dumps(head | definition.schema, indent=1))
