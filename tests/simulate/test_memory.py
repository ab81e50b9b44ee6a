"""Global, local and private memory, atomics and barriers."""

import numpy as np
import pytest

from devlibs.simulate import SimulationError

from .gpus import ASSORTED, SM80, WAVE32, Gpu

assorted = pytest.mark.parametrize("gpu", ASSORTED, ids=str)
TWO_WAVES = np.arange(3 * 64, dtype=np.uint32).reshape(3, 64)
TILE = "static LOCAL u32 tile[256];"


@assorted
def test_local_memory_is_shared_across_a_barrier(gpu):
    x = np.arange(3 * 150, dtype=np.uint32).reshape(3, 150)
    before = TILE + "NOINLINE void meet(void) { BARRIER(); }"
    body = """for (int round = 0; round < 3; round++) {
          tile[ITEM] = x; meet(); x = tile[(ITEM + 70) % 150]; meet();
        }
        r = x"""
    np.testing.assert_array_equal(gpu.each(body, x, before=before), np.roll(x, -210, axis=1))


@assorted
def test_private_arrays_structs_and_constant_tables(gpu):
    before = """
        typedef struct { u8 tag; double weight; short parts[9]; } Record;
        typedef struct __attribute__((packed)) { u8 pad; u32 value; } Odd;
        static const Odd odd[] = {{1, 10}, {2, 20}};
        static const char *const words[] = {"a\\"\\\\z", "bcde" + 1};
        NOINLINE Record doubled(Record r, u32 n) { r.parts[n] *= 2; r.weight *= 2; return r; }"""
    body = """Record a = {7, x, {1, 2, 3, 4, 5, 6, 7, 8, 9}}, b = doubled(a, lane % 9);
        r = a.parts[lane % 9] + b.parts[lane % 9] + b.weight + b.tag
          + odd[lane & 1].value + words[lane & 1][lane % 3]"""
    expected = [
        3 * (n % 9 + 1) + 2 * (100 + n) + 7 + [10, 20][n % 2] + [b'a"\\', b"cde"][n % 2][n % 3]
        for n in range(gpu.wave)
    ]
    assert gpu.each(body, before=before).tolist() == expected


def test_initialisers_have_the_layout_and_bits_that_clang_gives_them():
    source = """struct {
          short numbers[3]; float floats[4]; _Float16 half; double doubles[2][2]; u8 text[4];
          u32 __attribute__((vector_size(8))) vector; u32 mostly_zero[1 << 20];
        } table = {
          {-1, 2, -3}, {0.1f, -0x1p-140f, -__builtin_inff(), __builtin_nansf("1")}, 1.5,
          {{0.5, 1e-320}, {0, -0.0}}, "\\xff\\\\41", {6, 7}, {8, 9}};
        KERNEL k(void *out, u64 size) { __builtin_memcpy(out, &table, size); }"""
    fields = np.dtype("3i2, 4f4, f2, 4f8, S4, u8, 2u4, 1048574u4", align=True)
    floats, doubles = [0.1, -(2.0**-140), -np.inf, 0], [0.5, 1e-320, 0, -0.0]
    expected, out = np.zeros(1, fields), np.zeros(fields.itemsize, np.uint8)
    expected[0] = ([-1, 2, -3], floats, 1.5, doubles, b"\xff\\41", 7 << 32 | 6, [8, 9], 0)
    expected["f1"].view(np.uint32)[0, 3] = 0x7F800001
    WAVE32.run(source, out, len(out), group_size=1)
    np.testing.assert_array_equal(out, expected.view(np.uint8))


def test_lanes_may_need_more_private_memory_in_all_than_a_batch_holds():
    x = np.arange(6 * 32, dtype=np.uint32).reshape(6, 32)
    body = "volatile u32 own[1 << 16]; own[x * 300] = x; r = own[y * 300]"
    np.testing.assert_array_equal(WAVE32.each(body, x), x)


