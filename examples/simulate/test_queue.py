"""Check queue_reserve in both wave sizes, on a simulated gfx1100."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from devlibs import Multilib, simulate

PROJECT = Path(__file__).parent
ITEMS = np.arange(150)  # The last wave is partly filled in either size.
PATTERNS = {"all": ITEMS >= 0, "sparse": ITEMS % 7 == 3, "one": ITEMS == 40, "none": ITEMS < 0}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "devlibs", "build", PROJECT, "--out", dist], check=True)
    return Multilib(dist)


@pytest.fixture(scope="module", params=[32, 64], ids="wave{}".format)
def kernel(request, libraries):
    return libraries.link(PROJECT / "enqueue.c", mcpu="gfx1100", wave=request.param, emit="bitcode")


@pytest.mark.parametrize("wants", PATTERNS.values(), ids=PATTERNS)
def test_each_caller_gets_its_own_slot(kernel, wants):
    queue, length = np.zeros(len(ITEMS), np.uint32), np.zeros(1, np.uint32)

    report = simulate.run(kernel, queue, length, wants, group_size=len(ITEMS))

    # Waves may take their turns in any order, but each keeps the order of its lanes.
    in_order_of_waves = sorted(queue[: length[0]], key=lambda item: item // report.wave)
    assert in_order_of_waves == ITEMS[wants].tolist()
