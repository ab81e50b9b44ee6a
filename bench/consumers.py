"""Stock clang on the kernels of examples/: with our build of ROCm, and with ROCm's own folder."""

import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.harness import CHECKOUT, DEVLIBS, Row, race

EXAMPLES = CHECKOUT / "examples"
HIP = ("-nogpuinc", "--offload-device-only", EXAMPLES / "hip/scan.hip")
OPENCL = ("-cl-std=CL2.0", EXAMPLES / "opencl/scan.cl")
OPENMP = ("-fopenmp", "-c", EXAMPLES / "openmp/sine.c")
PEER = "clang with ROCm's folder"


def rows(work: Path, rocm: Path, dist: Path) -> Iterator[Row]:
    clang = ("clang-22", "-O2", "-o", work / "stock.out")
    stock = (*clang, f"--rocm-device-lib-path={rocm}")
    offload, direct = ["--offload-arch=gfx1100"], ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100"]
    kernels = {"hip": (offload, HIP), "opencl": (direct, OPENCL), "openmp": (offload, OPENMP)}
    for consumer, (target, kernel) in kernels.items():
        select = [DEVLIBS, "select", f"--dist={dist}", "--mcpu=gfx1100", "--flags", consumer]
        ours = (*clang, *shlex.split(subprocess.check_output(select, text=True)), *kernel)
        yield race(f"clang with select --flags {consumer}", ours, PEER, (*stock, *target, *kernel))
    rest = ("--offload-arch=gfx90a,gfx942,gfx1030,gfx1100", *HIP)
    ours = (*clang, f"--config={dist}/hip.cfg", *rest)
    yield race("clang with hip.cfg, four processors", ours, PEER, (*stock, *rest))