@assorted
def test_one_generic_pointer_reaches_every_kind_of_memory(gpu):
    before = TILE + "u32 global[64]; NOINLINE void add(u32 *p, u32 n) { *p += n; }"
    body = """u32 own = 1; tile[lane] = 2; global[lane] = 3;
        add(lane % 3 == 0 ? &own : lane % 3 == 1 ? (u32 *)&tile[lane] : &global[lane], 4);
        r = own * 100 + tile[lane] * 10 + global[lane]"""
    expected = [[523, 163, 127][n % 3] for n in range(gpu.wave)]
    assert gpu.each(body, before=before).tolist() == expected


@pytest.mark.parametrize(
    ("gpu", "shared", "private"),
    [
        (WAVE32, "__builtin_amdgcn_is_shared", "__builtin_amdgcn_is_private"),
        (SM80, "__nvvm_isspacep_shared", "__nvvm_isspacep_local"),
    ],
)
def test_a_generic_pointer_knows_its_kind_of_memory(gpu, shared, private):
    body = f"""u32 own, *all[] = {{xs, (u32 *)tile, &own, 0}};
        __auto_type p = (__attribute__((address_space(0))) void *)all[lane % 4];
        r = {shared}(p) + 2 * {private}(p)"""
    assert gpu.each(body, before=TILE).tolist() == [0, 1, 2, 0] * 8


def test_copies_and_fills_of_a_different_length_in_each_lane():
    body = """u8 from[8], to[8] = {0};
        __builtin_memset(from, lane, 8); __builtin_memcpy(to, from, lane % 9); r = *(u64 *)to"""
    expected = [int.from_bytes([n] * (n % 9)) for n in range(32)]
    assert WAVE32.each(body, result=np.uint64).tolist() == expected


@assorted
def test_atomics_lose_no_update(gpu):
    source = """KERNEL k(u32 *tickets, u32 *counts, float *sum, long *least) {
        static LOCAL u32 arrived;
        if (ITEM == 0) arrived = 0;
        BARRIER();
        tickets[INDEX] = __atomic_fetch_add(counts, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(&arrived, 1, __ATOMIC_RELAXED);
        __atomic_fetch_add(sum, 0.5f, __ATOMIC_RELAXED);
        __atomic_fetch_min(least, 5 - (long)INDEX, __ATOMIC_RELAXED);
        BARRIER();
        u32 seen = 0;
        if (ITEM < 2)
          while (!__atomic_compare_exchange_n(counts + 1, &seen, seen + arrived, 1, 0, 0));
    }"""
    tickets, counts = np.zeros(300, np.uint32), np.zeros(2, np.uint32)
    total, least = np.zeros(1, np.float32), np.zeros(1, np.int64)
    gpu.run(source, tickets, counts, total, least, groups=3, group_size=100)
    assert sorted(tickets) == list(range(300))
    assert (*counts, *total, *least) == (300, 600, 150, -294)


def test_a_wave_may_spin_until_a_later_one_lets_it_go():
    body = """if (ITEM < 32) while (!(r = __atomic_load_n(ys + GROUP * 64, __ATOMIC_ACQUIRE)));
        BALLOT(1);
        if (ITEM == 63) __atomic_store_n(ys + GROUP * 64, 9, __ATOMIC_RELEASE)"""
    results = WAVE32._replace(opt=0).each(body, TWO_WAVES, np.zeros_like(TWO_WAVES))
    assert results.tolist() == [[9] * 32 + [0] * 32] * 3


def test_waves_may_meet_at_different_barriers():
    body = """if (ITEM < 32) { BARRIER(); r = tile[lane]; } else { tile[lane] = x; BARRIER(); }"""
    results = WAVE32._replace(opt=0).each(body, TWO_WAVES, before=TILE)
    np.testing.assert_array_equal(results[:, :32], TWO_WAVES[:, 32:])


