"""Errors in units in the last place (ulps) of the exact result."""

import mpmath
import numpy as np
from bench.math_error.arguments import Rows, input_types
from scripts.mathlib.formats import FORMATS
from scripts.mathlib.functions import Function

PRECISION_BITS = 200


def ulp(type_: str, size: np.ndarray) -> np.ndarray:
    facts = np.finfo(FORMATS[type_].dtype)
    exponent = np.frexp(np.clip(np.abs(size), facts.smallest_normal, facts.max))[1]
    return np.ldexp(np.longdouble(1), exponent - FORMATS[type_].precision)


def _unit(function: Function, type_: str, rows: Rows, exact: np.ndarray) -> np.ndarray:
    floor = function.floor.value(rows[:, 0]) if function.floor else 0
    return ulp(type_, np.fmax(np.abs(exact), floor))


def errors(
    function: Function, type_: str, rows: Rows, results: np.ndarray, exact: np.ndarray
) -> Rows:
    """Overflow counts as one ulp beyond the largest number. A wrong NaN is an infinite error."""
    beyond = np.ldexp(np.longdouble(1), FORMATS[type_].largest_exponent + 1)
    with np.errstate(all="ignore"):
        ours, theirs = (np.clip(x.astype(np.longdouble), -beyond, beyond) for x in (results, exact))
        found = (np.abs(ours - theirs) / _unit(function, type_, rows, theirs)).astype(np.float64)
    return np.where(np.isnan(found), np.where(np.isnan(ours) & np.isnan(theirs), 0, np.inf), found)


def by_mpmath(function: Function, type_: str, rows: Rows) -> np.ndarray:
    """Exact results to 64 bits, for finite arguments inside the function's domain."""
    assert function.exact
    width, results = len(input_types(function, type_)), []
    for row in rows:
        with mpmath.workprec(PRECISION_BITS):
            value = function.exact(*map(mpmath.mpf, row[:width]))
            fraction, exponent = mpmath.frexp(value)
            digits = np.longdouble(float(fraction)) + float(fraction - float(fraction))
        results.append(np.ldexp(digits, max(-5000, min(exponent, 5000))))
    return np.array(results, np.longdouble)
