"""Compile a Triton kernel against devlibs, with no GPU: python sine.py ARCH EXTERN_LIBS OUTPUT"""

import json
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.language.extra import libdevice


@triton.jit
def sine(out, x):
    i = tl.arange(0, 256)
    tl.store(out + i, libdevice.sin(tl.load(x + i)))


def compile_for(arch, extern_libs, kernel=sine):
    source = triton.compiler.ASTSource(kernel, {"out": "*fp32", "x": "*fp32"})
    target = GPUTarget("hip", arch, 64 if arch.startswith("gfx9") else 32)
    return triton.compile(source, target, {"extern_libs": extern_libs})


if __name__ == "__main__":
    arch, extern_libs, output = sys.argv[1:]
    Path(output).write_bytes(compile_for(arch, json.loads(extern_libs)).asm["hsaco"])
