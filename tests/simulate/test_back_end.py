"""The simulator agrees with what the back end would make of a kernel, or refuses it."""

import os
import re

import numpy as np
import pytest

from devlibs import simulate
from devlibs.simulate import SimulationError
from support import attempt, run

from .gpus import GFX900, SM80, WAVE32, WAVE64, Gpu, clang

LLVM_23 = os.environ.get("DEVLIBS_TEST_LLVM23")
RELAXED = ("-fapprox-func",)


def f32(*values):
    return np.array(values, np.float32)


def compiles(gpu, ir):
    target = re.search(r'target triple = "(.*)"', ir)[1]
    cpu = f"{'-march' if gpu.cpu.startswith('sm_') else '-mcpu'}={gpu.cpu}"
    options = (
        f"--target={target}",
        cpu,
        "-nogpulib",
        "-w",
        "-O0",
        "-S",
        "-o",
        "-",
        "-x",
        "ir",
        "-",
    )
    return attempt(*clang(), *options, input=ir).returncode == 0


@pytest.mark.parametrize("gpu", [WAVE32, GFX900._replace(opt=0)], ids=str)
def test_constructors_run_once_in_order_before_the_kernel(gpu):
    source = """int total = 1; extern int absent __attribute__((weak));
        __attribute__((constructor(200))) void second(void) { *(volatile int *)&total *= 10; }
        __attribute__((constructor(101))) void first(void) { *(volatile int *)&total += 2; }
        KERNEL k(int *out) { out[INDEX] = total + (&absent ? absent : 0); }"""
    for _ in range(2):
        gpu.run(source, out := np.zeros(40_000, np.int32), global_size=out.size, group_size=64)
        assert (out == 30).all()


@pytest.mark.parametrize(
    ("lacking", "having", "declaration"),
    [
        (WAVE64, WAVE32, 'u32 f(_Bool) __asm("llvm.amdgcn.ballot.i32")'),
        (Gpu("gfx700", 64), GFX900, '_Float16 f(_Float16) __asm("llvm.amdgcn.rcp.f16")'),
        (Gpu("sm_75", 32), SM80, 'int g(int, int) __asm("llvm.nvvm.redux.sync.add");\n#define f(x) g(x, -1)\n'),
        (WAVE32, GFX900, "\n#define f(x) __builtin_amdgcn_update_dpp(0, x, 0x142, 15, 15, 0)\n"),
    ],
    ids=["ballot", "half", "redux", "dpp"],
)  # fmt: skip
def test_what_the_back_end_cannot_compile_is_refused_though_no_lane_gets_there(
    lacking, having, declaration
):
    source = f"{declaration}; KERNEL k(int *p) {{ if (*p) *p = f(p[ITEM + 1]); }}"
    assert compiles(having, having.compile(source))
    having.run(source, np.zeros(1, np.int32))
    assert not compiles(lacking, lacking.compile(source))
    with pytest.raises(SimulationError, match=rf"(?s){lacking.cpu} does not have .*in: @k"):
        lacking.run(source, np.zeros(1, np.int32))


@pytest.mark.parametrize(
    ("gpu", "dtype", "call", "message"),
    [
        (WAVE32, "f8", "__builtin_sin(x)", "each uses sin in f64, .* no instruction"),
        (WAVE32, "f4", "__builtin_atan2f(x, y)", "atan2"),
        (WAVE32, "f4", "__builtin_powf(x, y)", "each uses pow in f32, .* only approximates"),
        (SM80, "f4", "__builtin_expf(x)", "each uses exp in f32, .* no instruction"),
    ],
)
def test_math_that_no_link_has_supplied_is_refused(gpu, dtype, call, message):
    with pytest.raises(SimulationError, match=message):
        gpu.each(f"r = {call}", np.ones(1, dtype))


@pytest.mark.parametrize(
    ("gpu", "function", "bits"),
    [(WAVE32, "__builtin_amdgcn_rcp", 23), (SM80, "__nvvm_rcp_approx_ftz_d", 20)],
)
def test_a_reciprocal_in_f64_is_only_a_seed(gpu, function, bits):
    x = np.random.default_rng(0).uniform(1, 2, 200)
    errors = np.abs(gpu.each(f"r = {function}(x)", x) * x - 1)
    assert 2.0 ** -(bits + 2) < errors.max() <= 2.0 ** -(bits + 1)


