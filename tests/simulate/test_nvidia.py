"""NVIDIA's warp-level instructions and special registers. Lane n starts with x = 100 + n."""

import numpy as np
import pytest

from devlibs import simulate
from devlibs.simulate import SimulationError

from .gpus import SM80, as_mask

LANE = np.arange(32)
X = LANE + 100
EIGHTS = (32 - 8) << 8  # How CUDA packs a width of 8 into a shuffle's last operand.
HALVES = "(lane < 16 ? 0xffff : 0xffff0000)"
ANSWERS = {
    "shfl_sync_idx_i32(~0, x, 37, 31)": 105,
    f"shfl_sync_idx_i32(~0, x, 1, {EIGHTS | 31})": X - LANE % 8 + 1,
    "shfl_sync_up_i32(~0, x, 3, 0)": np.where(LANE < 3, X, X - 3),
    f"shfl_sync_up_i32(~0, x, 3, {EIGHTS})": np.where(LANE % 8 < 3, X, X - 3),
    f"shfl_sync_down_i32(~0, x, 3, {EIGHTS | 31})": np.where(LANE % 8 > 4, X, X + 3),
    "shfl_sync_bfly_f32(~0, x, 5, 31)": (LANE ^ 5) + 100,
    "vote_ballot_sync(~0, lane % 3)": as_mask(LANE % 3),
    f"vote_ballot_sync({HALVES}, lane & 1)": np.repeat([0xAAAA, 0xAAAA0000], 16),
    f"vote_all_sync({HALVES}, lane < 20)": LANE < 16,
    f"vote_any_sync({HALVES}, lane == 20)": LANE >= 16,
    f"vote_uni_sync({HALVES}, lane > 20)": LANE < 16,
    "match_any_sync_i64(~0, (long)(lane % 3) << 40)": [as_mask(n % 3 == LANE % 3) for n in LANE],
    f"match_all_sync_i32p({HALVES}, lane > 20, &flag)": np.repeat([0xFFFF, 0], 16),
    f"redux_sync_add(x, {HALVES})": np.repeat([X[:16].sum(), X[16:].sum()], 16),
    "redux_sync_min(lane - 4, ~0)": 2**32 - 4,
    "redux_sync_umin(lane - 4, ~0)": 0,
    "read_ptx_sreg_lanemask_lt()": (1 << LANE) - 1,
    "read_ptx_sreg_lanemask_gt()": 2**32 - (2 << LANE),
    "bar0_popc(lane % 4 == 0)": 8,
    "bar0_and(lane)": 0,
}


@pytest.mark.parametrize("call", ANSWERS)
def test_warp_instructions(call):
    results = SM80.each(f"int flag; r = __nvvm_{call}")
    np.testing.assert_array_equal(results, ANSWERS[call])


def test_a_mask_may_name_lanes_that_have_ended_or_never_began():
    source = "KERNEL k(u32 *p) { if (ITEM < 9) p[ITEM] = __nvvm_vote_ballot_sync(~0, 1); }"
    SM80.run(source, out := np.zeros(9, np.uint32), group_size=20)
    assert (out == 511).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            "vote_ballot_sync(~0, 1)",
            "deadlock: .* the lanes 0x00000020 are not at this instruction",
        ),
        ("vote_ballot_sync(1, 1)", "lane 1 .* is not in its own member mask"),
        ("shfl_sync_idx_i32(~32, x, 5, 31)", "stores a value read from an inactive lane"),
    ],
)
def test_a_wrong_member_mask_is_an_error(call, message):
    with pytest.raises(SimulationError, match=message):
        SM80.each(f"r = __nvvm_{call}", active=LANE != 5)


def test_sm_75_has_no_redux():
    module = SM80.compile("KERNEL k(int *p) { *p = __nvvm_redux_sync_add(ITEM, ~0); }")
    with pytest.raises(SimulationError, match=r"sm_75 does not have llvm\.nvvm\.redux"):
        simulate.run(module.replace("sm_80", "sm_75"), np.zeros(1, np.int32))


def test_a_grid_in_three_dimensions():
    source = """#define R(name) __nvvm_read_ptx_sreg_##name()
        #define AT(a) (R(ctaid_##a) * R(ntid_##a) + R(tid_##a))
        #define ALL(a) (R(nctaid_##a) * R(ntid_##a))
        KERNEL k(u32 *out) { out[(AT(z) * ALL(y) + AT(y)) * ALL(x) + AT(x)] = R(laneid); }"""
    SM80.run(
        source, out := np.zeros((12, 6, 10), np.uint32), groups=(2, 2, 3), group_size=(5, 3, 4)
    )
    np.testing.assert_array_equal(out, np.tile(np.arange(60).reshape(4, 3, 5) % 32, (3, 2, 2)))
    with pytest.raises(SimulationError, match="must be a multiple of group_size"):
        SM80.run(source, out, global_size=33)
