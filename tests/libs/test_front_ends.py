"""HIP, CUDA, OpenMP and Triton kernels with the real headers, and no vendor's bitcode."""

import math
import os
import sys

import mpmath
import numpy as np
import pytest

from consumers.stock import clang, embedded, flags, select, target_of
from devlibs import Multilib, simulate
from support import HIP_HEADERS, refusal, run

from .devices import KERNELS
from .nvidia_tools import assembled, cuda_headers

pytestmark = pytest.mark.real_tools

HIP_DEVICE = (*HIP_HEADERS, "--offload-device-only", "--no-gpu-bundle-output")
erf, erfc, gamma, lgamma = map(np.vectorize, (math.erf, math.erfc, math.gamma, math.lgamma))


def assert_ordinary(linked, random):
    x = random.uniform(-3, 3, 500).astype(np.float32)
    narrow, wide = np.zeros_like(x), np.zeros(len(x))
    total, positive = np.zeros(1, np.float32), np.zeros(1, np.int32)
    simulate.run(
        linked,
        x,
        narrow,
        wide,
        total,
        positive,
        len(x),
        kernel="ordinary",
        groups=(2, 2),
        group_size=128,
    )
    x, roots = x.astype(np.float64), np.sqrt(np.maximum(np.arange(len(x)), 1))
    np.testing.assert_allclose(
        narrow, 2 * np.sin(x) + np.cos(x) * erf(x) + np.abs(x) ** 1.5 + 1 / roots, atol=2e-6
    )
    below = [float(mpmath.ncdf(each)) for each in x]
    np.testing.assert_allclose(
        wide, lgamma(x + 5) + np.exp(x) * np.arctan2(x, 2) + below, rtol=1e-14, atol=1e-14
    )
    assert total[0] == pytest.approx(x.sum(), abs=1e-3) and positive[0] == (x > 0).sum()


@pytest.mark.parametrize(
    ("cpu", "wave", "level"),
    [("gfx942", 64, "-O2"), ("gfx1100", 32, "-O0"), ("gfx1201", 64, "-O2")],
)
def test_hip_through_clang(bundled_dist, tmp_path, random, cpu, wave, level):
    command = (
        *HIP_DEVICE,
        *flags(bundled_dist, "hip", cpu, "--wave", wave),
        level,
        KERNELS / "ordinary.hip",
    )
    clang(*command, "-o", tmp_path / "k.hsaco")
    assert target_of(tmp_path / "k.hsaco") == (cpu, wave)
    clang(*command, "-c", "-emit-llvm", "-o", tmp_path / "k.bc")
    assert_ordinary(tmp_path / "k.bc", random)


def test_hip_through_devlibs_link(bundled_dist, random):
    assert_ordinary(
        Multilib(bundled_dist).link(
            KERNELS / "ordinary.hip", "gfx1100", flags=HIP_HEADERS, emit="bitcode"
        ),
        random,
    )


def test_cuda(bundled_dist, tmp_path, random):
    libs, headers = Multilib(bundled_dist), [f"--cuda-path={cuda_headers(tmp_path)}"]
    assert_ordinary(
        libs.link(KERNELS / "ordinary.cu", "sm_80", flags=headers, emit="bitcode"), random
    )
    ptx = libs.link(KERNELS / "ordinary.cu", "sm_80", flags=headers, emit="asm")
    assert b".extern" not in ptx and b"ordinary" in assembled(ptx, "sm_80", tmp_path)


def test_an_openmp_region(bundled_dist, tmp_path):
    options = (*flags(bundled_dist, "openmp", "gfx942"), "-O2")
    clang(*options, "-c", KERNELS / "region.c", "-o", "region.o", cwd=tmp_path)
    clang(
        *options, "region.o", "-lm", "--no-offloadlib", "-save-temps", "-o", "region", cwd=tmp_path
    )
    code_object = embedded(tmp_path / "region", "gfx942")
    assert target_of(code_object) == ("gfx942", 64) and " U " not in run("llvm-nm-22", code_object)
    (linked,) = tmp_path.glob("*precodegen.bc")
    before = np.array([0.5, 1.25, 3, 4.5])
    x, y = before.copy(), before.astype(np.float32)
    simulate.run(linked, None, x, y, group_size=1)
    np.testing.assert_allclose(x, np.sin(before) + gamma(before), rtol=1e-15)
    np.testing.assert_allclose(y, before**2.5 + erfc(before), rtol=3e-7)


@pytest.mark.parametrize(("arch", "wave"), [("gfx942", 64), ("gfx1100", 32), ("sm_90", 32)])
def test_triton(bundled_dist, tmp_path, random, arch, wave):
    """In a process of its own, as Triton's LLVM must not meet llvmlite's."""
    environment = os.environ | {"TRITON_CACHE_DIR": str(tmp_path / "cache")}
    libs = select(bundled_dist, "triton", arch)
    run(sys.executable, KERNELS / "triton_kernel.py", arch, libs, cwd=tmp_path, env=environment)
    ir, llvm = (tmp_path / "kernel.ll").read_text(), os.environ["DEVLIBS_TEST_LLVM23"]
    assert "two_over_pi_words" in ir, "the sine is not ours"
    if arch.startswith(
        "sm_"
    ):  # There Triton loads and stores by inline PTX, which is not modelled.
        assert ".extern .func" not in (tmp_path / "kernel.out").read_text()
        return
    assert target_of(tmp_path / "kernel.out") == (arch, wave)
    x = random.uniform(-3, 3, 512).astype(np.float32)
    out = np.zeros_like(x)
    simulate.run(
        ir,
        out,
        x,
        None,
        None,
        groups=2,
        group_size=4 * wave,
        llvm=llvm,
    )
    x = x.astype(np.float64)
    np.testing.assert_allclose(
        out, np.sin(x) + erf(x) + np.exp(x) + np.log1p(np.cosh(x)), rtol=1e-6, atol=1e-6
    )


def test_a_failed_assertion_traps(bundled_dist, tmp_path):
    source = tmp_path / "k.hip"
    source.write_text(
        "#include <hip/hip_runtime.h>\n#include <assert.h>\n__global__ void k(int n) { assert(n > 0); }"
    )
    linked = Multilib(bundled_dist).link(source, "gfx1100", flags=HIP_HEADERS, emit="bitcode")
    simulate.run(linked, 1)
    with pytest.raises(simulate.SimulationError, match="traps"):
        simulate.run(linked, 0)


@pytest.mark.parametrize(
    ("body", "symbol"),
    [
        ("*p = (float *)malloc(8);", "__ockl_dm_alloc"),
        ('printf("%f", **p);', "__ockl_printf_"),
        ("**p = __int2float_rz(**p);", "__ocml_cvtrtz_f32_s32"),
    ],
)
def test_what_is_left_out_points_to_rocms_set(bundled_dist, rocm_dist, tmp_path, body, symbol):
    source = tmp_path / "k.hip"
    source.write_text(f"#include <hip/hip_runtime.h>\n__global__ void k(float **p) {{ {body} }}")
    headers = [f"--cflag={flag}" for flag in HIP_HEADERS]
    said = refusal(
        "link",
        source,
        "--dist",
        bundled_dist,
        "--mcpu",
        "gfx1100",
        *headers,
        "-o",
        tmp_path / "k.o",
    )
    assert symbol in said and "ROCm" in said and "--from-rocm" in said
    assert Multilib([bundled_dist, rocm_dist]).link(source, "gfx1100", flags=HIP_HEADERS)
