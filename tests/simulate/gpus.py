"""Compile C for a GPU and run it on the simulator."""

import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from devlibs import simulate
from devlibs.llvm.toolchain import Toolchain

C_TYPES = {
    "uint32": "u32",
    "uint64": "u64",
    "int32": "int",
    "int64": "long",
    "float16": "_Float16",
    "float32": "float",
    "float64": "double",
}
FLUSH = ("-Xclang", "-fdenormal-fp-math-f32=preserve-sign")


class Gpu(NamedTuple):
    cpu: str
    wave: int
    opt: int = 2
    flags: tuple = ()

    def __str__(self):
        return f"{self.cpu}-wave{self.wave}-O{self.opt}"

    @cache  # noqa: B019
    def compile(self, source):
        if self.cpu.startswith("sm_"):
            target = ["--target=nvptx64-nvidia-cuda", f"-march={self.cpu}", "--cuda-feature=+ptx80"]
        else:
            target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={self.cpu}"]
            target += ["-mwavefrontsize64"] * (self.wave == 64)
        options = [f"-O{self.opt}", "-nogpulib", "-fconvergent-functions", *self.flags]
        prelude = ["-include", Path(__file__).with_name("prelude.h")]
        command = [*clang(), *target, *options, *prelude, "-emit-llvm", "-S", "-xc", "-", "-o-"]
        return subprocess.run(
            command, input=source, stdout=subprocess.PIPE, text=True, check=True
        ).stdout

    def run(self, source, *arguments, **launch):
        return simulate.run(self.compile(source), *arguments, **launch)

    def each(self, body, x=None, y=None, *, active=True, result=None, before="", **launch):
        """Runs `body`, which sets r from x and y, in the active lanes. Others give zero.

        Each row of x is a workgroup. By default it is one wave with x = 100 + lane.
        """
        x = np.arange(100, 100 + self.wave, dtype=np.uint32) if x is None else x
        y = x if y is None else y
        out = np.zeros(x.shape, result or x.dtype)
        r_type, x_type, y_type = (C_TYPES[array.dtype.name] for array in (out, x, y))
        source = f"""{before}
            KERNEL each({r_type} *out, u8 *active, {x_type} *xs, {y_type} *ys) {{
              u32 i = INDEX, lane = ITEM % {self.wave};
              {r_type} r = 0; {x_type} x = xs[i]; {y_type} y = ys[i];
              if (active[i]) {{ {body}; }}
              out[i] = r;
            }}"""
        shape = {"group_size": x.shape[-1], "global_size": x.size}
        self.run(source, out, np.broadcast_to(active, x.shape), x, y, **shape, **launch)
        return out


GFX900, GFX942, GFX950 = (Gpu(cpu, 64) for cpu in ("gfx900", "gfx942", "gfx950"))
WAVE32, WAVE64 = Gpu("gfx1100", 32), Gpu("gfx1100", 64)
SM80 = Gpu("sm_80", 32)
# Both wave sizes, both vendors, with and without allocas.
ASSORTED = [WAVE32, GFX900._replace(opt=0), WAVE64, SM80, SM80._replace(opt=0)]


def clang():
    return Toolchain().compiler().driver


def as_mask(flags):
    return sum(1 << int(lane) for lane in np.flatnonzero(flags))
