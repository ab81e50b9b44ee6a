"""The math functions whose results are exact, bit for bit against this machine's C library."""

import ctypes
import ctypes.util

import numpy as np
import pytest
from bench.math_error.arguments import input_types
from scripts.mathlib.formats import FORMATS

from .math_devices import OUR_CALLS, Math, assert_none, cases

LIBM = ctypes.CDLL(ctypes.util.find_library("m"))
EXACT = [call for call in OUR_CALLS if not (call.function.exact or call.function.measured_as)]
BY_NUMPY = {
    name: getattr(np, name) for name in ("isnan", "isinf", "isfinite", "signbit", "nextafter")
}


def by_the_c_library(call, rows):
    """f16 goes through double, which is wide enough for every one of these to round once."""
    function, type_, _ = call
    real = ctypes.c_float if type_ == "f32" else ctypes.c_double
    types = {"T": real, "int": ctypes.c_int, "__INT64_TYPE__": ctypes.c_int64}
    callee = LIBM[function.name + "f" * (type_ == "f32")]
    callee.restype = types[function.result]
    inputs = [types[each.type] for each in function.parameters if not each.is_output]
    for row in rows.tolist():
        outputs = [types[each]() for each in call.result_types[1:]]
        values = [
            kind(int(x) if kind is ctypes.c_int else x)
            for kind, x in zip(inputs, row, strict=False)
        ]
        yield callee(*values, *map(ctypes.byref, outputs)), *(each.value for each in outputs)


def expected(call, rows):
    if call.function.name in BY_NUMPY:
        width = len(input_types(call.function, call.type))
        return [BY_NUMPY[call.function.name](*rows.T[:width].astype(FORMATS[call.type].dtype))]
    return [np.array(column) for column in zip(*by_the_c_library(call, rows), strict=True)]


def assert_exact(call, rows, results):
    name, x = call.function.name, rows[:, 0]
    with np.errstate(all="ignore"):
        wanted = [
            each.astype(mine.dtype)
            for each, mine in zip(expected(call, rows), results, strict=True)
        ]
    if name in ("lrint", "lround"):  # C leaves these open; the table says that they saturate.
        wanted[0] = np.select([np.isnan(x), x >= 2.0**63], [0, 2**63 - 1], wanted[0])
    if name == "nextafter":  # NumPy's f16 returns the wrong one of two zeros.
        wanted[0] = np.where(x == rows[:, 1], rows[:, 1], wanted[0])
    if name == "remquo":  # C promises three bits, and nothing where the remainder is NaN.
        results[1], wanted[1] = (
            np.fmod(n, 8) * ~np.isnan(wanted[0]) for n in (results[1], wanted[1])
        )
    for mine, theirs in zip(results, wanted, strict=True):
        same_sign = (np.signbit(mine) == np.signbit(theirs)) | (name in ("fmin", "fmax"))
        right = (mine == theirs) & same_sign | np.isnan(mine) & np.isnan(theirs)
        assert_none(~right, call.symbol, rows, mine, theirs)


@pytest.mark.parametrize("call", EXACT, ids=lambda call: call.symbol)
def test_every_bit_is_right(math_device, call):
    rows = cases(call.function, call.type, 600)
    assert_exact(call, rows, Math(math_device, OUR_CALLS).results(call, rows))


@pytest.mark.parametrize(
    "call", [c for c in EXACT if c.function.family == "remainder.h"], ids=lambda call: call.symbol
)
@pytest.mark.parametrize("hardware_error", [-2, 2])
def test_remainders_do_not_rest_on_an_exact_reciprocal(vendor_device, call, hardware_error):
    rows = cases(call.function, call.type, 600)
    assert_exact(call, rows, Math(vendor_device, OUR_CALLS).results(call, rows, hardware_error))
