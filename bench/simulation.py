"""The simulator on small and large launches.

Every result is checked against NumPy.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from bench.harness import medians
from tabulate import tabulate

from devlibs import Multilib, simulate

CPU, WAVE = "gfx1100", 32
REPEATS = 5
KERNELS = """
#include <devlibs/math.h>
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>
#define KERNEL __attribute__((amdgpu_kernel)) void
#define I dl_global_id(0)

KERNEL scan(int *out, int *x) { out[I] = dl_wave_scan_add_i32(x[I]); }
KERNEL sum(int *out, int *x) { out[I] = dl_workgroup_reduce_add_i32(x[I]); }
KERNEL sine(float *out, float *x) { out[I] = dl_sin_f32(x[I]); }

KERNEL count(float *out, int *trips) {
  float total = 0;
  for (int n = trips[I]; n > 0; n--) total += 1;
  out[I] = total;
}

KERNEL square(float *out, float *x) {
  static __attribute__((address_space(3), loader_uninitialized)) float a[16][16], b[16][16];
  unsigned i = dl_local_id(1), j = dl_local_id(0), n = dl_global_size(0);
  unsigned row = dl_global_id(1), column = dl_global_id(0);
  float total = 0;
  for (unsigned tile = 0; tile < n; tile += 16) {
    a[i][j] = x[row * n + tile + j];
    b[i][j] = x[(tile + i) * n + column];
    dl_workgroup_barrier();
    for (int k = 0; k < 16; k++) total += a[i][k] * b[k][j];
    dl_workgroup_barrier();
  }
  out[row * n + column] = total;
}
"""


class Case(NamedTuple):
    title: str
    kernel: str
    given: Any
    expected: Any


def cases() -> Iterator[Case]:
    random = np.random.default_rng(0)
    for count in (WAVE, 1 << 20):
        x = random.integers(-99, 99, count, np.int32)
        scans = x.reshape(-1, WAVE).cumsum(axis=1, dtype=np.int32).ravel()
        yield Case("wave scan", "scan", x, scans)
        size = min(count, 256)
        sums = x.reshape(-1, size).sum(axis=1, dtype=np.int32).repeat(size)
        yield Case("workgroup sum", "sum", x, sums)
        angles = random.uniform(-1000, 1000, count).astype(np.float32)
        yield Case("sine", "sine", angles, np.sin(angles))
    matrix = random.integers(-9, 9, (256, 256)).astype(np.float32)
    yield Case("tiled matrix product", "square", matrix, matrix @ matrix)
    for count in (WAVE, 1 << 14):
        trips = np.ones(count, np.int32)
        trips[0] = 10_000
        yield Case("one lane loops 10,000 times", "count", trips, trips.astype(np.float32))


def measure(linked: bytes, case: Case) -> list[object]:
    out = np.zeros_like(case.expected)
    group_size = (16, 16) if out.ndim == 2 else min(out.size, 256)

    def launch() -> simulate.Report:
        shape = {"global_size": out.shape, "group_size": group_size}
        return simulate.run(linked, out, case.given, kernel=case.kernel, **shape)

    (first,) = medians(1, launch)
    np.testing.assert_allclose(out, case.expected, atol=1e-6, err_msg=case.title)
    (later,) = medians(REPEATS, launch)
    return [case.title, out.size, launch().steps, first * 1000, later * 1000]


def table(work: Path, bundled: Path) -> str:
    (source := work / "kernels.c").write_text(KERNELS)
    linked = Multilib(bundled).link(source, mcpu=CPU, wave=WAVE, emit="bitcode")
    rows = [measure(linked, case) for case in cases()]
    headers = ["kernel", "work-items", "steps", "first launch, ms", "later launches, ms"]
    return tabulate(rows, headers, "github", floatfmt=",.1f", intfmt=",")
