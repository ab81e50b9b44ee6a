"""The library's sources and a reference, compiled for this machine's x86-64 CPU."""

import ctypes
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bench.math_error.arguments import Rows, input_types
from scripts.mathlib.formats import FORMATS
from scripts.mathlib.functions import MEASURED, Function

HERE = Path(__file__).parent
MATH = HERE.parents[1] / "libs/math"
# Only these use exp2 or log2 for their values, and so differ between the vendors.
_BY_VENDOR = ("short_", "exp10", "log10", "cbrt", "rcbrt", "erf ")


class Model(NamedTuple):
    """Hardware whose approximations all err as far as they may, one way."""

    vendor: str
    direction: int


NEAREST = Model("amd", 0)


def models(function: Function) -> list[Model]:
    vendors = ("amd", "nvidia") if f"{function.name} ".startswith(_BY_VENDOR) else ("nvidia",)
    return [Model(vendor, direction) for vendor in vendors for direction in (-1, 1)]


def _compiled(source: str, *flags: str) -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "host.so")
        command = [
            "clang-22",
            "-O2",
            "-march=native",
            "-mprefer-vector-width=512",
            "-shared",
            "-fPIC",
        ]
        command += ["-ffp-contract=off", "-fno-math-errno", "-fno-semantic-interposition", *flags]
        command += [f"-I{folder}" for folder in (HERE, MATH / "src", MATH / "include")]
        subprocess.run(
            [*command, "-xc", "-", "-lm", "-o", output], input=source, text=True, check=True
        )
        return ctypes.CDLL(str(output))


def _loop(function: Function, type_: str) -> str:
    types = ["int" if each == "int32" else "real" for each in input_types(function, type_)]
    inputs = ", ".join(f"const {each} *x{n}" for n, each in enumerate(types))
    arguments = ", ".join(f"x{n}[n]" for n in range(len(types)))
    if function.parameters[-1].name == "vector":
        arguments = f"VECTOR({arguments})"
    if len(types) == 1:
        return f"DEFINE_LOOP({function.name})"
    return f"""__attribute__((sysv_abi))
    void apply_{function.name}(long count, real *out, {inputs}) {{
      for (long n = 0; n < count; n++) out[n] = EXPORT({function.name})({arguments});
    }}"""


@cache
def library(type_: str, model: Model, family: str) -> ctypes.CDLL:
    loops = [_loop(f, type_) for f, each in MEASURED if (f.family, each) == (family, type_)]
    return _compiled(
        "\n".join(['#include "loops.h"', f"#include <{family}>", *loops]),
        f"-DREAL_BITS={type_[1:]}",
        f"-DDIRECTION={model.direction}",
        f"-DHAS_ACCURATE_APPROXIMATIONS={int(model.vendor == 'amd')}",
        # The usual convention packs a pair of floats into a vector, which stops the vectoriser.
        *("-Xclang", "-fdefault-calling-conv=regcall", "-Wno-pass-failed", "-Werror"),
    )


def loop(function: Function, type_: str, model: Model) -> Any:
    return library(type_, model, function.family)[f"apply_{function.name}"]


@cache
def helper(name: str) -> ctypes.CDLL:
    return _compiled(f"#include <{name}.c>")


def pointer(array: np.ndarray) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.ctypes.data)


def apply(function: Function, type_: str, model: Model, rows: Rows) -> np.ndarray:
    out = np.empty(len(rows), FORMATS[type_].dtype)
    columns = [rows[:, n].astype(dtype) for n, dtype in enumerate(input_types(function, type_))]
    call = loop(function, type_, model)
    call(ctypes.c_long(len(rows)), pointer(out), *map(pointer, columns))
    return out


def reference(function: Function, rows: Rows) -> np.ndarray:
    assert np.finfo(np.longdouble).nmant >= 63, (
        "the reference needs a long double wider than double"
    )
    out, wide = np.empty(len(rows), np.longdouble), rows.astype(np.longdouble)
    call = helper("reference")[f"reference_{function.mathematics}"]
    call(ctypes.c_long(len(rows)), pointer(out), pointer(wide))
    return out
