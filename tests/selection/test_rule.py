"""The selection rule, as properties and as cases."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from devlibs import SelectionError, TargetError, selection
from devlibs.targets import PROCESSORS, Variant

NAMES = [
    "gfx906",
    "gfx909",
    "gfx9-generic",
    "gfx90a",
    "gfx942",
    "gfx9-4-generic",
    "gfx1010",
    "gfx10-1-generic",
]


@st.composite
def variants(draw):
    processor = PROCESSORS[draw(st.sampled_from(NAMES))]
    signs = [(name, draw(st.sampled_from([None, True, False]))) for name in processor.id_features]
    pins = tuple(sorted((name, on) for name, on in signs if on is not None))
    return Variant(processor, draw(st.sampled_from(processor.waves)), pins)


def has_no_tie(matrix):
    try:
        selection.refuse_ties(matrix)
    except SelectionError:
        return False
    return True


matrices = st.lists(variants(), min_size=8, max_size=25, unique=True).filter(has_no_tie)


@given(matrices, variants())
def test_the_choice_is_the_best_of_those_that_can_serve(matrix, wanted):
    serving = [
        v
        for v in matrix
        if v.wave == wanted.wave
        and v.cpu in (wanted.cpu, wanted.processor.family)
        and all(pin in wanted.pins for pin in v.pins)
    ]
    chosen = selection.best(matrix, wanted)
    assert chosen in serving if serving else chosen is None
    for other in set(serving) - {chosen}:
        assert (chosen.cpu == wanted.cpu, len(chosen.pins)) > (
            other.cpu == wanted.cpu,
            len(other.pins),
        )


@given(matrices, variants(), st.randoms())
def test_order_never_matters(matrix, wanted, random):
    assert selection.best(random.sample(matrix, len(matrix)), wanted) == selection.best(
        matrix, wanted
    )


@given(matrices)
def test_a_built_variant_serves_itself_exactly(matrix):
    for variant in matrix:
        assert selection.best(matrix, variant) == variant and not selection.fallback(
            variant, variant
        )


@given(variants())
def test_every_spelling_of_a_request_means_the_same(variant):
    backwards = variant.cpu + "".join(
        f":{name}{'+' if on else '-'}" for name, on in reversed(variant.pins)
    )
    other_size = f"-wavefrontsize{96 - variant.wave}"
    assert selection.normalise(variant.target_id, variant.wave) == variant
    assert selection.normalise(f" {backwards.upper()} ", f"wave{variant.wave}") == variant
    assert (
        selection.normalise(f"amdgcn-amd-amdhsa--{variant.target_id}", str(variant.wave)) == variant
    )
    assert selection.normalise(variant.cpu, mattr=",".join(variant.features)) == variant
    assert selection.normalise(variant.target_id, mattr=other_size) == variant


@pytest.mark.parametrize(("cpu", "wave"), [("gfx906", 64), ("gfx1030", 32), ("gfx1250", 32)])
def test_default_wave_sizes(cpu, wave):
    assert selection.normalise(cpu).wave == wave


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        (("gfx906", 32), "no wave32 mode"),
        (("gfx1250", 64), "no wave64 mode"),
        (("generic",), "is no processor"),
        (("generic-hsa",), "is no processor"),
        ((None,), "is no processor"),
        (("gfx1100x",), "did you mean gfx1100"),
        (("gfx1320",), r"processors:\n    gfx1320: {like: gfx1310}"),
        (("gfx14-generic",), "gfx14-generic: {like: gfx13-generic, isa_version: 14000}"),
        (("sm_130",), "sm_130: {like: sm_121}"),
        (("gfx1100", 16), "not a wave size"),
        (("gfx1100:xnack+",), "no 'xnack' feature"),
        (("gfx90a:xnack+:xnack-",), "twice"),
        (("gfx90a:xnack",), "with its sign last"),
        (("gfx90a:xnack+", None, "-xnack"), "disagree about xnack"),
        (("gfx1100", 32, "+wavefrontsize64"), "contradicts"),
        (("gfx1100", None, "+wavefrontsize32,+wavefrontsize64"), "both wave sizes"),
        (("gfx1100", None, "+wavefrontsize46"), "did you mean wavefrontsize64"),
        (("gfx1100", None, "+mai-insts"), "does not have the feature"),
        (("gfx90a", None, "-wavefrontsize64"), "no wave32 mode"),
    ],
)
def test_impossible_requests(request_, cause):
    with pytest.raises(TargetError, match=cause):
        selection.normalise(*request_)
