"""Faults that users of generic device libraries have met, simulated with our build of ROCm's."""

from pathlib import Path

import numpy as np
import pytest

from devlibs import Multilib, simulate

from .gpus import FLUSH, Gpu

pytestmark = pytest.mark.real_tools
CASES = Path(__file__).with_name("kernels") / "cases.c"


def in_one_wave(linked, kernel, wave):
    out = np.zeros(wave, np.int32)
    assert simulate.run(linked, out, kernel=kernel).wave == wave
    return out.tolist()


def bits_of_exp2(linked, x):
    out = np.ones(1, np.float32)
    simulate.run(linked, out, x, kernel="power_of_two", group_size=1)
    return out.view(np.uint32)[0]


@pytest.mark.parametrize("wave", [32, 64])
def test_a_wave_sum_of_ones_is_the_wave_size(rocm_dist, wave):
    linked = Multilib(rocm_dist).link(CASES, mcpu="gfx1100", wave=wave, emit="bitcode")
    assert in_one_wave(linked, "sum_of_ones", wave) == [wave] * wave


@pytest.mark.parametrize("wave", [32, 64])
def test_an_unoptimised_scan_compiles_and_gives_the_lane_index(rocm_dist, wave):
    libraries, target = Multilib(rocm_dist), {"mcpu": "gfx1030", "wave": wave, "opt": 0}
    assert b"v_permlanex16" in libraries.link(CASES, **target, emit="asm")
    linked = libraries.link(CASES, **target, emit="bitcode")
    assert in_one_wave(linked, "exclusive_scan_of_ones", wave) == list(range(wave))
    assert in_one_wave(linked, "sum_of_ones", wave) == [wave] * wave


@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize("cpu", ["gfx942", "gfx1100"])
@pytest.mark.parametrize(("flush", "bits"), [(False, 0x00000200), (True, 0)])
def test_exp2_keeps_or_flushes_a_denormal_as_asked(rocm_dist, cpu, opt, flush, bits):
    options = {"mcpu": cpu, "opt": opt, "flush_denormals": flush, "emit": "bitcode"}
    assert bits_of_exp2(Multilib(rocm_dist).link(CASES, **options), -140) == bits


@pytest.mark.parametrize(("flags", "bits"), [((), 0x00000200), (FLUSH, 0)])
def test_exp2_follows_the_mode_that_the_kernel_was_compiled_in(rocm_dist, flags, bits):
    kernel = Gpu("gfx1100", 32, flags=flags).compile(f'#include "{CASES}"')
    assert bits_of_exp2(Multilib(rocm_dist).link(kernel, emit="bitcode"), -140) == bits


def test_a_wave32_body_in_a_wave64_kernel_gives_the_wrong_sum(rocm_dist):
    # devlibs refuses this pairing, so relabel a wave32 module after linking it.
    linked = Multilib(rocm_dist).link(CASES, mcpu="gfx1100", wave=32, emit="ir").decode()
    relabelled = linked.replace("-wavefrontsize64", "-wavefrontsize32").replace(
        "+wavefrontsize32", "+wavefrontsize64"
    )
    assert in_one_wave(relabelled, "sum_of_ones", 64) == [32] * 64


@pytest.mark.parametrize(("control", "total"), [("on", 64), ("off", 32)])
def test_stock_clang_accepts_the_wrong_wave_control_and_the_sum_shows_it(
    rocm_bitcode, control, total
):
    names = ("ocml", "ockl", f"oclc_wavefrontsize64_{control}", "oclc_isa_version_1100")
    files = (rocm_bitcode / f"{name}.bc" for name in names)
    flags = [word for f in files for word in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", f)]
    linked = Gpu("gfx1100", 64, flags=tuple(flags)).compile(f'#include "{CASES}"')
    assert in_one_wave(linked, "sum_of_ones", 64) == [total] * 64
