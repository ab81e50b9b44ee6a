"""The math library under each link-time option, and with poor hardware approximations."""

import re

import numpy as np
import pytest
from bench.math_error import arguments, host
from bench.math_error.device import ours
from bench.math_error.errors import errors
from scripts.mathlib.functions import FUNCTIONS, MEASURED, is_native

from .math_devices import OUR_CALLS, Math, assert_none, assert_within_bound, cases, tolerance

SMALLEST_NORMAL = 2.0**-126
RELAXING = {
    "finite_only": True,
    "unsafe_math": True,
    "flush_denormals": True,
    "rounded_sqrt": False,
}
SAME_EVERYWHERE = ("sqrt", "exp", "exp2", "log", "log2", "sin", "cos", "tanh")
F32_CALLS = [ours(*each) for each in MEASURED if each[1] == "f32"]
RELAXED_CALLS = [ours(f, "f32") for f in FUNCTIONS.values() if f.relaxed or f.name == "sqrt"]
PLAIN_CALLS = [ours(FUNCTIONS[name], "f32") for name in (*SAME_EVERYWHERE, "rsqrt")]


def each(calls):
    return pytest.mark.parametrize("call", calls, ids=lambda call: call.symbol)


def is_denormal(x):
    return (x != 0) & (np.abs(x) < SMALLEST_NORMAL)


@pytest.mark.real_tools
@each(F32_CALLS)
def test_finite_only_keeps_the_bound(vendor_device, call):
    rows = cases(call.function, "f32", 300)
    exact = host.reference(call.function, rows)
    rows = rows[np.isfinite(rows).all(axis=1) & (np.abs(exact) <= np.finfo(np.float32).max)]
    results = Math(vendor_device, F32_CALLS, finite_only=True).results(call, rows)[0]
    assert_within_bound(call.function, "f32", rows, results)


@pytest.mark.real_tools
@each(F32_CALLS)
def test_flushing_changes_only_denormals(vendor_device, call):
    """Within 2^24 of the denormals, the low part of a pair is one, which may cost another ulp."""
    function, rows = call.function, cases(call.function, "f32", 300)
    results = Math(vendor_device, F32_CALLS, flush_denormals=True).results(call, rows)[0]
    right = np.zeros(len(rows), bool)
    for seen in (rows, np.where(is_denormal(rows), np.copysign(0, rows), rows)):
        exact = host.reference(function, seen)
        is_tiny = (np.abs(exact) < 2.0**-100) | (np.abs(rows[:, 0]) < 2.0**-100)
        right |= errors(function, "f32", seen, results, exact) <= function.bound("f32") + is_tiny
        right |= (results == 0) & (np.abs(exact) < SMALLEST_NORMAL * 1.000001)
    assert_none(~right, call.symbol, rows, results, exact)


@pytest.mark.parametrize(("flush", "bits"), [(False, 0x200), (True, 0)])
def test_a_denormal_result_is_kept_or_flushed(vendor_device, flush, bits):
    math = Math(vendor_device, PLAIN_CALLS, flush_denormals=flush)
    assert math.apply("exp2", [-140]).view(np.uint32) == bits


def assert_within_relaxed_bound(math, call, hardware_error, keeps=lambda x, exact: True):
    bound, rows = call.function.relaxed or "2.5 ulp", cases(call.function, "f32")
    x, exact = rows[:, 0], host.reference(call.function, rows)
    with np.errstate(all="ignore"):
        # So near to overflow, an approximation may fall on either side.
        kept = keeps(x, exact) & ~np.isclose(exact, 2.0**128, rtol=1e-4)
        kept &= (np.abs(x) <= np.pi) | ("up to pi" not in bound)
        # Past a power of two the simulator's steps double, and so exceed the bounds' premise.
        kept &= ~(np.abs(np.frexp(exact)[0]) > 1 - 2.0**-22) | (hardware_error <= 0)
        results = math.results(call, rows, hardware_error)[0]
        right = np.abs(results - exact) <= tolerance(bound, x, exact)
        right |= (results == exact.astype(np.float32)) | np.isnan(results) & np.isnan(exact)
    assert_none(kept & ~right, f"{call.symbol} over {bound}", rows, results, exact)


@pytest.mark.real_tools
@each(RELAXED_CALLS)
@pytest.mark.parametrize("hardware_error", [-2, 2])
def test_the_relaxed_bound_with_the_worst_hardware(vendor_device, call, hardware_error):
    if is_native(call.function):
        math = Math(vendor_device, OUR_CALLS)
    else:
        math = Math(vendor_device, RELAXED_CALLS, unsafe_math=True, rounded_sqrt=False)
    assert_within_relaxed_bound(math, call, hardware_error)


@pytest.mark.real_tools
@each(RELAXED_CALLS)
def test_the_relaxed_bound_with_every_option_at_once(vendor_device, call):
    def is_ordinary(x, exact):
        return np.isfinite(x) & ~is_denormal(x) & (np.abs(np.log2(np.abs(exact))) < 125)

    assert_within_relaxed_bound(
        Math(vendor_device, RELAXED_CALLS, **RELAXING), call, 0, is_ordinary
    )


@pytest.mark.parametrize("option", RELAXING)
def test_each_option_shortens_the_code(simulated, option):
    def length(**options):
        assembly = Math(simulated("sm_80", 32), PLAIN_CALLS, **options).code("asm")
        return len(re.findall(rb"^\t[a-z]", assembly, re.M)) + 10 * assembly.count(b"sqrt.rn")

    assert length(**{option: RELAXING[option]}) < length()


@pytest.mark.real_tools
@pytest.mark.parametrize("hardware_error", [-2, 2])
def test_newtons_step_mends_the_worst_hardware_rsqrt(vendor_device, hardware_error):
    call = ours(FUNCTIONS["rsqrt"], "f32")
    rows = cases(call.function, "f32")
    results = Math(vendor_device, PLAIN_CALLS).results(call, rows, hardware_error)[0]
    assert_within_bound(call.function, "f32", rows, results)


def test_every_target_gives_the_same_bits(device, simulated, random):
    here, there = (Math(each, PLAIN_CALLS) for each in (device, simulated("gfx942", 64)))
    for name in SAME_EVERYWHERE:
        x = arguments.sample(random, FUNCTIONS[name], "f32", 1000)[:, 0]
        np.testing.assert_array_equal(here.apply(name, x, 2), there.apply(name, x), name)
