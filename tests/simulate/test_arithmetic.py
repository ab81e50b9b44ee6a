"""Arithmetic within a lane: generic operations, denormal modes and hardware functions."""

from fractions import Fraction

import numpy as np
import pytest

from .gpus import FLUSH, GFX900, SM80, WAVE32

AMD = "__builtin_amdgcn_"
TINY = 2.0**-140


def f32(*values):
    return np.array(values, np.float32)


def random_bits(dtype, count, seed=0):
    return np.frombuffer(np.random.default_rng(seed).bytes(count * np.dtype(dtype).itemsize), dtype)


@pytest.mark.parametrize("opt", [0, 2])
@pytest.mark.parametrize(
    ("body", "reference"),
    [
        ("r = (unsigned __int128)x * y >> 64", lambda x, y: x * y >> 64),
        ("r = ((unsigned __int128)x << 40) / y", lambda x, y: (x << 40) // y),
        ("r = (int)x / 7 * 7 + (int)x % 7 == (int)x", lambda x, y: 1),
        ("r = __builtin_add_overflow(x, y, &x)", lambda x, y: x + y >> 64),
        ("r = __builtin_clzl(x >> 20)", lambda x, y: 64 - (x >> 20).bit_length()),
        ("r = __builtin_rotateleft64(x, y)", lambda x, y: (x << y % 64) | (x >> 64 - y % 64)),
        (
            "volatile unsigned _BitInt(24) odd = x; r = odd + (unsigned _BitInt(24))y",
            lambda x, y: (x + y) % 2**24,
        ),
        ("Bytes v = (Bytes)x; v[y & 7] = 0; r = (u64)v", lambda x, y: x & ~(255 << y % 8 * 8)),
        ("r = ((Bytes)x)[y & 7]", lambda x, y: x.to_bytes(8, "little")[y % 8]),
        (
            "r = (u64)__builtin_shufflevector((Bytes)x, (Bytes)y, 7, 6, 5, 4, 3, 2, 1, 0)",
            lambda x, y: int.from_bytes(x.to_bytes(8, "little")),
        ),
        (
            "r = __builtin_reduce_max(__builtin_elementwise_min((Bytes)x, (Bytes)y))",
            lambda x, y: max(map(min, x.to_bytes(8), y.to_bytes(8))),
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_integers_and_vectors(body, reference, opt):
    x, y = random_bits(np.uint64, 50), random_bits(np.uint64, 50, seed=1)
    before = "typedef u8 Bytes __attribute__((vector_size(8)));"
    expected = [reference(a, b) % 2**64 for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    assert WAVE32._replace(opt=opt).each(body, x, y, before=before).tolist() == expected


def test_what_would_trap_on_the_host_does_not():
    x, y = np.array([[-(2**31), 7, 7], [-1, 0, 2]], np.int32)
    assert WAVE32.each("r = x / y", x, y, active=y != 0).tolist() == [-(2**31), 0, 3]


def test_conversions_saturate():
    results = WAVE32.each("r = x", f32(1e20, -1e20, np.nan, -2.7), result=np.int32)
    assert results.tolist() == [2**31 - 1, -(2**31), 0, -2]


@pytest.mark.parametrize(("dtype", "suffix"), [("f2", "f16"), ("f4", "f"), ("f8", "")])
def test_fma_rounds_once(dtype, suffix):
    x = np.random.default_rng(0).uniform(1, 2, 64).astype(dtype)
    errors = [float(Fraction(float(a)) ** 2 - Fraction(float(a * a))) for a in x]
    assert WAVE32.each(f"r = __builtin_fma{suffix}(x, x, -y)", x, x * x).tolist() == errors


@pytest.mark.parametrize("gpu", [WAVE32, SM80], ids=str)
@pytest.mark.parametrize(
    ("body", "kept", "flushed"),
    [
        ("r = x * 0x1p100f", -(2.0**-40), -0.0),
        ("r = y * 0x1p-40f", TINY, 0),
        ("r = x < 0", 1, 0),
        ("r = __builtin_canonicalizef(x)", -TINY, -0.0),
        ("r = __builtin_fabsf(x)", TINY, TINY),
    ],
)
def test_the_denormal_mode(gpu, body, kept, flushed):
    for flags, expected in [((), kept), (FLUSH, flushed)]:
        result = gpu._replace(flags=flags).each(body, f32(-TINY), f32(2.0**-100))
        assert result.tobytes() == f32(expected).tobytes()


@pytest.mark.parametrize(
    ("gpu", "function", "inputs", "expected"),
    [
        (WAVE32, f"{AMD}exp2f", [3, -140], [8, 0]),
        (WAVE32, f"{AMD}logf", [8, TINY], [3, -np.inf]),
        (WAVE32, f"{AMD}sqrtf", [9, TINY], [3, 0]),
        (WAVE32, f"{AMD}rcpf", [4, TINY, 2.0**127], [0.25, np.inf, 0]),
        (WAVE32, f"{AMD}rsqf", [4, -TINY], [0.5, -np.inf]),
        (WAVE32, f"{AMD}sinf", [0.25, 0.5, -1000.25, np.inf], [1, 0, -1, np.nan]),
        (WAVE32, f"{AMD}cosf", [0, 0.25, 7.5], [1, 0, -1]),
        (SM80, "__nvvm_ex2_approx_f", [3, -140], [8, TINY]),
        (SM80, "__nvvm_ex2_approx_ftz_f", [3, -140], [8, 0]),
        (SM80, "__nvvm_lg2_approx_f", [TINY], [-140]),
        (SM80, "__nvvm_rsqrt_approx_ftz_f", [4, TINY], [0.5, np.inf]),
        (SM80, "__nvvm_sqrt_approx_f", [TINY], [2.0**-70]),
        (SM80, "__nvvm_rcp_approx_ftz_f", [4, 2.0**127], [0.25, 0]),
    ],
)
def test_hardware_functions_flush_as_the_manuals_say(gpu, function, inputs, expected):
    np.testing.assert_array_equal(gpu.each(f"r = {function}(x)", f32(*inputs)), expected)


@pytest.mark.parametrize("ulps", [-1, 1])
def test_approximation_moves_only_inexact_results(ulps):
    results = WAVE32.each(f"r = {AMD}rcpf(x)", f32(3, -3, 4, 0), approximation=ulps)
    assert (results.view(np.int32) - f32(1 / 3, -1 / 3, 0.25, np.inf).view(np.int32)).tolist() == [
        *(ulps, ulps, 0, 0)
    ]


@pytest.mark.parametrize(
    ("dtype", "call"),
    [
        (np.uint32, "ubfe({0}, {1}, {2})"),
        (np.uint32, "sbfe({0}, {1}, {2})"),
        (np.uint32, "perm({0}, {1}, {2} & 0x0f0f0f0f)"),
        (np.float32, "fractf({0})"),
        (np.float32, "frexp_mantf({0})"),
        (np.float32, "frexp_expf({0})"),
        (np.float32, "fmed3f({0}, {1}, {2})"),
        (np.float32, "classf({0}, 0x10d)"),
        (np.float64, "trig_preop({0}, 0)"),
        (np.float64, "trig_preop({0}, 2)"),
    ],
)
def test_amd_instructions_agree_with_llvms_constant_folder(dtype, call):
    triples = random_bits(dtype, 180).reshape(-1, 3)
    triples = triples[np.isfinite(triples).all(axis=1)].tolist()
    spell = hex if dtype is np.uint32 else float.hex
    stores = (f"out[{n}] = {AMD}{call.format(*map(spell, t))};" for n, t in enumerate(triples))
    source = f"KERNEL k(double *out) {{ {''.join(stores)} }}"
    assert "call" not in GFX900.compile(source).partition("define")[2].partition("}")[0]
    folded, simulated = np.zeros((2, len(triples)))
    GFX900.run(source, folded, group_size=1)
    GFX900._replace(opt=0).run(source, simulated, group_size=1)
    np.testing.assert_array_equal(simulated, folded)


def low_24(n, signed):
    return (n & 0xFFFFFF) - (n << 1 & 1 << 24 if signed else 0)


@pytest.mark.parametrize(
    ("call", "reference"),
    [
        ("mul_i24(x, y)", lambda x, y: low_24(x, True) * low_24(y, True)),
        ("mulhi_u24(x, y)", lambda x, y: low_24(x, False) * low_24(y, False) >> 32),
        (f"{AMD}alignbyte(x, y, 3)", lambda x, y: x << 8 | y >> 24),
    ],
)
def test_amd_integer_instructions(call, reference):
    before = """int mul_i24(int, int) __asm("llvm.amdgcn.mul.i24.i32");
        u32 mulhi_u24(u32, u32) __asm("llvm.amdgcn.mulhi.u24");"""
    x, y = random_bits(np.uint32, 50), random_bits(np.uint32, 50, seed=1)
    expected = [reference(a, b) % 2**32 for a, b in zip(x.tolist(), y.tolist(), strict=True)]
    assert GFX900.each(f"r = {call}", x, y, before=before).tolist() == expected


def test_a_legacy_product_with_zero_is_zero():
    before = 'float product(float, float) __asm("llvm.amdgcn.fmul.legacy");'
    results = GFX900.each("r = product(x, y)", f32(0, np.nan, 3), f32(np.inf, 0, 2), before=before)
    assert results.tolist() == [0, 0, 6]


@pytest.mark.parametrize("mode", ["rm", "rp", "rz"])
def test_directed_rounding(mode):
    random = np.random.default_rng(0)
    x, y = (random.normal(size=(2, 200)) * 2.0 ** random.integers(-40, 40, (2, 200))).astype("f4")
    for a, b, result in zip(
        x, y, SM80.each(f"r = __nvvm_fma_{mode}_f(x, y, x)", x, y), strict=True
    ):
        exact = Fraction(float(a)) * (Fraction(float(b)) + 1)
        sign = {"rm": 1, "rp": -1, "rz": 1 if exact > 0 else -1}[mode]
        beyond = np.nextafter(result, np.float32(sign * np.inf))
        assert sign * float(result) <= sign * exact < sign * float(beyond)


def test_nvidias_byte_permutation():
    selectors = np.array([0x3210, 0x7654, 0x0527, 0xFFFF_B8F4], np.uint32)
    results = SM80.each("r = __nvvm_prmt(0x83020100, 0x07060504, x)", selectors)
    assert results.tolist() == [0x83020100, 0x07060504, 0x00050207, 0xFF000004]
