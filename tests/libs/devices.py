"""Where the conformance cases run: the simulator, or a real NVIDIA GPU."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

from devlibs import Multilib, simulate

KERNELS = Path(__file__).with_name("kernels")
SOURCES = ("wave", "workgroup", "grid")  # Together they call all of wave and workgroup.


class Target(NamedTuple):
    cpu: str
    wave: int
    opt: int = 2

    def __str__(self):
        return f"{self.cpu}-wave{self.wave}-O{self.opt}"

    @property
    def is_nvidia(self):
        return self.cpu.startswith("sm_")


# One target for each distinct build of wave, workgroup and math; test_variants.py checks that.
IMPLEMENTATIONS = [
    Target("gfx600", 64),
    Target("gfx942", 64),
    Target("gfx1030", 32),
    Target("gfx1030", 64),
    Target("gfx1100", 64),
    Target("gfx1201", 64),
    Target("sm_75", 32),
    Target("sm_80", 32),
]
GROUP_IMPLEMENTATIONS = [Target("gfx942", 64), Target("gfx1030", 32), Target("sm_80", 32)]
MATH_IMPLEMENTATIONS = [Target("gfx942", 64), Target("sm_80", 32)]
# At -O0 the library's functions are called, not inlined. These also bring in other generations.
UNOPTIMISED = [
    Target("gfx803", 64, 0),
    Target("gfx1100", 64, 0),
    Target("gfx1250", 32, 0),
    Target("sm_90", 32, 0),
]
OUTSIDE_THE_DEFAULT_MATRIX = {"gfx600": 64, "gfx700": 64, "gfx803": 64, "sm_75": 32, "sm_120": 32}


@cache
def linked(dist, source, target, emit="bitcode", **options):
    """A file of kernels/, linked against the variant that `dist` ships."""
    cpu, wave, opt = target
    return Multilib(dist).link(KERNELS / f"{source}.c", cpu, wave, opt=opt, emit=emit, **options)


class Device:
    emit = "bitcode"

    def __init__(self, dist, target, gpu=None):
        self.dist, self.target, self.wave, self.gpu = dist, target, target.wave, gpu

    def run(self, source, kernel, *arguments, size, groups=None, total=None, **options):
        """Launch `groups` workgroups of `size`, or `total` work-items, with link-time `options`."""
        code = linked(self.dist, source, self.target, self.emit, **options)
        self.launch(code, kernel, *arguments, size=size, groups=groups, total=total)


class Simulated(Device):
    def launch(self, code, kernel, *arguments, size, groups=None, total=None, approximation=0):
        shape = {"group_size": size, "groups": groups, "global_size": total}
        simulate.run(code, *arguments, kernel=kernel, approximation=approximation, **shape)


class Real(Device):
    emit = "asm"

    def launch(self, code, kernel, *arguments, size, groups=None, total=None, approximation=0):
        """The hardware brings its own approximations."""
        block = three_dimensions(size)
        if total is not None:
            groups = tuple(n // m for n, m in zip(three_dimensions(total), block, strict=True))
            assert math.prod(groups) * math.prod(block) == math.prod(three_dimensions(total))
        self.gpu.launch(code, kernel, arguments, three_dimensions(groups), block)


def three_dimensions(extent):
    return (*(extent if isinstance(extent, tuple) else [extent]), 1, 1)[:3]
