"""Arguments, grids, and what is refused before a kernel starts."""

import subprocess
import sys

import numpy as np
import pytest

from devlibs import simulate
from devlibs.simulate import Local, SimulationError

from .gpus import ASSORTED, SM80, WAVE32, WAVE64

SCALE = "KERNEL scale(float *out, float *x, int n) { out[INDEX] = x[INDEX] * n; }"


def ones(count=32):
    return np.ones(count, np.float32)


@pytest.mark.parametrize("gpu", ASSORTED, ids=str)
def test_every_kind_of_argument(gpu):
    source = """typedef struct { u8 small; double large; } Pair;
        typedef float Floats __attribute__((ext_vector_type(4)));
        KERNEL k(double *out, signed char a, long b, float c, _Bool d, Pair e, Floats f, int *g) {
          double all[] = {a, b, c, d, e.small, e.large, f.w, g == 0};
          out[ITEM] = all[ITEM];
        }"""
    pair = np.array((200, 0.25), np.dtype([("small", "u1"), ("large", "f8")], align=True))[()]
    out, floats = np.zeros(8), np.arange(4, dtype=np.float32)
    gpu.run(source, out, -3, np.int64(1 << 40), 1.5, True, pair, floats, None, group_size=8)
    assert out.tolist() == [-3, 1 << 40, 1.5, 1, 200, 0.25, 3, 1]


def test_local_memory_sized_at_launch():
    source = """#define SHARED __attribute__((address_space(3)))
        extern SHARED u32 dynamic[];
        KERNEL k(u32 *out, SHARED u32 *given) {
          given[ITEM] = ITEM; dynamic[ITEM] = GROUP; BARRIER();
          out[INDEX] = given[39 - ITEM] + 100 * dynamic[0];
        }"""
    out, shape = np.zeros(80, np.uint32), {"groups": 2, "group_size": 40}
    WAVE32.run(source, out, Local(160), dynamic_local=160, **shape)
    assert out.tolist() == [*range(39, -1, -1), *range(139, 99, -1)]
    with pytest.raises(SimulationError, match="of dynamic local memory, which has 156"):
        WAVE32.run(source, out, Local(160), dynamic_local=156, **shape)
    with pytest.raises(SimulationError, match=r"pass simulate\.Local"):
        WAVE32.run(source, out, out)
    with pytest.raises(SimulationError, match="size of local memory must be an integer"):
        Local(1.5)


@pytest.mark.parametrize("version", [4, 5, 6])
def test_the_grid_is_where_clang_looks_for_it(version):
    source = """#define AMD(name) __builtin_amdgcn_##name()
        KERNEL k(u32 *out) {
          static volatile LOCAL u32 tile[5]; tile[0] = 0;
          u32 all[] = {AMD(grid_size_x), AMD(grid_size_y), AMD(workgroup_size_x),
            AMD(workgroup_size_y), AMD(groupstaticsize), AMD(wavefrontsize)};
          __builtin_memcpy(out, all, sizeof all);
        }"""
    gpu = WAVE64._replace(opt=0, flags=(f"-mcode-object-version={version}",))
    gpu.run(source, out := np.zeros(6, np.uint32), group_size=(7, 3), groups=(2, 5))
    assert out.tolist() == [14, 15, 7, 3, 20, 64]


def test_arrays_may_be_repeated_strided_or_larger_than_a_batch():
    x = np.arange(80_000, dtype=np.float32)
    report = WAVE64.run(SCALE, x[::2], x[::2], -1, global_size=40_000, group_size=192)
    np.testing.assert_array_equal(x, np.arange(80_000) * np.tile([-1, 1], 40_000))
    assert (report.kernel, report.processor, report.wave) == ("scale", "gfx1100", 64)
    assert report.workgroups == 209


def test_variables_last_for_one_launch():
    source = """u32 count = 5;
        KERNEL k(u32 *out) { __atomic_fetch_max(out, __atomic_add_fetch(&count, 1, 0), 0); }"""
    for _ in range(2):
        out = np.zeros(1, np.uint32)
        WAVE32.run(source, out, groups=1000)
        assert out[0] == 32_005


