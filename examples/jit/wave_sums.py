"""Build a kernel with llvmlite.ir, and link it for both wave sizes: python wave_sums.py DIST."""

import sys
from pathlib import Path

from llvmlite import ir

import devlibs

i32 = ir.IntType(32)
module = ir.Module()
local_id = ir.Function(module, ir.FunctionType(i32, [i32]), "dl_local_id")
wave_sum = ir.Function(module, ir.FunctionType(i32, [i32]), "dl_wave_reduce_add_i32")
wave_sum.attributes.add("convergent")

kernel = ir.Function(module, ir.FunctionType(ir.VoidType(), [i32.as_pointer(1)]), "wave_sums")
kernel.calling_convention = "amdgpu_kernel"
build = ir.IRBuilder(kernel.append_basic_block())
slot = build.gep(kernel.args[0], [build.call(local_id, [i32(0)])])
build.store(build.call(wave_sum, [build.load(slot)]), slot)
build.ret_void()

libraries = devlibs.Multilib(sys.argv[1])
for wave in (32, 64):
    code_object = libraries.link(module, mcpu="gfx1100", wave=wave)
    Path(f"wave_sums-{wave}.hsaco").write_bytes(code_object)
