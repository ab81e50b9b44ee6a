"""The models of LLVM's generic, AMD and NVIDIA intrinsics. Importing a module registers its own."""

import re

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics import (  # noqa: F401
    amd_dpp,
    amd_lanes,
    amd_math,
    amd_system,
    generic,
    inexact,
    nvidia_lanes,
    nvidia_math,
    nvidia_system,
    registry,
)
from devlibs.simulate.reading.kernel import Kernel
from devlibs.targets import ARCHITECTURES


def find(name: str, kernel: Kernel) -> tuple[registry.Model, re.Match[str]]:
    others = (each for each in ARCHITECTURES.values() if each is not kernel.architecture)
    if name.startswith(tuple(each.intrinsic_prefix for each in others)):
        raise kernel.lacks(name)
    found = registry.look_up(name)
    if found is None:
        raise SimulationError(f"the simulator does not model the intrinsic {name}")
    return found
