"""NVIDIA's libdevice as a library input, and the answers that __nvvm_reflect gives."""

import re

import numpy as np
import pytest
from bench.math_error.errors import ulp

from support import devlibs, ir_of, variant_folder

from .devices import Target, linked
from .nvidia_tools import assembled, libdevice

pytestmark = pytest.mark.real_tools


def apply(device, name, x, **options):
    padded = np.resize(x, -(-len(x) // 256) * 256)
    device.run("libdevice", f"apply_{name}", padded, groups=len(padded) // 256, size=256, **options)
    return padded[: len(x)]


def definitions(ir):
    found = re.finditer(r"^define [^@]*@(__nv_\w+)[^\n]*\n(.*?)^}", ir, re.M | re.S)
    return {function[1]: function[2] for function in found}


def shipped(dist, cpu):
    return ir_of(variant_folder(dist, cpu, 32) / "device.bc")


def test_a_variant_has_every_function_and_no_question_left(libdevice_dist):
    original, built = ir_of(libdevice()), shipped(libdevice_dist, "sm_90")
    assert "@__nvvm_reflect(" in original and not re.search(r"@[\w.]*nvvm.reflect", built)
    assert definitions(built).keys() == definitions(original).keys()
    assert "compiled" in devlibs("verify", "--dist", libdevice_dist, "--target", "sm_90")


def test_code_for_other_processors_is_gone(libdevice_dist):
    """libdevice has an instruction for this from sm_73 on, and a formula before."""
    assert "ex2" in definitions(ir_of(libdevice()))["__nv_fast_tanhf"]
    body = definitions(shipped(libdevice_dist, "sm_75"))["__nv_fast_tanhf"]
    assert "tanh" in body and "ex2" not in body


@pytest.mark.parametrize(
    ("options", "flush", "precise_sqrt", "precise_division"),
    [
        ({}, 0, 1, 1),
        ({"flush_denormals": True}, 1, 1, 1),
        ({"rounded_sqrt": False}, 0, 0, 1),
        ({"unsafe_math": True}, 0, 1, 0),
    ],
    ids=str,
)
def test_library_and_kernel_get_the_answers_of_target_and_options(
    libdevice_device, options, flush, precise_sqrt, precise_division
):
    out = np.full((2, 5), -1, np.int32)
    libdevice_device.run("libdevice", "answers", out, groups=1, size=1, **options)
    architecture = 10 * int(libdevice_device.target.cpu.removeprefix("sm_"))
    assert out.tolist() == [[architecture, flush, precise_sqrt, precise_division, 0]] * 2


@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize(
    ("options", "instruction"),
    [
        ({}, "sqrt.rn.f32"),
        ({"flush_denormals": True}, "sqrt.rn.ftz.f32"),
        ({"rounded_sqrt": False}, "sqrt.approx.f32"),
        ({"rounded_sqrt": False, "flush_denormals": True}, "sqrt.approx.ftz.f32"),
    ],
    ids=str,
)
def test_options_leave_one_square_root_in_ptx_that_assembles(
    libdevice_dist, tmp_path, opt, options, instruction
):
    ptx = linked(libdevice_dist, "libdevice", Target("sm_90", 32, opt), "asm", **options)
    assert set(re.findall(r"\bsqrt\.\S+\.f32", ptx.decode())) == {instruction}
    assert b"apply_sqrtf" in assembled(ptx, "sm_90", tmp_path)


@pytest.mark.parametrize(
    ("name", "reference", "interval"),
    [
        ("sqrtf", np.sqrt, (0, 1e6)),
        ("expf", np.exp, (-100, 88)),
        ("exp2f", np.exp2, (-149, 127)),
        ("logf", np.log, (0, 10)),
        ("sinf", np.sin, (-100, 100)),
        ("sinpif", lambda x: np.sin(np.pi * x), (-4, 4)),
        ("cbrtf", np.cbrt, (-1e6, 1e6)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_functions_are_within_three_ulp(libdevice_device, random, name, reference, interval):
    x = random.uniform(*interval, 512).astype(np.float32)
    wanted = reference(x.astype(np.float64))
    assert (np.abs(apply(libdevice_device, name, x) - wanted) / ulp("f32", wanted)).max() <= 3


def test_a_double_square_root_is_correctly_rounded(libdevice_device, random):
    x = random.uniform(0, 1e300, 256)
    np.testing.assert_array_equal(apply(libdevice_device, "sqrt", x), np.sqrt(x))


@pytest.mark.parametrize(("flush", "bits"), [(False, 0x200), (True, 0)])
def test_a_denormal_result_is_kept_or_flushed(libdevice_device, flush, bits):
    result = apply(libdevice_device, "exp2f", np.float32([-140]), flush_denormals=flush)
    assert result.view(np.uint32) == bits


def test_an_override_folder_keeps_it_from_amd_variants(project):
    project.matrix("gfx1100: [32], sm_80: [32]")
    settings = f"sources: []\noverrides: {{nvptx64: '{libdevice().parent}'}}"
    project.write("libs/device/library.yaml", settings)
    project.build()
    assert "__nv_sinf" in project.contents("sm_80", 32, "device")["exports"]
    assert not project.contents("gfx1100", 32, "device")["exports"]
