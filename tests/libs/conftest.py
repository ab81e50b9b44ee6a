"""The devices that the library's tests run on. Those on a real GPU exist only where one does."""

import numpy as np
import pytest

from support import CHECKOUT, Project

from .devices import (
    IMPLEMENTATIONS,
    OUTSIDE_THE_DEFAULT_MATRIX,
    UNOPTIMISED,
    Real,
    Simulated,
    Target,
)
from .nvidia_gpu import find_gpu


def devices(targets):
    """Each target on the simulator, and again on the machine's GPU if that can run it."""
    gpu = find_gpu()
    simulated = [pytest.param((target, None), id=str(target)) for target in targets]
    real = [
        pytest.param((target, gpu), id=f"{target}-gpu", marks=pytest.mark.nvidia_gpu)
        for target in targets
        if gpu and target.is_nvidia and int(target.cpu.removeprefix("sm_")) <= gpu.capability
    ]
    return simulated + real


def device_fixture(name, targets):
    @pytest.fixture(name=name, params=devices(targets))
    def fixture(request, dist_of):
        target, gpu = request.param
        dist = dist_of(target.cpu)
        return Real(dist, target, gpu) if gpu else Simulated(dist, target)

    return fixture


device = device_fixture("device", IMPLEMENTATIONS + UNOPTIMISED)
# The workgroup library differs by vendor and wave size, and the math library by vendor alone.
group_device = device_fixture(
    "group_device", [Target("gfx942", 64), Target("gfx1030", 32), Target("sm_80", 32), *UNOPTIMISED]
)
amd_device = device_fixture("amd_device", [Target("gfx942", 64), Target("gfx1100", 32, 0)])
vendor_device = device_fixture("vendor_device", [Target("gfx942", 64), Target("sm_75", 32)])


@pytest.fixture(scope="session")
def other_dist(tmp_path_factory):
    """The bundled libraries, for processors that the default matrix leaves out."""
    project = Project(tmp_path_factory.mktemp("other-processors"))
    project.matrix(", ".join(f"{cpu}: [{n}]" for cpu, n in OUTSIDE_THE_DEFAULT_MATRIX.items()))
    (project.root / "libs").symlink_to(CHECKOUT / "libs")
    project.build()
    return project.dist


@pytest.fixture(scope="session")
def dist_of(bundled_dist, other_dist):
    return lambda cpu: other_dist if cpu in OUTSIDE_THE_DEFAULT_MATRIX else bundled_dist


@pytest.fixture(scope="session")
def simulated(dist_of):
    return lambda *target: Simulated(dist_of(target[0]), Target(*target))


@pytest.fixture
def random():
    return np.random.default_rng(0)
