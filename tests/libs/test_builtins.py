"""The helpers that compilers call, against Python's arithmetic and the host's own helpers."""

import ctypes
import itertools
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scripts.mathlib.formats import FORMATS


def run(device, kernel, *arrays):
    device.run("helpers", kernel, *arrays, groups=len(arrays[0]) // 64, size=64)


def as_words(numbers):
    data = b"".join((n % 2**128).to_bytes(16, "little") for n in np.ravel(numbers))
    return np.frombuffer(data, np.uint64).reshape(len(numbers), -1).copy()


def any_size(random, bits):
    return int.from_bytes(random.bytes(16)) >> 128 - bits >> int(random.integers(bits)) | 1


@pytest.mark.parametrize("type_", FORMATS)
def test_complex_products_and_quotients_are_close_over_the_whole_range(
    vendor_device, random, type_
):
    facts = np.finfo(FORMATS[type_].dtype)
    # The squares of these divisors overflow or vanish.
    sizes = np.exp2(random.uniform(facts.minexp + 4, facts.maxexp - 4, (128, 1)))
    for scale, columns, operation in (
        (1, slice(2), mpmath.fmul),
        (sizes, slice(2, 4), mpmath.fdiv),
    ):
        rows = (random.normal(size=(128, 4)) * scale).astype(facts.dtype)
        exact = np.array(
            [complex(operation(complex(a, b), complex(c, d))) for a, b, c, d in rows.tolist()]
        )
        run(vendor_device, f"complex_{type_}", rows)
        found = rows[:, columns].astype(np.float64) @ [1, 1j]
        assert (np.abs(found - exact) / np.abs(exact)).max() < 3 * facts.eps


class Complex(ctypes.Structure):
    _fields_ = (("real", ctypes.c_double), ("imaginary", ctypes.c_double))


@pytest.mark.parametrize("type_", FORMATS)
def test_complex_zeros_infinities_and_nans_are_those_of_gccs_helpers(vendor_device, type_):
    values = np.array([*itertools.product([0, 1, -2, np.inf, -np.inf, np.nan], repeat=4)])
    rows = np.resize(values, (21 * 64, 4)).astype(FORMATS[type_].dtype)
    run(vendor_device, f"complex_{type_}", rows)
    for column, name in ((0, "__muldc3"), (2, "__divdc3")):
        helper = ctypes.CDLL("libgcc_s.so.1")[name]
        helper.restype, helper.argtypes = Complex, [ctypes.c_double] * 4
        theirs = np.array([complex(z.real, z.imaginary) for z in itertools.starmap(helper, values)])
        mine = np.array(
            [complex(*parts) for parts in rows[: len(values), column : column + 2].tolist()]
        )
        np.testing.assert_array_equal(np.isinf(mine), np.isinf(theirs), name)
        np.testing.assert_allclose(
            mine[~np.isinf(mine)], theirs[~np.isinf(mine)], rtol=1e-3, err_msg=name
        )


@pytest.mark.parametrize("type_", ["f32", "f64"])
def test_128_bit_conversions_round_correctly(vendor_device, random, type_):
    form = FORMATS[type_]
    ties = [
        (2**form.precision + odd << shift) + extra
        for odd in (1, 3)
        for shift in (20, 66)
        for extra in (-1, 0, 1)
    ]
    sizes = [0, *ties, *(any_size(random, 126) for _ in range(115))]
    numbers = np.array([[size * (-1) ** n, 2 * size] for n, size in enumerate(sizes)], object)
    reals = (numbers / 3).astype(form.dtype)
    words, results = as_words(numbers), reals.copy()
    run(vendor_device, f"convert_{type_}", words, results)
    assert results.ravel().tolist() == [form.rounded(n) for n in numbers.ravel()]
    np.testing.assert_array_equal(words, as_words(np.vectorize(int, [object])(reals)))


def test_128_bit_arithmetic(vendor_device, random):
    pairs = [[any_size(random, 127) * int(random.choice([-1, 1])) for _ in "ab"] for _ in range(64)]
    words = as_words(np.array([[a, b, 0, 0, 0] for a, b in pairs], object))
    run(vendor_device, "divide", words)
    expected = [
        [a * b, (whole := int(Fraction(a, b))), a - whole * b, *divmod(a % 2**128, b % 2**128)]
        for a, b in pairs
    ]
    np.testing.assert_array_equal(words, as_words(np.array(expected, object)))
