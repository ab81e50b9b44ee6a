"""The devices that the library's tests run on. Those on a real GPU exist only where one does."""

import numpy as np
import pytest

from support import CHECKOUT, Project

from .devices import (
    GROUP_IMPLEMENTATIONS,
    IMPLEMENTATIONS,
    KERNELS,
    MATH_IMPLEMENTATIONS,
    OUTSIDE_THE_DEFAULT_MATRIX,
    UNOPTIMISED,
    Real,
    Simulated,
    Target,
)
from .nvidia_gpu import find_gpu
from .nvidia_tools import libdevice


def devices(targets):
    """Each target on the simulator, and again on the machine's GPU if that can run it."""
    gpu, marks = find_gpu(), [pytest.mark.nvidia_gpu, pytest.mark.real_tools]
    simulated = [pytest.param((target, None), id=str(target)) for target in targets]
    real = [
        pytest.param((target, gpu), id=f"{target}-gpu", marks=marks)
        for target in targets
        if gpu and target.is_nvidia and int(target.cpu.removeprefix("sm_")) <= gpu.capability
    ]
    return simulated + real


def build_with(cpu):
    return "other_dist" if cpu in OUTSIDE_THE_DEFAULT_MATRIX else "bundled_dist"


def device_fixture(name, targets, build=None):
    """`build` names the fixture to link against, where that is not the bundled library."""

    @pytest.fixture(name=name, params=devices(targets))
    def fixture(request):
        target, gpu = request.param
        dist = request.getfixturevalue(build or build_with(target.cpu))
        return Real(dist, target, gpu) if gpu else Simulated(dist, target)

    return fixture


device = device_fixture("device", IMPLEMENTATIONS + UNOPTIMISED)
optimised_device = device_fixture("optimised_device", IMPLEMENTATIONS)
group_device = device_fixture(
    "group_device", [*GROUP_IMPLEMENTATIONS, Target("gfx803", 64, 0), Target("sm_90", 32, 0)]
)
amd_device = device_fixture("amd_device", [Target("gfx942", 64), Target("gfx1100", 32, 0)])
vendor_device = device_fixture("vendor_device", MATH_IMPLEMENTATIONS)
math_device = device_fixture("math_device", [*MATH_IMPLEMENTATIONS, Target("gfx1100", 32)])
nvidia_device = device_fixture("nvidia_device", [Target("sm_90", 32)])
libdevice_device = device_fixture(
    "libdevice_device", [Target("sm_75", 32, 0), Target("sm_90", 32)], "libdevice_dist"
)


@pytest.fixture(scope="session")
def other_dist(tmp_path_factory):
    """The bundled libraries, for processors that the default matrix leaves out."""
    project = Project(tmp_path_factory.mktemp("other-processors"))
    project.matrix(", ".join(f"{cpu}: [{n}]" for cpu, n in OUTSIDE_THE_DEFAULT_MATRIX.items()))
    (project.root / "libs").symlink_to(CHECKOUT / "libs")
    project.build()
    return project.dist


@pytest.fixture(scope="session")
def libdevice_dist(tmp_path_factory):
    """NVIDIA's libdevice, beside a library in C that passes on __nvvm_reflect's answers."""
    project = Project(tmp_path_factory.mktemp("libdevice")).matrix("sm_75: [32], sm_90: [32]")
    project.write("libs/device/library.yaml", f"sources: ['{libdevice()}']")
    asks = '#include "questions.h"\nvoid library_asks(int *out) { ASK_EVERYTHING(out); }'
    project.library({"asks.c": asks}, f"include: ['{KERNELS}']").build()
    return project.dist


@pytest.fixture
def dist_of(request):
    return lambda cpu: request.getfixturevalue(build_with(cpu))


@pytest.fixture
def simulated(dist_of):
    return lambda *target: Simulated(dist_of(target[0]), Target(*target))


@pytest.fixture
def random():
    return np.random.default_rng(0)
