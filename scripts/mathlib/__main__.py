"""Write the math library's generated files."""

import argparse

from scripts.mathlib import generated

parser = argparse.ArgumentParser("python -m scripts.mathlib", description=__doc__)
parser.add_argument("what", nargs="?", choices=("table", "coefficients"), default="table")
is_fitting = parser.parse_args().what == "coefficients"
for path, text in (generated.from_fitting if is_fitting else generated.from_the_table)().items():
    path.write_text(text)
