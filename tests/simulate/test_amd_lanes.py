"""AMD's cross-lane intrinsics. Lane n starts with x = 100 + n."""

import gc
import subprocess

import numpy as np
import pytest

from devlibs import simulate
from devlibs.llvm import workers
from devlibs.simulate import SimulationError

from .gpus import GFX900, GFX942, GFX950, WAVE32, WAVE64, Gpu, as_mask, clang

LANE = np.arange(64)
GFX1030, GFX1201 = Gpu("gfx1030", 64), Gpu("gfx1201", 64)
AMD = "__builtin_amdgcn_"
WHOLE_WAVE = """u32 set_inactive(u32, u32) __asm("llvm.amdgcn.set.inactive.i32");
    u32 wwm(u32) __asm("llvm.amdgcn.strict.wwm.i32");
    u32 write_lane(u32, u32, u32) __asm("llvm.amdgcn.writelane.i32");"""
OLD = -1


def sources(gpu, call, **options):
    """The lane that each lane's result came from. 99 shows as OLD, and zero as -100."""
    return (gpu.each(f"r = {AMD}{call}", **options).astype(int) - 100).tolist()


def in_rows(first_row, width=16):
    """A pattern repeated along the wave."""
    return [OLD if n == OLD else row + n for row in range(0, 64, width) for n in first_row]


@pytest.mark.parametrize(
    ("gpu", "control", "expected"),
    [
        (GFX900, 0b00_01_11_10, in_rows([2, 3, 1, 0], 4)),
        (GFX900, 0x103, in_rows([*range(3, 16), OLD, OLD, OLD])),
        (WAVE64, 0x112, in_rows([OLD, OLD, *range(14)])),
        (WAVE64, 0x122, in_rows([14, 15, *range(14)])),
        (GFX900, 0x130, [*range(1, 64), OLD]),
        (GFX900, 0x134, [*range(1, 64), 0]),
        (GFX900, 0x138, [OLD, *range(63)]),
        (GFX900, 0x13C, [63, *range(63)]),
        (WAVE64, 0x140, in_rows(range(15, -1, -1))),
        (WAVE64, 0x141, in_rows(range(7, -1, -1), 8)),
        (GFX900, 0x142, [OLD] * 16 + [15] * 16 + [31] * 16 + [47] * 16),
        (GFX900, 0x143, [OLD] * 32 + [31] * 32),
        (GFX942, 0x155, in_rows([5] * 16)),
        (GFX1030, 0x150, in_rows([0] * 16)),
        (GFX1030, 0x165, in_rows([5, 4, 7, 6, 1, 0, 3, 2], 8)),
    ],
    ids=lambda value: hex(value) if isinstance(value, int) else "",
)
def test_dpp_controls(gpu, control, expected):
    assert sources(gpu, f"update_dpp(99u, x, {control}, 15, 15, 0)") == expected


@pytest.mark.parametrize(("bound_ctrl", "no_source"), [(0, OLD), (1, -100)])
def test_dpp_masks_and_inactive_sources(bound_ctrl, no_source):
    found = sources(GFX900, f"update_dpp(99u, x, 0x111, 2, 5, {bound_ctrl})", active=LANE != 24)
    second_row = [no_source, 16, 17, 18, *[OLD] * 4, -100, no_source, 25, 26, *[OLD] * 4]
    assert found == [OLD] * 16 + second_row + [OLD] * 32


@pytest.mark.parametrize("cpu", ["gfx700", "gfx900", "gfx90a", "gfx1030"])
@pytest.mark.parametrize("control", [0x110, 0x111, 0x138, 0x142, 0x151, 0x161])
def test_dpp_controls_are_refused_where_the_back_end_refuses_them(cpu, control):
    source = f"KERNEL k(u32 *p) {{ p[ITEM] = {AMD}update_dpp(1u, ITEM, {control}, 15, 15, 0); }}"
    module = GFX900.compile(source).replace("gfx900", cpu)
    command = [*clang(), "--target=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib", "-S", "-xir"]
    done = subprocess.run([*command, "-", "-o-"], input=module, capture_output=True, text=True)
    # For a control that the processor lacks, LLVM prints a comment where the operand belongs.
    if cpu == "gfx700" or done.returncode or "/*" in done.stdout:
        with pytest.raises(SimulationError, match=f"{cpu} does not have|not a DPP control"):
            simulate.run(module, np.zeros(64, np.uint32))
    else:
        assert simulate.run(module, np.zeros(64, np.uint32)).processor == cpu


BITS_REVERSED = [int(f"{n:05b}"[::-1], 2) for n in range(32)]
NEXT_IN_ROW = in_rows([*range(1, 16), 0])
EVEN_ROWS = [*range(16), *range(100, 116)]


