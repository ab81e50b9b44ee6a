"""The math library against NumPy's double precision, with the bounds that its header states."""

import re

import mpmath
import numpy as np
import pytest

from support import CHECKOUT, run

from .devices import Target, linked
from .math_reference import (
    FUNCTIONS,
    MATH,
    SMALLEST_NORMAL,
    arguments,
    assert_within,
    exact,
    stated_bounds,
    ulp,
)

RELAXING = {
    "finite_only": True,
    "unsafe_math": True,
    "flush_denormals": True,
    "rounded_sqrt": False,
}
each_function = pytest.mark.parametrize("name", FUNCTIONS)


def apply(device, name, x, **options):
    padded = np.resize(np.asarray(x, np.float32), -(-len(x) // 256) * 256)
    device.run("math", f"apply_{name}", padded, groups=len(padded) // 256, size=256, **options)
    return padded[: len(x)]


def is_denormal(x):
    return (x != 0) & (np.abs(x) < SMALLEST_NORMAL)


@each_function
def test_default_bound_over_the_whole_range(vendor_device, random, name):
    x = arguments(random, name)
    assert_within(stated_bounds(name)[0], name, x, apply(vendor_device, name, x))


@each_function
def test_default_bound_is_within_opencl_limit(name):
    assert float(stated_bounds(name)[0].removesuffix(" ulp")) <= FUNCTIONS[name][2]


@each_function
@pytest.mark.parametrize("options", [{}, {"flush_denormals": True}], ids=["keep", "flush"])
def test_special_values_are_exact_with_their_signs(vendor_device, name, options):
    x = np.array([0.0, -0.0, np.inf, -np.inf, np.nan], np.float32)
    result = apply(vendor_device, name, x, **options)
    assert list(map(str, result)) == list(map(str, exact(name, x).astype(np.float32)))


def test_powers_of_two_are_exact_down_to_the_last_denormal(vendor_device):
    exponents = np.arange(-149, 128)
    np.testing.assert_array_equal(apply(vendor_device, "exp2", exponents), 2.0**exponents)
    np.testing.assert_array_equal(apply(vendor_device, "log2", 2.0**exponents), exponents)


@pytest.mark.parametrize(("flush", "bits"), [(False, 0x200), (True, 0)])
def test_a_denormal_result_is_kept_or_flushed(vendor_device, flush, bits):
    assert apply(vendor_device, "exp2", [-140], flush_denormals=flush).view(np.uint32) == bits


@each_function
def test_flushing_changes_only_denormals(vendor_device, random, name):
    x = arguments(random, name)
    result = apply(vendor_device, name, x, flush_denormals=True)
    kept = apply(vendor_device, name, x)
    as_zero = apply(vendor_device, name, np.where(is_denormal(x), np.copysign(0, x), x))
    flushed = np.where(is_denormal(as_zero), 0, as_zero)
    both_nan = np.isnan(result) & np.isnan(kept)
    assert not x[(result != kept) & (result != flushed) & ~both_nan].size


@each_function
def test_finite_only_keeps_the_bound(vendor_device, random, name):
    x = arguments(random, name)
    x = x[np.isfinite(x) & (np.abs(exact(name, x)) <= np.finfo(np.float32).max)]
    assert_within(stated_bounds(name)[0], name, x, apply(vendor_device, name, x, finite_only=True))


@each_function
@pytest.mark.parametrize("hardware_error", [-2, 2])
def test_relaxed_bound_with_the_worst_hardware(vendor_device, random, name, hardware_error):
    bound, x = stated_bounds(name)[1], arguments(random, name)
    if "up to pi" in bound:
        x = x[np.abs(x) <= np.pi]
    # So near to overflow, an approximation may fall on either side.
    x = x[~np.isclose(exact(name, x), 2.0**128, rtol=1e-4)]
    if hardware_error > 0:
        # Past a power of two the simulator's steps double, and so exceed the header's premise.
        x = x[~(np.abs(np.frexp(exact(name, x))[0]) > 1 - 2.0**-22)]
    options = {"unsafe_math": True, "rounded_sqrt": False, "approximation": hardware_error}
    assert_within(bound, name, x, apply(vendor_device, name, x, **options))


@each_function
def test_relaxed_bound_with_every_option_at_once(device, random, name):
    bound, x = stated_bounds(name)[1], arguments(random, name)[::8]
    size = np.abs(exact(name, x))
    x = x[np.isfinite(x) & ~is_denormal(x) & (size > 2 * SMALLEST_NORMAL) & (size < 2.0**127)]
    if "up to pi" in bound:
        x = x[np.abs(x) <= np.pi]
    assert_within(bound, name, x, apply(device, name, x, **RELAXING))


@pytest.mark.parametrize("option", RELAXING)
def test_each_option_shortens_the_code(bundled_dist, option):
    def length(**options):
        assembly = linked(bundled_dist, "math", Target("gfx942", 64), "asm", **options)
        return len(re.findall(rb"^\t[sv]_", assembly, re.M))

    assert length(**{option: RELAXING[option]}) < length()


@pytest.mark.parametrize("hardware_error", [-2, 2])
def test_newton_step_mends_the_worst_hardware_rsqrt(vendor_device, random, hardware_error):
    x = arguments(random, "rsqrt")
    result = apply(vendor_device, "rsqrt", x, approximation=hardware_error)
    assert_within(stated_bounds("rsqrt")[0], "rsqrt", x, result)


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "rsqrt"])
def test_every_target_gives_the_same_bits(device, simulated, random, name):
    x = arguments(random, name)[::8]
    np.testing.assert_array_equal(apply(device, name, x), apply(simulated("gfx942", 64), name, x))


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if "sqrt" not in name])
def test_recorded_worst_case_is_true_and_within_the_bound(vendor_device, name):
    sources = "".join(path.read_text() for path in (MATH / "src").glob("*.c"))
    recorded, where = re.search(rf"([\d.]+) ulp, at (\S+)\.\nfloat dl_{name}_f32", sources).groups()
    x = float.fromhex(where)
    with mpmath.workprec(200):
        function = {"exp2": lambda v: 2**v, "log2": lambda v: mpmath.log(v, 2)}.get(name)
        wanted = (function or getattr(mpmath, name))(mpmath.mpf(x))
        error = float(abs(float(apply(vendor_device, name, [x])[0]) - wanted)) / ulp(float(wanted))
    assert error == pytest.approx(float(recorded), abs=1e-4)
    assert error <= float(stated_bounds(name)[0].removesuffix(" ulp"))


@pytest.mark.real_tools
def test_a_coarse_sweep_on_the_cpu_finds_no_error_over_the_bounds(tmp_path):
    bench, sweep = CHECKOUT / "bench/math_error", tmp_path / "sweep"
    flags = ["-O2", "-ffp-contract=off", f"-I{bench}", f"-I{MATH}/src", f"-I{MATH}/include"]
    run("clang-22", *flags, bench / "sweep.c", "-lm", "-o", sweep)
    errors = dict(re.findall(r"^(\w+) +(\S+) ulp", run(sweep, 10007), re.M))
    assert errors.keys() == FUNCTIONS.keys() - {"sqrt"}
    for name, error in errors.items():
        assert 0.5 < float(error) <= float(stated_bounds(name)[0].removesuffix(" ulp")), name