def test_the_two_halves_of_a_gfx12_barrier():
    signal, wait = (f"__builtin_amdgcn_s_barrier_{half}(-1);" for half in ("signal", "wait"))
    gpu = Gpu("gfx1201", 32)
    body = f"tile[ITEM] = x; {signal} {wait} r = tile[63 - ITEM]"
    np.testing.assert_array_equal(gpu.each(body, TWO_WAVES, before=TILE), TWO_WAVES[:, ::-1])
    with pytest.raises(SimulationError, match=r"deadlock: .* never signalled"):
        gpu.each(wait, TWO_WAVES)


@pytest.mark.parametrize(
    ("body", "message", "waiver"),
    [
        ("if (ITEM < 32) BARRIER()", "deadlock: other waves ended", "divergent_barrier"),
        ("if (lane < 9) BARRIER()", "without the rest of its wave", "divergent_barrier"),
        ("tile[ITEM] = x; ys[i] = tile[63 - ITEM]", "race: another wave wrote", "local_race"),
        ("tile[lane] = x", "is in a race: it writes bytes of @tile", "local_race"),
        (
            "tile[ITEM] = x; BARRIER(); ys[i] = tile[0]; if (ITEM == 32) tile[0] = 999",
            r"work-item 32 of workgroup 0\) is in a race",
            "local_race",
        ),
        (
            "tile[ITEM] = x; BARRIER(); for (int n = 0; n < 64; n++) ys[i] = tile[n];"
            "if (ITEM == 5) tile[0] = 999",
            r"work-item 5 of workgroup 0\) is in a race",
            "local_race",
        ),
        (
            "tile[ITEM] = x; BARRIER(); ys[i] = tile[0]; if (GROUP != 1) BARRIER();"
            "if (ITEM == 5) tile[0] = 999",
            r"work-item 5 of workgroup 1\) is in a race",
            "local_race",
        ),
    ],
)
def test_a_faulty_barrier_is_an_error_unless_waived(body, message, waiver):
    gpu, arrays = WAVE32._replace(opt=0), (TWO_WAVES, TWO_WAVES.copy())
    with pytest.raises(SimulationError, match=message):
        gpu.each(f"{body}; r = 1", *arrays, before=TILE)
    assert gpu.each(f"{body}; r = 1", *arrays, before=TILE, allow=[waiver]).all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            "r = xs[i + 1]",
            "reads out of bounds: 4 bytes at offset 768 of argument 2, which has 768",
        ),
        ("out[(int)i - 1] = 0", "writes out of bounds: 4 bytes at offset -4 of argument 0"),
        ("r = xs[x << 25]", "lane 1 .* reads out of bounds"),
        ("r = *(u32 *)(~0ul - x)", "where nothing is allocated"),
        ("r = *(u32 *)(u64)x", "reads through a null pointer"),
        ("tile[193 + ITEM] = 0", "lane 31 .* offset 1024 of @tile"),
        ("u32 own[4]; own[lane] = 0", "lane 4 .* the private variable %.* of @each"),
        ("__builtin_memset(out, 0, -1ul - x)", "writes out of bounds"),
        ("__builtin_memcpy(out, xs, 1ul << 40)", "reads out of bounds"),
        ("__atomic_fetch_add(out + 192, 1, 0)", "out of bounds"),
        ("__atomic_fetch_add((u32 *)((u8 *)out + 1), 1, 0)", "misaligned atomic"),
        ("active[i] = 0", "writes to argument 1, which is read-only"),
        ("static const u32 one = 1; *(u32 *)&one = x", "writes to @each.one, which is read-only"),
        ("r = tile[ITEM]", "stores a value read from @tile before anything was written"),
        (
            "if (ITEM < 32) BARRIER(); else for (;;) r++",
            "still running .* deadlock with waves that wait at a barrier",
        ),
    ],
)
def test_a_bad_access_is_an_error(body, message):
    with pytest.raises(SimulationError, match=message):
        WAVE32._replace(opt=0).each(body, TWO_WAVES, before=TILE, max_steps=2000)