@pytest.mark.parametrize(
    ("gpu", "call", "expected"),
    [
        (GFX1030, "mov_dpp8(x, 001234567)", in_rows(range(7, -1, -1), 8)),
        (GFX900, "ds_swizzle(x, 0x8000 | 0b00011011)", in_rows([3, 2, 1, 0], 4)),
        (GFX900, "ds_swizzle(x, 16 << 10 | 31)", (LANE ^ 16).tolist()),
        (GFX900, "ds_swizzle(x, 5 << 5 | 24)", in_rows([5] * 8, 8)),
        (GFX900, "ds_swizzle(x, 0xc000 | 1 << 5)", in_rows([*range(1, 32), 0], 32)),
        (GFX900, "ds_swizzle(x, 0xc400 | 1 << 5)", in_rows([31, *range(31)], 32)),
        (GFX900, "ds_swizzle(x, 0xe000)", in_rows(BITS_REVERSED, 32)),
        (GFX1030, "permlane16(x, x, 0x89abcdef, 0x01234567, 0, 0)", in_rows(range(15, -1, -1))),
        (GFX1030, "permlanex16(x, x, 0x76543210, 0xfedcba98, 0, 0)", (LANE ^ 16).tolist()),
        (GFX1201, "permlanex16_var(x, x, lane + 1, 0, 0)", [n ^ 16 for n in NEXT_IN_ROW]),
        (WAVE64, "permlane64(x)", (LANE ^ 32).tolist()),
        (WAVE32, "permlane64(x)", list(range(32))),
        (GFX950, "permlane16_swap(x, x + 100, 0, 0)[0]", in_rows(EVEN_ROWS, 32)),
        (GFX950, "permlane16_swap(x, x + 100, 0, 0)[1]", in_rows([n + 16 for n in EVEN_ROWS], 32)),
        (GFX950, "permlane32_swap(x, x + 100, 0, 0)[0]", [*range(32), *range(100, 132)]),
        (GFX900, "ds_bpermute(4 * lane + 4, x)", [*range(1, 64), 0]),
        (GFX1201, "ds_bpermute(4 * lane + 4, x)", [*range(1, 64), 0]),
        (GFX1030, "ds_bpermute(4 * lane + 4, x)", in_rows([*range(1, 32), 0], 32)),
        (WAVE64, "ds_bpermute(4 * (x >> 8) + 132, x)", [1] * 32 + [33] * 32),
        (WAVE64, "ds_permute(4 * lane + 4, x)", in_rows([31, *range(31)], 32)),
        (GFX900, "ds_permute(4 * (lane / 2), x)", [*range(1, 64, 2), *[-100] * 32]),
        (WAVE32, "readlane(x, 35)", [3] * 32),
    ],
    ids=lambda value: str(value) if isinstance(value, str | Gpu) else "",
)
def test_permutations(gpu, call, expected):
    assert sources(gpu, call) == expected


@pytest.mark.parametrize("gpu", [WAVE32, WAVE64._replace(opt=0)], ids=str)
def test_questions_about_the_active_lanes(gpu):
    lane = LANE[: gpu.wave]
    active = (lane % 5 > 1) & (lane != 2)
    x, chosen = (lane * 7 % 23 - 9).astype(np.int32), lane[active]
    exec_ = f"{AMD}read_exec()"
    answers = {
        exec_: as_mask(active),
        f"{AMD}sicmp(x, 0, 40)": as_mask(active & (x < 0)),
        f"{AMD}fcmpf(x, 3, 3)": as_mask(active & (x >= 3)),
        f"{AMD}mbcnt_hi({exec_} >> 32, {AMD}mbcnt_lo({exec_}, 9))": 9 + np.arange(len(chosen)),
        f"{AMD}readfirstlane(lane)": 3,
        f"{AMD}inverse_ballot_w{gpu.wave}(0x18)": (chosen == 3) | (chosen == 4),
        f"(int){AMD}wave_reduce_add_u32(x, 0)": x[active].sum(),
        f"(int){AMD}wave_reduce_sub_u32(x, 0)": -x[active].sum(),
        f"{AMD}wave_reduce_min_i32(x, 0)": x[active].min(),
        f"{AMD}wave_reduce_max_u32(x, 0)": x[active].view(np.uint32).max(),
        f"{AMD}wave_reduce_xor_b32(x, 0)": np.bitwise_xor.reduce(x[active]),
        "write_lane(77, 4, lane)": np.where(chosen == 4, 77, chosen),
    }
    body = "".join(f"if (y == {n}) r = {call};" for n, call in enumerate(answers))
    which = np.arange(len(answers), dtype=np.int32)[:, None].repeat(gpu.wave, axis=1)
    xs = np.broadcast_to(x, which.shape)
    results = gpu.each(body, xs, which, active=active, result=np.int64, before=WHOLE_WAVE)
    for row, (call, expected) in zip(results, answers.items(), strict=True):
        np.testing.assert_array_equal(row[active], np.array(expected).astype(np.int64), call)


