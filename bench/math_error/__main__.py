"""Measure the math library.

    python -m bench.math_error worst [NAME_TYPE...]

`worst` finds each function's largest error on this CPU, and records it in
scripts/mathlib/worst_cases.json.
"""

import argparse
import re

from bench.math_error import search
from scripts.mathlib import worst_cases
from scripts.mathlib.functions import MEASURED


def worst(options: argparse.Namespace) -> None:
    for function, type_ in MEASURED:
        name = f"{function.name}_{type_}"
        if any(re.fullmatch(pattern, name) for pattern in options.names):
            if search.is_swept(function, type_):
                case = search.sweep(function)
            else:
                case = search.search(function, type_, options.cases)
            worst_cases.record(function, type_, case)
            print(f"{name}: {case.error:.4f} ulp, bound {function.bound(type_)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("worst")
    command.add_argument("names", nargs="*", default=[".*"], help="patterns such as 'sin.*_f32'")
    command.add_argument("--cases", type=int, default=10_000_000, help="for each search")
    command.set_defaults(run=worst)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
