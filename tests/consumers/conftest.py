import pytest

from consumers.stock import AWKWARD, part_of
from support import HIP_HEADERS, Project

PINNED_MATRIX = """gfx90a: [64], "gfx90a:xnack+": [64], "gfx90a:sramecc-:xnack+": [64],
  gfx9-4-generic: [64], "gfx9-4-generic:xnack-": [64], "gfx942:sramecc+": [64],
  gfx11-generic: [32, 64], gfx1100: [64], sm_80: [32]"""


@pytest.fixture(scope="session")
def moved_rocm(rocm_dist, tmp_path_factory):
    """ROCm for gfx942, gfx1100 and their family, moved to a folder with an awkward name."""
    folder = tmp_path_factory.mktemp("moved") / AWKWARD
    return part_of(rocm_dist, folder, "gfx942", "gfx1100", "gfx11-generic")


@pytest.fixture(scope="session")
def pinned_dist(tmp_path_factory):
    """One small library, in a matrix that uses every part of the selection rule."""
    project = Project(tmp_path_factory.mktemp("pinned")).matrix(PINNED_MATRIX)
    project.library({"twice.c": "float twice(float x) { return 2 * x; }"}).build()
    return project.dist


@pytest.fixture(scope="session")
def hip_headers():
    """The arguments for HIP's real headers, which Triton's wheel holds."""
    return list(HIP_HEADERS)
