"""The simulator must give right answers for code that was written for real hardware: ROCm's."""

import math
from pathlib import Path

import numpy as np
import pytest

from devlibs import Multilib, simulate
from devlibs.targets import PROCESSORS
from devlibs.targets.processors import known_to

from .gpus import C_TYPES, Gpu

pytestmark = pytest.mark.real_tools
FAMILIES = [name for name in sorted(known_to(22)) if PROCESSORS[name].is_family]
WITHOUT_A_FAMILY = ["gfx908", "gfx90a", "gfx1250"]
every_family = pytest.mark.parametrize(
    "gpu",
    # Linking without optimising leaves the shipped functions as they are.
    [Gpu(cpu, wave, 0) for cpu in FAMILIES + WITHOUT_A_FAMILY for wave in PROCESSORS[cpu].waves],
    ids=str,
)
OCKL = Path(__file__).with_name("kernels") / "ockl.c"


def link(dist, source, gpu):
    return Multilib(dist).link(source, mcpu=gpu.cpu, wave=gpu.wave, opt=gpu.opt, emit="bitcode")


def suffix(dtype):
    return f"{dtype.kind}{dtype.itemsize * 8}"


def operations(dtype):
    """Each with its identity, in the order of the kernel's rows."""
    if dtype.kind == "f":
        return {np.add: 0, np.minimum: np.inf, np.maximum: -np.inf}
    limits = np.iinfo(dtype)
    arithmetic = {np.add: 0, np.minimum: limits.max, np.maximum: limits.min}
    return arithmetic | {np.bitwise_and: ~dtype.type(0), np.bitwise_or: 0, np.bitwise_xor: 0}


def waves_of(dtype, wave):
    random = np.random.default_rng(0)
    if dtype.kind == "f":  # Small whole numbers add exactly in any order.
        return random.integers(-30, 31, (8, wave)).astype(dtype)
    dense = np.frombuffer(random.bytes(4 * wave * dtype.itemsize), dtype).reshape(4, wave)
    # Random words would saturate `and` and `or` within a few lanes.
    one_bit = dtype.type(1) << random.integers(0, dtype.itemsize * 8, (2, wave)).astype(dtype)
    return np.concatenate([dense, one_bit, ~one_bit])


@every_family
def test_every_reduction_and_scan_of_ockl(rocm_dist, gpu):
    linked = link(rocm_dist, OCKL, gpu)
    for dtype in map(np.dtype, ["i4", "u4", "i8", "u8", "f2", "f4", "f8"]):
        x = waves_of(dtype, gpu.wave)
        out = np.zeros((len(operations(dtype)), 3, *x.shape), dtype)
        simulate.run(
            linked, out, x, kernel=f"folds_{suffix(dtype)}", global_size=x.size, group_size=128
        )
        for found, (operation, identity) in zip(out, operations(dtype).items(), strict=True):
            inclusive = operation.accumulate(x, axis=1, dtype=dtype)
            total = inclusive[:, -1:].repeat(gpu.wave, axis=1)
            exclusive = np.insert(inclusive[:, :-1], 0, identity, axis=1)
            message = f"{operation.__name__} of {dtype}"
            np.testing.assert_array_equal(found, [total, inclusive, exclusive], message)


# A reference in higher precision, and OpenCL's limit for the function in ulps.
OCML = {
    "sqrt": (np.sqrt, 3),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 2),
    "cbrt": (np.cbrt, 2),
    "exp": (np.exp, 3),
    "exp2": (np.exp2, 3),
    "expm1": (np.expm1, 3),
    "log": (np.log, 3),
    "log2": (np.log2, 3),
    "sin": (np.sin, 4),
    "cos": (np.cos, 4),
    "tan": (np.tan, 5),
    "asin": (np.arcsin, 4),
    "tanh": (np.tanh, 5),
    "erf": (np.vectorize(math.erf), 16),
    "pow": (np.power, 16),
    "atan2": (np.arctan2, 6),
    "hypot": (np.hypot, 4),
    "fmod": (np.fmod, 0),
}
FLOATS = [np.dtype(code) for code in ("f2", "f4", "f8")]


def arity(reference):
    return getattr(reference, "nin", 1)


@pytest.fixture(scope="module")
def ocml_kernels(tmp_path_factory):
    source = f'#include "{Path(__file__).with_name("prelude.h")}"\n'
    for dtype in FLOATS:
        kind, calls = C_TYPES[dtype.name], ""
        for row, (name, (reference, _)) in enumerate(OCML.items()):
            function, count = f"__ocml_{name}_{suffix(dtype)}", arity(reference)
            source += f"{kind} {function}({', '.join([kind] * count)});\n"
            arguments = ", ".join(["x[ITEM]", "y[ITEM]"][:count])
            calls += f"out[{row} * GROUP_SIZE + ITEM] = {function}({arguments});\n"
        source += f"KERNEL math_{suffix(dtype)}({kind} *out, {kind} *x, {kind} *y) {{ {calls} }}\n"
    path = tmp_path_factory.mktemp("ocml") / "ocml.c"
    path.write_text(source)
    return path


def operands(dtype):
    """Every pair of edge cases, then ordinary numbers, then numbers of every magnitude."""
    random, limits = np.random.default_rng(0), np.finfo(dtype)
    edges = np.array([0, -0.0, 1, -1, np.inf, -np.inf, np.nan, limits.max, limits.tiny / 8], dtype)
    ordinary = random.normal(scale=[[0.5], [8]], size=(2, 2, 100)).reshape(2, -1).astype(dtype)
    anything = np.frombuffer(random.bytes(400 * dtype.itemsize), dtype).reshape(2, -1)
    pairs = np.reshape(np.meshgrid(edges, edges), (2, -1))
    return np.concatenate([pairs, ordinary, np.where(np.isnan(anything), 2, anything)], axis=1)


@every_family
@np.errstate(all="ignore")
def test_a_range_of_ocml(rocm_dist, ocml_kernels, gpu):
    linked = link(rocm_dist, ocml_kernels, gpu)
    for dtype in FLOATS:
        x, y = inputs = operands(dtype)
        out = np.zeros((len(OCML), len(x)), dtype)
        simulate.run(linked, out, x, y, kernel=f"math_{suffix(dtype)}", group_size=len(x))
        for found, (name, (reference, limit)) in zip(out, OCML.items(), strict=True):
            exact = reference(*inputs[: arity(reference)].astype(np.longdouble))
            rounded = exact.astype(dtype)
            ulp = np.abs(rounded - np.nextafter(rounded, dtype.type(0)))
            ulp = np.maximum(ulp, np.finfo(dtype).smallest_subnormal)
            close = np.isfinite(rounded) & (np.abs(found - exact) <= limit * ulp.astype(float))
            right = close | (found == rounded) | (np.isnan(found) & np.isnan(rounded))
            assert right.all(), (name, dtype, inputs[:, ~right], found[~right], rounded[~right])
