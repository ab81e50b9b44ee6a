"""Compile a Triton kernel with no GPU: python triton_kernel.py ARCH EXTERN_LIBS"""

import json
import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.language.extra import libdevice


@triton.jit
def ordinary(out, x):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    value = tl.load(x + i)
    wide = libdevice.log1p(libdevice.cosh(value.to(tl.float64)))
    tl.store(out + i, libdevice.sin(value) + libdevice.erf(value) + tl.exp(value) + wide)


arch, extern_libs = sys.argv[1:]
if arch.startswith("sm_"):
    target, output = GPUTarget("cuda", int(arch[3:]), 32), "ptx"
else:
    target, output = GPUTarget("hip", arch, 64 if arch.startswith("gfx9") else 32), "hsaco"
source = triton.compiler.ASTSource(ordinary, {"out": "*fp32", "x": "*fp32"})
made = triton.compile(source, target, {"extern_libs": json.loads(extern_libs)}).asm
Path("kernel.ll").write_text(made["llir"])
Path("kernel.out").write_bytes(made[output] if output == "hsaco" else made[output].encode())
