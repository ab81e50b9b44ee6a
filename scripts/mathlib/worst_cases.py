"""The largest error found for each function, as `python -m bench.math_error worst` records it."""

import json
from pathlib import Path
from typing import NamedTuple

from scripts.mathlib.formats import hexadecimal
from scripts.mathlib.functions import Function

FILE = Path(__file__).with_name("worst_cases.json")
EVERY_FLOAT = "every float"


class WorstCase(NamedTuple):
    error: float
    arguments: list[float]
    # The hardware that gives it: whose approximations, and which way they err.
    vendor: str
    direction: int
    tried: str


def read() -> dict[tuple[str, str], WorstCase]:
    """By the function's name and type."""
    cases = {}
    for key, (error, arguments, *rest) in json.loads(FILE.read_text()).items():
        name, type_ = key.split()
        cases[name, type_] = WorstCase(error, [*map(float.fromhex, arguments)], *rest)
    return cases


def record(function: Function, type_: str, case: WorstCase) -> None:
    cases = read() | {(function.name, type_): case}
    lines = [
        f'"{" ".join(key)}": {json.dumps([round(error, 4), [*map(hexadecimal, arguments)], *rest])}'
        for key, (error, arguments, *rest) in sorted(cases.items())
    ]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
