"""The C, ocml and libdevice names, held against the real headers and the vendors' own bitcode."""

import re
from pathlib import Path

import numpy as np
import pytest
from bench.math_error.device import Call, ours
from scripts.mathlib.functions import serving
from scripts.mathlib.sources import c_name, nv_name, other_names

from devlibs import Multilib
from support import TRITON, ir_of, run

from .math_devices import OUR_CALLS, Math, cases
from .nvidia_tools import libdevice

# What needs AMD's runtime, and the directed-rounding forms.
LEFT_OUT = (
    r"__ockl_(dm_|printf|image_|grid_|multi_grid_|gws_|hostcall)|__ocml_(cvtrt|\w+_rt[enpz]_)"
)
SYMBOLS = {
    "c": lambda name, type_: c_name(name, "f" * (type_ == "f32")),
    "ocml": lambda name, type_: f"__ocml_{name}_{type_}",
    "nv": nv_name,
}


def exports(dist, cpu, *libraries):
    contents = Multilib(dist).select(cpu).manifest.contents()
    return {name for library in libraries for name in contents[library].exports}


def signatures(bitcode):
    def types(text):
        return re.findall(
            r"<\d+ x \w+>|\bptr\b(?: addrspace\(\d\))?|\b(?:i\d+|half|float|double|void)\b",
            re.sub(r"range\(.*?\)", "", text),
        )

    found = re.findall(r"^define (?!internal)(.*?)@(\w+)\((.*)\)", ir_of(bitcode), re.M)
    return {name: types(f"{result} {parameters}") for result, name, parameters in found}


@pytest.mark.real_tools
@pytest.mark.parametrize(
    ("cpu", "library"), [("gfx1100", "ocml"), ("gfx1100", "ockl"), ("sm_80", "nvmath")]
)
def test_every_name_is_the_vendors_with_the_same_types(bundled_dist, rocm_bitcode, cpu, library):
    theirs = signatures(libdevice() if library == "nvmath" else rocm_bitcode / f"{library}.bc")
    mine = signatures(Multilib(bundled_dist).select(cpu).directory / f"{library}.bc")
    assert len(mine) > 100
    assert {name: types for name, types in mine.items() if theirs.get(name) != types} == {}


@pytest.mark.real_tools
def test_all_that_clang_hip_and_triton_name_is_there_or_left_out_on_purpose(bundled_dist):
    clang = Path(run("clang-22", "-print-resource-dir").strip(), "include")
    files = [*clang.glob("__clang_hip_*.h"), *(TRITON / "backends/amd/include/hip").rglob("*.h")]
    files.append(TRITON / "language/extra/hip/libdevice.py")
    text = "".join(path.read_text(errors="replace") for path in files)
    named = set(re.findall(r'\b(__oc[mk]l_\w+)["(]', text))
    missing = named - exports(bundled_dist, "gfx1100", "ocml", "ockl")
    assert len(named) > 400 and {name for name in missing if not re.match(LEFT_OUT, name)} == set()


@pytest.mark.real_tools
def test_every_function_of_the_c_standards_math_h_is_there(bundled_dist):
    header = run("clang-22", "-std=c17", "-xc", "-E", "-P", "-", input="#include <math.h>")
    declared = set(re.findall(r"extern [\w ]+? ([a-z]\w*) \(", header))
    assert len(declared) == 171 and declared <= exports(bundled_dist, "sm_80", "cmath")


def named_calls(library):
    types = ("f16", "f32", "f64") if library == "ocml" else ("f32", "f64")
    return [
        Call(f, type_, SYMBOLS[library](name, type_))
        for f, type_, name in other_names(library)
        if type_ in types
    ]


@pytest.mark.parametrize(
    ("cpu", "wave", "library"), [("gfx942", 64, "c"), ("gfx942", 64, "ocml"), ("sm_80", 32, "nv")]
)
def test_each_name_gives_the_values_of_its_row(simulated, cpu, wave, library):
    device, calls = simulated(cpu, wave), named_calls(library)
    for call in calls:
        rows = cases(call.function, call.type, 100)[-100:]
        function = call.function if call.type == "f16" else serving(call.function, call.type)
        wanted = Math(device, OUR_CALLS).results(ours(function, call.type), rows)
        for mine, theirs in zip(Math(device, calls).results(call, rows), wanted, strict=True):
            np.testing.assert_array_equal(mine, theirs, call.symbol)


@pytest.mark.real_tools
def test_rocms_ocml_means_the_same_by_each_name(simulated, rocm_dist, random):
    """Loosely, as this is about which function has which name and what its arguments are."""
    device, calls = (
        simulated("gfx942", 64),
        [call for call in named_calls("ocml") if call.type == "f32"],
    )
    rocm = type(device)(rocm_dist, device.target)
    rows = random.uniform(0.1, 3, (64, 5)).astype(np.float32).astype(np.float64)
    rows[:, 1] = np.ceil(rows[:, 1])
    for call in calls:
        for mine, theirs in zip(
            *(Math(each, calls).results(call, rows) for each in (device, rocm)), strict=True
        ):
            np.testing.assert_allclose(mine, theirs, rtol=1e-5, atol=1e-6, err_msg=call.symbol)
