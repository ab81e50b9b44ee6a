"""What no IR simulator can show: the wave library never switches an inactive lane on.

LLVM spills and reloads registers inside whole-wave regions, which overwrites those lanes' variables.
"""

import re

import pytest

from devlibs import Multilib
from support import devlibs, ir_of, run

# Odd lanes call nothing, and hold more values than there are registers.
SPILLING = """#include <devlibs/wave.h>
#define GLOBAL __attribute__((address_space(1)))
#define EACH _Pragma("unroll") for (int i = 0; i < COUNT; i++)
__attribute__((amdgpu_kernel)) void k(GLOBAL unsigned *in, GLOBAL unsigned *out) {
  unsigned lane = __builtin_amdgcn_workitem_id_x(), v[COUNT];
  EACH v[i] = in[i * 64 + lane];
  if (lane & 1) { EACH v[i] *= lane; } else { EACH v[i] = CALL; }
  EACH out[i * 64 + lane] = v[i];
}"""
SWITCHES_EVERY_LANE_ON = r"s_or_saveexec_b\d+ \S+ -1|s_mov_b\d+ exec\w*, -1"


def spilling(tmp_path, call, count=136):
    source = tmp_path / "k.c"
    source.write_text(f"#define COUNT {count}\n#define CALL {call}\n{SPILLING}")
    return source


def assert_spills_with_its_own_lanes_only(assembly):
    assert re.search("scratch_store|accvgpr_write", assembly)
    assert not re.search(SWITCHES_EVERY_LANE_ON, assembly)


def test_no_variant_asks_for_whole_wave_mode(bundled_dist, other_dist):
    for cpu, wave, dist in [
        *(("gfx600", 64, other_dist), ("gfx942", 64, bundled_dist), ("gfx1030", 32, bundled_dist)),
        *((cpu, 64, bundled_dist) for cpu in ("gfx1030", "gfx1100", "gfx1201")),
    ]:
        code = ir_of(Multilib(dist).select(cpu, wave).directory / "wave.bc")
        assert "llvm.amdgcn.readlane" in code
        assert not re.search(r"llvm\.amdgcn\.(set\.inactive|(strict\.)?w[wq]m|init\.exec)", code)


@pytest.mark.parametrize(
    ("cpu", "call", "count"),
    [
        ("gfx942", "dl_wave_reduce_add_u32(v[i])", 200),
        ("gfx1100", "dl_wave_shuffle_xor_u32(v[i], 33)", 200),
    ],
)
def test_a_kernel_that_spills(bundled_dist, tmp_path, cpu, call, count):
    assembly = Multilib(bundled_dist).link(spilling(tmp_path, call, count), cpu, 64, emit="asm")
    assert_spills_with_its_own_lanes_only(assembly.decode())


@pytest.mark.real_tools
def test_a_kernel_that_spills_under_stock_lto(bundled_dist, tmp_path):
    flags = devlibs("select", "--dist", bundled_dist, "--mcpu", "gfx942", "--flags", "lto").split()
    source = spilling(tmp_path, "dl_wave_scan_add_u32(v[i])")
    run("clang-22", *flags, "-O2", source, "-o", tmp_path / "k.hsaco")
    assert_spills_with_its_own_lanes_only(run("llvm-objdump-22", "-d", tmp_path / "k.hsaco"))