def test_a_failed_launch_changes_no_array():
    out = ones()
    with pytest.raises(SimulationError, match="stores"):
        WAVE32._replace(opt=0).run("KERNEL k(int *p) { p[0] = 0; p[1] = 1 / p[0]; }", out)
    assert (out == 1).all()


def test_a_path_with_debug_information_and_several_kernels(tmp_path):
    path = tmp_path / "kernels.ll"
    path.write_text(WAVE32._replace(opt=0, flags=("-g",)).compile(SCALE + "KERNEL other() {}"))
    assert simulate.kernels(path) == ["scale", "other"]
    simulate.run(str(path), out := ones(), ones(), 3, kernel="scale")
    assert (out == 3).all()
    with pytest.raises(SimulationError, match=r"choose a kernel .* scale, other"):
        simulate.run(path)


def test_the_caller_never_loads_llvm():
    script = (
        "import sys; from devlibs import simulate; "
        "print(simulate.kernels(sys.stdin.read()), 'llvmlite' in sys.modules)"
    )
    said = subprocess.check_output(
        [sys.executable, "-c", script], input=SM80.compile(SCALE), text=True
    )
    assert said == "['scale'] False\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((ones(),), "scale takes 3 arguments, not 1"),
        ((ones(), 1, 1), "argument 1 of scale is a pointer"),
        ((ones(), [1.0], 1), "argument 1 is a list"),
        ((ones(), np.array([None]), 1), "array of numbers"),
        ((ones(), ones().astype(">f4"), 1), "argument 1 is big-endian"),
        ((ones(), ones(), 1.5), "argument 2 of scale has type i32, so it cannot be a"),
        ((ones(), ones(), 1 << 32), "cannot hold 4294967296"),
        (((both := ones(40))[:32], both[8:], 1), "arguments 0 and 1 overlap"),
        ((ones(), ones(0), 1), "argument 1, which has 0"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(SimulationError, match=message):
        WAVE32.run(SCALE, *arguments)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": "scael"}, "did you mean scale"),
        ({"groups": 0}, "groups must be one to three integers of at least 1"),
        ({"group_size": (1, 1, 1, 1)}, "group_size must be"),
        ({"group_size": 2.0}, "group_size must be"),
        ({"group_size": (64, 32)}, "at most 1024 work-items, not 2048"),
        ({"groups": 1, "global_size": 32}, "not both"),
        ({"groups": 1 << 30}, "does not fit in 32 bits"),
        ({"dynamic_local": -1}, "local memory"),
        ({"max_steps": None}, "max_steps must be an integer"),
        ({"allow": ["local_races"]}, "did you mean local_race"),
        ({"allow": "local_race"}, "allow takes a list"),
        ({"allow": None}, "allow takes a list"),
        ({"kernel": 0}, "has no kernel 0; there are scale"),
        ({"approximation": 1 << 40}, "approximation must be from -1024 to 1024"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(SimulationError, match=message):
        WAVE32.run(SCALE, ones(), ones(), 1, **options)


AMDGCN = 'target triple = "amdgcn-amd-amdhsa"\n'
EMPTY = "define amdgpu_kernel void @k() {} {{ ret void }}\n"


@pytest.mark.parametrize(
    ("linked", "message"),
    [
        (b"\x7fELF\x02\x01\xff", 'emit="bitcode"'),
        (b"BC\xc0\xde broken", 'emit="bitcode"'),
        ("not IR\n", 'emit="bitcode"'),
        ("no/such/file.bc", "cannot read no/such/file.bc"),
        (7, "give bitcode, IR text or a path"),
        (AMDGCN, "defines no kernel"),
        (EMPTY.format(""), "only amdgcn and nvptx64"),
        (AMDGCN + EMPTY.format(""), "k is for no processor; link it first"),
        (
            AMDGCN + EMPTY.format('"target-cpu"="gfx906" "target-features"="+wavefrontsize32"'),
            "gfx906 has no wave32 mode",
        ),
    ],
)
def test_bad_modules(linked, message):
    with pytest.raises(SimulationError, match=message):
        simulate.run(linked)
