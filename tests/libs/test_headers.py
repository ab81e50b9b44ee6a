"""The installed headers work in every language, with no other header and no warning."""

import re

import numpy as np
import pytest

from devlibs import Multilib, simulate
from devlibs.llvm.toolchain import Toolchain
from support import CHECKOUT, run

from .devices import KERNELS

STRICT = ["-Wall", "-Wextra", "-pedantic", "-Wundef", "-Werror"]
GROUP = 128


def assert_softmax(linked, wave, random):
    x = random.normal(size=(2, GROUP)).astype(np.float32)
    weights = np.exp(x.astype(np.float64))
    expected = weights / weights.sum(axis=1, keepdims=True)
    above_mean, running = np.zeros(x.shape, np.uint64), np.zeros(x.shape)
    simulate.run(linked, x, above_mean, running, groups=2, group_size=GROUP)
    np.testing.assert_allclose(x, expected, rtol=1e-6)
    waves = expected.reshape(-1, wave)
    np.testing.assert_allclose(running.reshape(waves.shape), waves.cumsum(axis=1), rtol=1e-6)
    own_bit = above_mean.reshape(waves.shape) >> np.arange(wave, dtype=np.uint64) & 1
    np.testing.assert_array_equal(own_bit, waves * GROUP > 1)


@pytest.mark.parametrize(
    ("suffix", "standard", "cpu", "wave"),
    [
        (".c", "-std=c99", "gfx1100", 32),
        (".c", "-std=c23", "sm_80", 32),
        (".cpp", "-std=c++11", "gfx1100", 64),
        (".cpp", "-std=c++23", "sm_90", 32),
        (".hip", "-std=c++17", "gfx942", 64),
        (".hip", "-std=c++20", "gfx1201", 32),
        # ziglang's clang lacks OpenCL's default header.
        pytest.param(".cl", "-cl-std=CL1.2", "gfx1030", 64, marks=pytest.mark.real_tools),
        pytest.param(".cl", "-cl-std=CL3.0", "gfx1100", 32, marks=pytest.mark.real_tools),
    ],
)
def test_a_kernel_in_each_language(bundled_dist, tmp_path, random, suffix, standard, cpu, wave):
    source = tmp_path / f"kernel{suffix}"
    source.write_text((KERNELS / "languages.h").read_text())
    flags = [standard, *STRICT]
    linked = Multilib(bundled_dist).link(source, cpu, wave, emit="bitcode", flags=flags)
    assert_softmax(linked, wave, random)


@pytest.mark.real_tools
def test_a_cuda_kernel_compiled_by_clang(bundled_dist, tmp_path, random):
    bitcode = tmp_path / "kernel.bc"
    run(
        *Toolchain().compiler().driver,
        *("-x", "cuda", "--cuda-device-only", "--offload-arch=sm_80", "-nogpuinc", "-nogpulib"),
        *(*STRICT, "-Wno-unknown-cuda-version", "-O2", f"-I{bundled_dist}/include"),
        *("-c", "-emit-llvm", KERNELS / "languages.h", "-o", bitcode),
    )
    assert_softmax(Multilib(bundled_dist).link(bitcode, emit="bitcode"), 32, random)


@pytest.mark.parametrize("header", ["wave", "workgroup", "math"])
def test_each_header_stands_alone_and_keeps_to_its_prefix(bundled_dist, header):
    def macros(source):
        command = ("--target=amdgcn-amd-amdhsa", "-nogpulib", "-nostdinc", "-xc", "-E", "-dM", "-")
        said = run(
            *Toolchain().compiler().driver, *command, f"-I{bundled_dist}/include", input=source
        )
        return set(re.findall(r"^#define (\w+)", said, re.M))

    added = macros(f"#include <devlibs/{header}.h>") - macros("")
    assert added and all(name.startswith(("DL_", "DEVLIBS_")) for name in added)


def test_the_example_on_the_reference_page(bundled_dist, tmp_path, random):
    source = tmp_path / "softmax.c"
    source.write_text(
        re.search(r"```c\n(.*?)```", (CHECKOUT / "docs/library.md").read_text(), re.S)[1]
    )
    x = random.normal(size=100).astype(np.float32)
    weights = np.exp(x.astype(np.float64))
    simulate.run(Multilib(bundled_dist).link(source, "gfx1100", emit="bitcode"), x, group_size=100)
    np.testing.assert_allclose(x, weights / weights.sum(), rtol=1e-6)
