"""Linking the kernel k.c in every way that a variant can be used, and simulating the result."""

import numpy as np

from devlibs import simulate
from support import run

CLANG = [
    "clang-22",
    "-nogpulib",
    "-fvisibility=hidden",
    "-fconvergent-functions",
    "-emit-llvm",
    "-c",
]


def compiled(source, cpu, wave, *flags, cwd):
    target = ["--target=amdgcn-amd-amdhsa", f"-mcpu={cpu}"]
    if source.endswith(".hip"):
        target = ["--offload-device-only", f"--offload-arch={cpu}", "-nogpuinc", "-fgpu-rdc"]
    modes = ["-mwavefrontsize64"] * (wave == 64)
    run(*CLANG, *target, *modes, *flags, source, "-o", f"{source}.o", cwd=cwd)
    return cwd / f"{source}.o"


def lld(folder, *inputs):
    run("ld.lld-22", "-shared", "--lto-emit-llvm", *inputs, "-o", folder / "linked.bc")
    return (folder / "linked.bc").read_bytes()


def computed(bitcode, count):
    simulate.run(bitcode, out := np.zeros(count, np.uint32), group_size=1)
    return out.tolist()


def on_every_route(chosen, libraries, folder, cpu, wave):
    builtin = [f"-Xclang={w}" for f in chosen.bitcode for w in ("-mlink-builtin-bitcode", f)]
    yield "builtin bitcode", compiled("k.c", cpu, wave, *builtin, cwd=folder).read_bytes()
    kernel = compiled("k.c", cpu, wave, cwd=folder)
    yield "lld with archives", lld(folder, kernel, *chosen.archives)
    yield "lld with single files", lld(folder, kernel, *chosen.bitcode)
    yield "devlibs link", libraries.link(kernel, cpu, wave, emit="bitcode")