def test_inline_ptx_with_carries():
    assembly = """{ .reg .u32 a, b, c, d; mov.b64 {a, b}, %1; mov.b64 {c, d}, %2;
        mad.lo.cc.u32 c, a, b, c; madc.hi.u32 d, a, b, d; sub.cc.u32 c, c, a; subc.u32 d, d, 7;
        mov.b64 %0, {c, d}; }""".replace("\n", "")
    x, y = np.random.default_rng(0).integers(0, 2**64, (2, 64), np.uint64)
    low, high = x & 0xFFFFFFFF, x >> 32
    results = SM80.each(f'__asm("{assembly}" : "=l"(r) : "l"(x), "l"(y))', x, y)
    np.testing.assert_array_equal(results, low * high + y - low - (7 << 32))
    with pytest.raises(SimulationError, match="does not model this inline assembly"):
        SM80.each('__asm("add.sat.u32 %0, %1, %1;" : "=r"(r) : "r"(x))')


def test_an_allowed_approximation_is_as_rough_as_the_hardwares():
    relaxed = WAVE32._replace(flags=RELAXED)
    x = f32(0.5, 1e6 + 0.25)
    near, far = np.abs(relaxed.each("r = __builtin_sinf(x)", x) - np.sin(x.astype(float)))
    assert near < 1e-7 and far > 1e-3  # The argument is rounded to turns first.
    powers = relaxed.each("r = __builtin_powf(x, y)", f32(2, -2, 0), f32(10, 2, 0))
    np.testing.assert_array_equal(powers, [1024, np.nan, 1])
    assert relaxed.each("r = x / y", f32(2.0**127), f32(2.0**127)) == 0  # The reciprocal flushes.


@pytest.mark.parametrize(
    ("gpu", "body"),
    [
        (WAVE32, "r = __builtin_expf(x)"),
        (WAVE32, "r = __builtin_log10f(x)"),
        (WAVE32._replace(flags=RELAXED), "r = __builtin_sqrtf(x)"),
        (WAVE32._replace(flags=RELAXED), "r = (x - 2) / x"),
        (SM80, "r = __nvvm_div_approx_f(1, x)"),
    ],
    ids=str,
)
def test_approximation_moves_what_the_back_end_expands(gpu, body):
    low, high = (gpu.each(body, f32(3), approximation=ulps).view(np.int32) for ulps in (-1, 1))
    assert high - low == 2


def test_an_error_bound_relaxes_a_division_and_keeps_its_range():
    ir = """target triple = "amdgcn-amd-amdhsa"
    define amdgpu_kernel void @k(ptr addrspace(1) %p, float %x, float %y) "target-cpu"="gfx1100" {
      %q = fdiv float %x, %y, !fpmath !0
      store float %q, ptr addrspace(1) %p
      ret void }
    !0 = !{float 2.5}"""
    simulate.run(ir, out := f32(0), 2.0**126, 2.0**127)
    assert out == 0.5
    simulate.run(ir, out, 1.0, 3.0, approximation=1)
    assert out == np.nextafter(np.float32(1 / 3), np.float32(1))


@pytest.mark.real_tools
def test_llvm_23s_numbers_triples_and_denormal_modes():
    singles = [
        0x3DCCCCCD,
        0x7F800000,
        0xFF800000,
        0x7FC00000,
        0x7FA00000,
        0xFFC00001,
        1,
        0x3F800001,
    ]
    halves = [0x2E66, 0x7C00, 0x0001, 0xFE01]
    listed = ", ".join(f"__builtin_bit_cast(float, {bits}u)" for bits in singles)
    narrow = ", ".join(f"__builtin_bit_cast(_Float16, (unsigned short){bits})" for bits in halves)
    source = f"""float singles[] = {{{listed}}}; _Float16 halves[] = {{{narrow}}};
        extern "C" __attribute__((amdgpu_kernel)) void k(float *s, _Float16 *h, double *d) {{
          *d = s[0] * 2.0f + 1.0 / 3;
          for (int i = 0; i < 8; i++) s[i] = singles[i], h[i % 4] = halves[i % 4]; }}"""
    options = ("--target=amdgpu13.10-amd-amdhsa", "-nogpulib", "-O1", "-S", "-emit-llvm")
    flush = ("-Xclang", "-fdenormal-fp-math-f32=preserve-sign")
    ir = run(f"{LLVM_23}/bin/clang-23", *options, *flush, "-xc++", "-", "-o-", input=source)
    assert "denormal_fpenv" in ir and "target-cpu" not in ir and "+snan" in ir
    s, h, d = np.ones(8, np.uint32), np.zeros(4, np.uint16), np.zeros(1)
    s[0] = 0x00400000
    report = simulate.run(
        ir.replace("f0x3FD5555555555555", "0.0"), s, h, d, group_size=1, llvm=LLVM_23
    )
    assert (report.processor, report.wave, d[0]) == ("gfx1310", 32, 0)
    assert (s.tolist(), h.tolist()) == (singles, halves)
    simulate.run(ir, s * 0, h, d, group_size=1, llvm=LLVM_23)
    assert d[0] == 1 / 3
    with pytest.raises(SimulationError, match="LLVM 23"):
        simulate.run(ir, s, h, d)
