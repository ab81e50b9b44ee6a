"""What the built variants hold, and that the other tests here reach all of it."""

import re

import pytest

from devlibs import Multilib
from devlibs.llvm.toolchain import Toolchain
from support import devlibs, ir_of, run, variant_folder

from .devices import (
    GROUP_IMPLEMENTATIONS,
    IMPLEMENTATIONS,
    KERNELS,
    MATH_IMPLEMENTATIONS,
    SOURCES,
    Target,
    linked,
)
from .math_devices import OUR_CALLS

LIBRARIES = ("wave", "workgroup", "math")
THIN_LIBRARIES = ("cmath", "builtins", "ocml", "ockl", "nvmath")


def instructions(folder, library):
    """A library's code, less the attributes that name the processor."""
    return "\n".join(
        re.findall(r"^  .*", re.sub(r" #\d+", "", ir_of(folder / f"{library}.bc")), re.M)
    )


def exports(folder, libraries):
    irs = (ir_of(folder / f"{library}.bc") for library in libraries)
    return {name for ir in irs for name in re.findall(r"^define (?!internal)[^@]*@(\w+)", ir, re.M)}


@pytest.mark.parametrize(
    ("library", "targets"),
    [
        ("wave", IMPLEMENTATIONS),
        ("workgroup", GROUP_IMPLEMENTATIONS),
        ("math", [*MATH_IMPLEMENTATIONS, Target("gfx600", 64)]),
    ],
    ids=LIBRARIES,
)
def test_every_variant_has_the_code_of_one_that_is_simulated(
    bundled_dist, other_dist, dist_of, library, targets
):
    tested = {instructions(variant_folder(dist_of(cpu), cpu, n), library) for cpu, n, _ in targets}
    assert len(tested) == len(targets)
    variants = [*Multilib(bundled_dist).variants(), *Multilib(other_dist).variants()]
    untested = [v.request for v in variants if instructions(v.directory, library) not in tested]
    assert not untested


@pytest.mark.parametrize("cpu", ["gfx1100", "sm_90"])
def test_the_test_kernels_call_every_export(bundled_dist, cpu):
    clang = [*Toolchain().compiler().driver, "--target=amdgcn-amd-amdhsa", "-nogpulib"]
    clang += [f"-I{bundled_dist}/include", "-S", "-emit-llvm", "-o", "-"]
    ir = "".join(run(*clang, KERNELS / f"{source}.c") for source in SOURCES)
    called = set(re.findall(r"call [^@\n]*@(dl_\w+)", ir))
    assert called == exports(variant_folder(bundled_dist, cpu, 32), ["wave", "workgroup"])


@pytest.mark.parametrize("target", IMPLEMENTATIONS, ids=str)
def test_every_export_goes_through_the_back_end(dist_of, target):
    cpu, wave, _ = target
    # The other libraries differ only by vendor and wave size.
    libraries = [*LIBRARIES, *THIN_LIBRARIES] if target in GROUP_IMPLEMENTATIONS else ["wave"]
    only = [f"--library={library}" for library in libraries]
    said = devlibs("verify", "--dist", dist_of(cpu), "--target", cpu, "--wave", wave, *only)
    count = len(exports(variant_folder(dist_of(cpu), cpu, wave), libraries))
    assert f"{count:,} exports compiled" in said


@pytest.mark.parametrize(("wave", "size"), [(32, 256), (64, 128)])
def test_local_memory_is_sized_for_the_wave(bundled_dist, wave, size):
    assembly = linked(bundled_dist, "grid", Target("gfx1100", wave), "asm").decode()
    pattern = r"\.amdhsa_kernel (\w+)\s+\.amdhsa_group_segment_fixed_size (\d+)"
    sizes = dict(re.findall(pattern, assembly))
    assert (sizes["ids"], sizes["sums"]) == ("0", str(size))


def test_gfx6_leaves_out_just_the_math_that_takes_pointers(other_dist):
    lacks = exports(variant_folder(other_dist, "gfx700", 64), ["math"])
    lacks -= exports(variant_folder(other_dist, "gfx600", 64), ["math"])
    assert lacks == {call.symbol for call in OUR_CALLS if "*" in call.function.signature}
