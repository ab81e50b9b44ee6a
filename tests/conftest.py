"""Fixtures for every test. Tests marked `real_tools` need what .ci/run installs."""

import os
from pathlib import Path

import pytest
from hypothesis import settings

from support import CHECKOUT, Project, devlibs

# Once this is set, as .ci/run sets it, every test runs and a missing tool is a failure.
HAS_REAL_TOOLS = "DEVLIBS_TEST_ROCM" in os.environ

settings.register_profile(
    "devlibs", derandomize=True, deadline=None, database=None, max_examples=60
)
settings.load_profile("devlibs")


def pytest_report_header():
    return None if HAS_REAL_TOOLS else "without the tests marked real_tools, which .ci/run runs"


def pytest_collection_modifyitems(config, items):
    if not HAS_REAL_TOOLS:
        config.hook.pytest_deselected(
            items=[i for i in items if i.get_closest_marker("real_tools")]
        )
        items[:] = [item for item in items if not item.get_closest_marker("real_tools")]


@pytest.fixture(scope="session", autouse=True)
def private_user_cache(tmp_path_factory):
    os.environ["DEVLIBS_CACHE"] = str(tmp_path_factory.mktemp("user-cache"))
    os.environ.pop("DEVLIBS_PATH", None)


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    """One folder for all of pytest-xdist's processes. DEVLIBS_TEST_BUILDS keeps it between runs."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    return Path(os.environ.get("DEVLIBS_TEST_BUILDS", shared))


@pytest.fixture(scope="session")
def bundled_dist(builds):
    """The bundled libraries, for the default matrix. Do not change it."""
    devlibs("build", CHECKOUT, "--out", builds / "bundled")
    return builds / "bundled"


@pytest.fixture(scope="session")
def rocm_bitcode():
    """ROCm 6.4.3's generic bitcode."""
    folder = Path(os.environ.get("DEVLIBS_TEST_ROCM", ""))
    assert (folder / "ocml.bc").is_file(), "set DEVLIBS_TEST_ROCM to ROCm 6.4.3's amdgcn/bitcode"
    return folder


@pytest.fixture(scope="session")
def rocm_dist(builds, rocm_bitcode):
    """That bitcode, specialised for the default matrix. Do not change it."""
    devlibs("build", "--from-rocm", rocm_bitcode, "--out", builds / "rocm")
    return builds / "rocm"


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")
