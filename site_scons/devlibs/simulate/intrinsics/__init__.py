"""The models of LLVM's generic, AMD and NVIDIA intrinsics. Importing a module registers its own."""

import re

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics import (  # noqa: F401
    amd_dpp,
    amd_lanes,
    amd_math,
    amd_system,
    generic,
    nvidia_lanes,
    nvidia_math,
    nvidia_system,
    registry,
)
from devlibs.simulate.kernel import Kernel


def find(name: str, kernel: Kernel) -> tuple[registry.Model, re.Match[str]]:
    if name.startswith("llvm.amdgcn." if kernel.is_nvidia else "llvm.nvvm."):
        raise kernel.lacks(name)
    found = registry.look_up(name)
    if found is None:
        raise SimulationError(f"the simulator does not model the intrinsic {name}")
    return found
