"""Every row of the math library's table, in the built variants, against its stated bound."""

import mpmath
import numpy as np
import pytest
from bench.math_error import arguments, host, search
from bench.math_error.device import kernel, ours
from bench.math_error.errors import by_mpmath, errors
from scripts.mathlib import worst_cases
from scripts.mathlib.functions import FUNCTIONS, MEASURED, is_native, is_special

from devlibs import simulate

from .math_devices import OUR_CALLS, Math, assert_within_bound, cases, linked

BOUNDED = [call for call in OUR_CALLS if call.function.exact and not is_native(call.function)]
WORST = worst_cases.read()
each_measured = pytest.mark.parametrize(
    "call", [ours(*each) for each in MEASURED], ids=lambda call: call.symbol
)


@pytest.fixture
def math(math_device):
    return Math(math_device, OUR_CALLS)


def worst_row(call):
    columns = [[value] for value in WORST[call.function.name, call.type].arguments]
    return arguments.as_rows(call.function, call.type, columns)


@pytest.mark.real_tools
@pytest.mark.parametrize("call", BOUNDED, ids=lambda call: call.symbol)
def test_a_sample_and_the_edges_are_within_the_bound(math, call):
    rows = cases(call.function, call.type)
    assert_within_bound(call.function, call.type, rows, math.results(call, rows)[0])


@each_measured
def test_the_worst_case_is_within_the_bound_by_mpmath(math, call):
    function, type_, _ = call
    rows = worst_row(call)
    found = errors(
        function, type_, rows, math.results(call, rows)[0], by_mpmath(function, type_, rows)
    )
    assert found[0] <= function.bound(type_)


@pytest.mark.real_tools
@each_measured
def test_the_recorded_error_is_that_of_todays_source(call):
    function, type_, _ = call
    case, rows = WORST[function.name, type_], worst_row(call)
    result = host.apply(function, type_, host.Model(case.vendor, case.direction), rows)
    found = errors(function, type_, rows, result, by_mpmath(function, type_, rows))
    assert found[0] == pytest.approx(case.error, abs=1e-4)
    assert case.error <= function.bound(type_) <= (4 if is_special(function) else 2)


@pytest.mark.real_tools
@each_measured
def test_the_quick_reference_agrees_with_mpmath(call):
    function, type_, _ = call
    rows = arguments.sample(np.random.default_rng(2), function, type_, 12)
    quick = host.reference(function, rows)
    ordinary = np.isfinite(rows).all(axis=1) & np.isfinite(quick) & (quick != 0) & (rows[:, 0] != 0)
    exact = by_mpmath(function, type_, rows[ordinary])
    assert errors(function, "f64", rows[ordinary], quick[ordinary], exact).max() < 0.05


@pytest.mark.real_tools
@pytest.mark.parametrize("name", ["exp", "sin", "lgamma", "j1"])
def test_a_coarse_sweep_stays_within_the_bound(name):
    assert 0.5 < search.sweep(FUNCTIONS[name], 4099).error <= FUNCTIONS[name].bound("f32")


@pytest.mark.parametrize(
    "call", [call for call in OUR_CALLS if call.function.measured_as], ids=lambda call: call.symbol
)
def test_a_combined_function_gives_the_values_of_the_separate_ones(math, call):
    rows = cases(call.function, call.type, 200)
    for name, result in zip(call.function.measured_as, math.results(call, rows), strict=False):
        separate = math.results(ours(FUNCTIONS[name], call.type), rows)[0]
        assert list(map(str, result)) == list(map(str, separate))


@pytest.mark.parametrize("type_", ["f16", "f32", "f64"])
def test_lgamma_r_gives_the_sign_of_gamma(math, type_):
    call = ours(FUNCTIONS["lgamma_r"], type_)
    x = [*np.arange(-8.25, 3, 0.5), -1000.5, -1001.5]
    signs = math.results(call, arguments.as_rows(call.function, type_, [[*x, 0.0, -0.0]]))[1]
    assert list(signs) == [*(mpmath.sign(mpmath.gamma(each)) for each in x), 1, -1]


@pytest.mark.parametrize("type_", ["f32", "f64"])
@pytest.mark.parametrize(
    ("name", "columns", "expected"),
    [
        ("pow", [[10] * 11, range(11)], [10**n for n in range(11)]),
        ("pown", [[-3] * 15, range(15)], [(-3) ** n for n in range(15)]),
        ("cbrt", [np.arange(-200, 200) ** 3], range(-200, 200)),
        ("tgamma", [range(1, 12)], [1, 1, 2, 6, 24, 120, 720, 5040, 40320, 362880, 3628800]),
        ("hypot", [[3, 5, 8, 20], [4, 12, 15, 21]], [5, 13, 17, 29]),
        ("exp2", [range(-149, 128)], 2.0 ** np.arange(-149, 128)),
        ("log2", [2.0 ** np.arange(-149, 128)], range(-149, 128)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_results_that_people_expect_to_be_exact(math, type_, name, columns, expected):
    call = ours(FUNCTIONS[name], type_)
    results = math.results(call, arguments.as_rows(call.function, type_, columns))[0]
    np.testing.assert_array_equal(results, expected)


@pytest.mark.parametrize("count", [0, 1, 200])
def test_the_norm_of_a_vector_whose_size_is_not_known(bundled_dist, random, count):
    body = "double *x = (double *)slots; *x = dl_norm_f64(*slots, x + 1);"
    source = "#include <devlibs/math.h>\n" + kernel("k", body)
    slots = np.r_[0, random.normal(size=count) * 1e300]
    slots.view(np.int64)[0] = count
    simulate.run(linked(bundled_dist, source, ("gfx1100", 32, 2), "bitcode"), slots, group_size=1)
    with mpmath.workprec(200):
        assert slots[0] == float(mpmath.norm([*map(mpmath.mpf, slots[1:])] or [0]))
