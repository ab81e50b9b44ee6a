"""Run a linked GPU kernel on the CPU, with NumPy arrays as its arguments.

    from devlibs import Multilib, simulate

    linked = Multilib("dist").link(kernel, mcpu="gfx1100", wave=64, emit="bitcode")
    out, x = np.zeros(256, np.int32), np.arange(256, dtype=np.int32)
    simulate.run(linked, out, x, 7, groups=2, group_size=128)    # fills `out`

`run(linked, *arguments, ...)` takes bitcode, IR text or a path, for amdgcn or nvptx64. The
processor, wave size and denormal mode are the kernel's own. Arguments, in the kernel's order:

    pointer              a NumPy array, updated in place; None for null
    pointer to local     Local(size_in_bytes)
    integer or float     a Python or NumPy scalar
    vector or struct     a NumPy array or record, or bytes, of the same size

and by keyword:

    kernel="name"        needed when the module has several; `kernels(linked)` lists them
    group_size=64        an int or up to three; one wave by default; partial waves are fine
    groups=1             an int or up to three; or
    global_size=1000     work-items in all, so that the last workgroup may be smaller
    global_offset=0      as in OpenCL
    dynamic_local=0      bytes behind `extern __shared__`
    approximation=0      moves each inexact result of a hardware approximation by this many ulps
    max_steps=1000000    instructions before a loop counts as endless
    allow=()             checks to waive: "inactive_bpermute", "divergent_barrier", "local_race"
    llvm=None            the LLVM that linked the kernel, if it is newer than llvmlite's

It returns a `Report`. `SimulationError` is raised, and the arrays are left alone, for code that the
back end cannot compile, an unmodelled intrinsic, the use of a value read from an inactive lane or
from unwritten local memory, an access out of bounds, a race in local memory, a barrier that cannot
complete, and an endless loop.

A module is parsed once however often it is run, and many workgroups run as one batch: one module
with many kernels, and one launch with many workgroups, are the quick ways to test.
"""

from devlibs.simulate.api import kernels, run
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.launch import Local, Report

__all__ = ["Local", "Report", "SimulationError", "kernels", "run"]
