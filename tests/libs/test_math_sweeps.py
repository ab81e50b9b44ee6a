"""Every float, on an NVIDIA GPU. The simulator runs the same kernels on a few of them.

A sweep picks the worst argument of each run of floats by the library's own f64 function. The C
library then judges those arguments.
"""

import numpy as np
import pytest
from bench.math_error import arguments, host, search
from bench.math_error.device import GROUP_SIZE, kernel
from bench.math_error.errors import errors, ulp
from scripts.mathlib.functions import MEASURED

from .devices import KERNELS
from .math_devices import assert_within_bound, linked

pytestmark = pytest.mark.real_tools

SMALLEST_NORMAL = 2.0**-126
SWEPT = [function for function, type_ in MEASURED if search.is_swept(function, type_)]
# Each instruction, its exact function, and the error in ulps that the library's bounds rest on.
INSTRUCTIONS = {
    "rcp": ("reciprocal", np.reciprocal, 1),
    "rsqrt": ("dl_rsqrt_f64", lambda x: 1 / np.sqrt(x), 2),
    "ex2": ("dl_exp2_f64", np.exp2, 2),
    "lg2": ("dl_log2_f64", np.log2, 2),
}
ESTIMATES = {"rcp": np.reciprocal, "rsqrt": lambda x: 1 / np.sqrt(x)}
SOURCE = "\n".join(
    [
        (KERNELS / "sweep.h").read_text(),
        "static double reciprocal(double x) { return 1 / x; }",
        *(f"SWEEP({f.name}, dl_{f.name}_f32, dl_{f.mathematics}_f64)" for f in SWEPT),
        *(f"SWEEP(bare_{name}, __nvvm_{name}_approx_ftz_f, {row[0]})" for name, row in INSTRUCTIONS.items()),
        *(f'double {name}(double) __asm("llvm.nvvm.{name}.approx.ftz.d");' for name in ESTIMATES),
        *(kernel(f"estimate_{name}", f"((GLOBAL double *)slots)[ITEM] = {name}(((GLOBAL double *)slots)[ITEM]);") for name in ESTIMATES),
    ]
)  # fmt: skip


def launch(device, name, *arrays):
    code = linked(device.dist, SOURCE, device.target, device.emit)
    device.launch(code, name, *arrays, size=GROUP_SIZE, groups=len(arrays[0]) // GROUP_SIZE)


def worst_of_each_run(device, name, floor=lambda x: 0 * x):
    """The arguments, and the results there."""
    runs, length = (2**18, 2**14) if device.gpu else (512, 2)
    bits = np.arange(runs, dtype=np.uint32) * np.uint32(2**32 // runs)
    x, results = bits.view(np.float32), np.zeros(runs, np.float32)
    with np.errstate(all="ignore"):
        floors = np.fmax(floor(x.astype(np.float64)), SMALLEST_NORMAL)
        launch(device, f"sweep_{name}", bits, results, floors, length)
        return x.astype(np.float64), results


@pytest.mark.parametrize("function", SWEPT, ids=lambda function: function.name)
def test_every_float_is_within_the_bound(nvidia_device, function, record_property):
    floor = [function.floor.value] if function.floor else []
    x, results = worst_of_each_run(nvidia_device, function.name, *floor)
    rows = arguments.as_rows(function, "f32", [x])
    found = errors(function, "f32", rows, results, host.reference(function, rows))
    record_property("ulps", float(found.max()))
    assert_within_bound(function, "f32", rows, results)


@pytest.mark.parametrize("name", INSTRUCTIONS)
def test_an_f32_instruction_errs_no_more_than_the_library_assumes(
    nvidia_device, name, record_property
):
    _, reference, bound = INSTRUCTIONS[name]
    x, results = worst_of_each_run(nvidia_device, f"bare_{name}")
    with np.errstate(all="ignore"):
        exact = reference(x)
        error = np.abs(results - exact)
    is_normal = [(abs(each) >= SMALLEST_NORMAL) & (abs(each) < 2.0**128) for each in (x, exact)]
    is_absolute = (name == "lg2") & (x > 0.5) & (x < 2)
    ulps = (error / ulp("f32", exact))[np.all(is_normal, axis=0) & ~is_absolute].max()
    record_property("ulps", float(ulps))
    record_property("absolute", float(error[is_absolute].max(initial=0)))
    assert ulps <= bound
    assert (error[is_absolute] <= 2.0**-22).all()


@pytest.mark.parametrize("name", ESTIMATES)
def test_an_f64_estimate_errs_no_more_than_the_library_assumes(
    nvidia_device, name, record_property
):
    """They read only the high word, so this takes both ends of each one from 1 to 4."""
    step = 1 if nvidia_device.gpu else 2**12
    high = np.arange(0x3FF00000, 0x40100000, step, dtype=np.uint64) << np.uint64(32)
    x = np.r_[high, high | np.uint64(0xFFFFFFFF)].view(np.float64)
    results = x.copy()
    launch(nvidia_device, f"estimate_{name}", results)
    error = np.abs(results / ESTIMATES[name](x) - 1).max()
    record_property("bits", float(-np.log2(error)))
    assert error <= 2.0**-19
