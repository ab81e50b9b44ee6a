"""The reductions and scans are as short as promised, beside ockl's."""

import runpy

import pytest

from devlibs import Multilib
from support import CHECKOUT

bench = runpy.run_path(str(CHECKOUT / "bench/instructions.py"))


@pytest.mark.real_tools
@pytest.mark.parametrize(("cpu", "wave"), bench["VARIANTS"])
def test_full_is_no_longer_than_ockl_and_a_full_wave_runs_at_most_twice_that(
    bundled_dist, rocm_dist, cpu, wave
):
    compared = bench["compare_folds"](Multilib(bundled_dist), Multilib(rocm_dist), cpu, wave)
    assert compared and all(c.full.instructions > 0 for c in compared.values())
    assert {name: c for name, c in compared.items() if not c.is_within_limits} == {}