def test_whole_wave_mode_enables_inactive_lanes_and_those_beyond_the_workgroup():
    butterfly = "".join(f"v += {AMD}ds_swizzle(v, {1 << n} << 10 | 31);" for n in range(5))
    body = f"u32 v = set_inactive(x, 1); {butterfly} r = wwm({AMD}readlane(v, 31))"
    x = np.full((2, 40), 100, np.uint32)
    results = WAVE32.each(body, x, active=np.arange(40) % 4 == 0, before=WHOLE_WAVE)
    assert results[:, ::4].tolist() == [[824] * 8 + [230] * 2] * 2


def test_whole_wave_mode_leaves_no_finished_batch_in_memory():
    def garbage_after(groups):
        x = np.ones((groups, 256), np.uint32)
        WAVE32.each("r = wwm(set_inactive(x, 0) + 1)", x, before=WHOLE_WAVE)
        return workers.run(gc.collect)

    garbage_after(1)
    assert garbage_after(1024) <= garbage_after(1) + 50


@pytest.mark.parametrize(
    ("opt", "body", "message"),
    [
        (0, f"r = {AMD}readlane(x, 5) + 1", "lane 0 .* stores a value read from an inactive lane"),
        (2, f"r = {AMD}readlane(x, 5)", r"\n  from: .*readlane.*\n  at: store"),
        (2, f"r = xs[{AMD}readlane(lane, 5)]", "forms an address from a value read"),
        (0, f"if ({AMD}readlane(x, 5)) r = 1", "branches on a value read"),
        (2, f"r = BALLOT({AMD}permlane64(x))", "inactive lane"),
        (0, f"static LOCAL u32 v; v = {AMD}readlane(x, 5); r = v", "inactive lane"),
        (2, f"r = {AMD}ds_bpermute(4 * lane + 4, x)", "inactive_bpermute"),
        (2, f"r = {AMD}permlanex16(x, x, 5, 5, 1, 0)", "inactive lane"),
        (2, f"r = {AMD}mov_dpp(x, 0x111, 15, 15, 0)", "no old value"),
        (2, f"r = {AMD}readlane(x, lane & 1)", "lanes differ in which lane to read"),
        (2, f"r = wwm({AMD}readlane(x, 5))", "without set.inactive"),
    ],
)
def test_using_an_undefined_value_is_an_error(opt, body, message):
    with pytest.raises(SimulationError, match=message):
        WAVE64._replace(opt=opt).each(body, active=LANE != 5, before=WHOLE_WAVE)


@pytest.mark.parametrize("opt", [0, 2])
def test_an_undefined_value_may_be_discarded(opt):
    body = f"u32 v = {AMD}readlane(x, 5); r = (y ? v + 1 : 7) + (v & y) + v * y"
    zeros = np.zeros(64, np.uint32)
    assert WAVE64._replace(opt=opt).each(body, y=zeros, active=LANE != 5)[0] == 7


def test_the_lds_crossbar_gives_zero_for_an_inactive_lane():
    options = {"active": LANE != 5, "allow": ["inactive_bpermute"]}
    assert sources(GFX900, "ds_bpermute(4 * (lane + 1), x)", **options)[3:5] == [4, -100]
    assert sources(GFX900, "ds_swizzle(x, 1 << 10 | 31)", active=LANE != 5)[3:5] == [2, -100]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"r = {AMD}s_getpc()", r"does not model the intrinsic llvm\.amdgcn\.s\.getpc"),
        ('__asm("v_mov_b32 %0, %1" : "=v"(r) : "v"(x))', "does not model this inline assembly"),
        ("r = swap_halves(x)", r"gfx1030 does not have llvm\.amdgcn\.permlane64"),
        ("r = active_mask()", r"gfx1030 does not have llvm\.nvvm\.activemask"),
    ],
)
def test_what_is_not_modelled_is_an_error(body, message):
    before = """u32 swap_halves(u32) __asm("llvm.amdgcn.permlane64.i32");
        u32 active_mask(void) __asm("llvm.nvvm.activemask");"""
    with pytest.raises(SimulationError, match=message):
        GFX1030.each(body, before=before)
