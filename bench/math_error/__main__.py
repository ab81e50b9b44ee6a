"""Measure the math library.

    python -m bench.math_error worst [NAME_TYPE...]
    python -m bench.math_error compare --dist dist --rocm-dist DIR --libdevice-dist DIR

`worst` finds each function's largest error on this CPU, and records it in
scripts/mathlib/worst_cases.json. `compare` sets errors and sizes beside ocml's and libdevice's, and
writes docs/library-math-comparison.md and its chart.
"""

import argparse
import re

from bench.math_error import search
from scripts.mathlib import worst_cases
from scripts.mathlib.functions import MEASURED

from devlibs import Multilib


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


def compare(options: argparse.Namespace) -> None:
    from bench.math_error import comparison  # Only this needs matplotlib.

    comparison.write(*map(Multilib, (options.dist, options.rocm_dist, options.libdevice_dist)))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("worst")
    command.add_argument("names", nargs="*", default=[".*"], help="patterns such as 'sin.*_f32'")
    command.add_argument("--cases", type=int, default=4_000_000, help="for each search")
    command.set_defaults(run=worst)
    command = commands.add_parser("compare")
    command.add_argument("--dist", default="dist", help="a build of the bundled libraries")
    command.add_argument("--rocm-dist", required=True, help="a build of ROCm's libraries")
    command.add_argument("--libdevice-dist", required=True, help="a build of libdevice for sm_80")
    command.set_defaults(run=compare)
    options = parser.parse_args()
    options.run(options)


if __name__ == "__main__":
    main()
