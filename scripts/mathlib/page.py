"""The math library's reference page, and the errors quoted at the top of each family's source."""

import re
from collections.abc import Iterator
from textwrap import fill

from scripts.mathlib import worst_cases
from scripts.mathlib.formats import hexadecimal
from scripts.mathlib.functions import FAMILIES, Family, Function, is_native
from scripts.mathlib.sources import declaration
from scripts.mathlib.worst_cases import EVERY_FLOAT, WorstCase
from tabulate import tabulate

_INTRODUCTION = """\
# The math library

<!-- Generated from scripts/mathlib by `python -m scripts.mathlib`. Edit that, not this. -->

`devlibs/math.h` declares each function below as `dl_NAME_f16`, `dl_NAME_f32` and `dl_NAME_f64`.
`T` stands for `_Float16`, `float` or `double`. Zeros, infinities, NaN and denormals follow C's
Annex F. Results are rounded to nearest; there is no `errno`, and exception flags mean nothing.

```c
#include <devlibs/math.h>

double log_likelihood(double x, double shape) {
  return (shape - 1) * dl_log_f64(x) - x - dl_lgamma_f64(shape);
}
```

Kernels can also call these functions by their C, ocml or libdevice names, which
[library-names.md](library-names.md) describes. The functions with pointer parameters need generic
pointers, so gfx6 processors and OpenCL C before 2.0 lack them.

## Errors

Errors are in units in the last place (ulp) of the exact result. Each table gives the bound that the
tests hold, and in brackets the largest error that was found. For an f32 function of one argument
that is over every float, unless the entry says otherwise. An empty entry means that the result is
exact or correctly rounded. An f16 function rounds the f32 result, so it is within 0.501 ulp.
[library-performance.md](library-performance.md#math-errors) says how errors are measured, and
[library-math-comparison.md](library-math-comparison.md) sets them beside ocml's and libdevice's.

In f32, `sqrt`, `exp`, `exp2`, `log`, `log2`, `sin`, `cos` and `tanh` use only correctly rounded
operations with the default options, so they give the same bits on every target. The `short_` forms
give that up for fewer instructions, and are what the C, ocml and libdevice names call. All other
functions may differ between targets, within their bounds.

## Link-time options

- `finite_only` drops the checks for infinity and NaN. Arguments and results must be finite.
- `flush_denormals` drops the scaling of f32 denormals. As an argument or a result, one may become
  zero. Where either is below 2^-100, the error may be one ulp more.
- `rounded_sqrt`, which is on by default, makes `dl_sqrt_f32` correctly rounded.
- `unsafe_math` makes the f32 functions that give a bound for it use the hardware's approximations.
  Their f16 forms follow. Those bounds take each approximation to be within 2.5 ulp."""

Found = dict[tuple[str, str], WorstCase]

_READABLE = ("__INT64_TYPE__", "int64_t")
_ERRORS = re.compile(r"(//\n// Largest errors found.*\n(//.*\n)*)?(?=#pragma once)")


def _bound(function: Function, type_: str, found: Found) -> str:
    if type_ not in function.types:
        return "none"
    if is_native(function):
        return function.relaxed
    case = found.get((function.name, type_))
    if case is None:
        return ""
    is_short_of_a_sweep = type_ == "f32" and len(case.arguments) == 1 and case.tried != EVERY_FLOAT
    return (
        f"{function.bound(type_):g} ({case.error:.2f}{f' in {case.tried}' * is_short_of_a_sweep})"
    )


def _description(function: Function) -> str:
    sentences = [function.summary]
    if "f64" not in function.types:
        sentences.append("In f32 only.")
    elif "f16" not in function.types:
        sentences.append("Not in f16.")
    if function.floor:
        sentences.append(f"Near zeros, the ulp is that of at least {function.floor.wording}.")
    if function.relaxed and not is_native(function):
        sentences.append(f"With `unsafe_math`: {function.relaxed}.")
    return " ".join(sentences)


def _section(family: Family, found: Found) -> Iterator[str]:
    yield f"## {family.title}"
    rows = [
        [
            f"`{declaration(f.result, f.name, f.parameters, 'T')}`".replace(*_READABLE),
            _description(f),
            *(_bound(f, type_, found) for type_ in ("f32", "f64")),
        ]
        for f in family.functions
    ]
    width = 4 if any(row[2] for row in rows) else 2
    headers = ["function", "result", "f32", "f64"][:width]
    table = tabulate([row[:width] for row in rows], headers, "github", disable_numparse=True)
    yield re.sub(r"-{4,}", "---", re.sub(" +", " ", table))


def reference() -> str:
    found = worst_cases.read()
    sections = (block for family in FAMILIES for block in _section(family, found))
    return "\n\n".join([_INTRODUCTION, *sections]) + "\n"


def with_worst_cases(family: Family, source: str) -> str:
    """`source` with its opening comment brought up to date."""
    names = [function.name for function in family.functions]
    cases = sorted(
        (each for each in worst_cases.read().items() if each[0][0] in names),
        key=lambda each: names.index(each[0][0]),
    )
    lines = [
        fill(
            f"{name + '_' + type_:<16}{case.error:.3f} at "
            + ", ".join(map(hexadecimal, case.arguments)),
            100,
            initial_indent="//   ",
            subsequent_indent="//" + " " * 28,
            break_on_hyphens=False,
        )
        for (name, type_), case in cases
    ]
    heading = (
        "//\n// Largest errors found, in ulps, as `python -m scripts.mathlib` copies them here:\n"
    )
    return _ERRORS.sub(heading + "\n".join(lines) + "\n" if lines else "", source, count=1)
