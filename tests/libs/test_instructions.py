"""The libraries are as short as promised, beside ROCm's."""

import pytest
from bench import instructions
from bench.math_error import sizes

from devlibs import Multilib


@pytest.mark.real_tools
@pytest.mark.parametrize(("cpu", "wave"), instructions.VARIANTS)
def test_full_is_no_longer_than_ockl_and_a_full_wave_runs_at_most_twice_that(
    bundled_dist, rocm_dist, cpu, wave
):
    compared = instructions.compare_folds(Multilib(bundled_dist), Multilib(rocm_dist), cpu, wave)
    assert compared and all(c.full.instructions > 0 for c in compared.values())
    assert {name: c for name, c in compared.items() if not c.is_within_limits} == {}


@pytest.mark.real_tools
@pytest.mark.parametrize("cpu", sizes.AMD)
def test_the_math_is_shorter_than_ocml_and_needs_no_scratch(bundled_dist, rocm_dist, cpu):
    compared = sizes.beside_ocml(Multilib(bundled_dist), Multilib(rocm_dist), cpu, sizes.COMPARED)
    instructions, registers = sizes.means(compared)
    assert instructions <= 0.9 and registers <= 1
    named = zip(sizes.COMPARED, compared, strict=True)
    assert [
        (f.name, type_) for (f, type_), size in named if size.ratio > 1.5 or size.ours.scratch
    ] == []
