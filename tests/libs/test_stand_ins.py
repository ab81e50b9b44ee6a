"""The ockl and libdevice functions that have no row in the math table."""

import re

import numpy as np
import pytest

from devlibs import Multilib, simulate
from support import ir_of

pytestmark = pytest.mark.real_tools

LANES = 64
_DEFINITION = re.compile(r"^define (?!internal).*?(<\d+ x \w+>|\w+) @(\w+)\((.*)\)", re.M)
_PARAMETER = re.compile(r"(?:^|, )(<\d+ x \w+>|\w+)")


def functions_of(dist, cpu, library, pattern):
    """Each one's name, result and parameters, as IR types."""
    code = ir_of(Multilib(dist).select(cpu).directory / f"{library}.bc")
    found = (
        (name, result, _PARAMETER.findall(listed))
        for result, name, listed in _DEFINITION.findall(code)
    )
    return [each for each in found if re.fullmatch(pattern, each[0])]


def module(functions, vendor):
    """A kernel for each function. A work-item has four words, for its arguments and the result."""
    triple, convention, item = {
        "amd": ("amdgcn-amd-amdhsa", "amdgpu_kernel", "llvm.amdgcn.workitem.id.x"),
        "nvidia": ("nvptx64-nvidia-cuda", "ptx_kernel", "llvm.nvvm.read.ptx.sreg.tid.x"),
    }[vendor]
    lines = [f'target triple = "{triple}"', f"declare i32 @{item}()"]
    for name, result, parameters in functions:
        lines += [f"declare {result} @{name}({', '.join(parameters)}) convergent"]
        lines += [
            f"define {convention} void @k{name}(ptr addrspace(1) %rows) convergent {{",
            f"%item = call i32 @{item}()",
        ]
        for n, type_ in enumerate(parameters or [""]):
            lines += [
                f"%p{n} = getelementptr [4 x i64], ptr addrspace(1) %rows, i32 %item, i32 {n}"
            ]
            lines += [f"%a{n} = load {type_}, ptr addrspace(1) %p{n}"] * bool(type_)
        listed = ", ".join(f"{type_} %a{n}" for n, type_ in enumerate(parameters))
        lines += [
            f"%r = call {result} @{name}({listed})",
            f"store {result} %r, ptr addrspace(1) %p0",
            "ret void }",
        ]
    return "\n".join(lines).encode()


def words(random, name, type_):
    if type_ in ("half", "float", "double", "<2 x half>"):
        # Quarters, so that sums are exact in any order and conversions meet ties.
        dtype = np.dtype({"float": "f4", "double": "f8"}.get(type_, "f2"))
        return (
            (random.integers(1, 24, LANES * 8 // dtype.itemsize) / 4).astype(dtype).view(np.uint64)
        )
    if type_ == "i1" and "fdot" in name:
        return np.zeros(LANES, np.uint64)  # Without the instruction, ROCm's does not saturate.
    if type_ == "i1" or re.search("wf(any|all|same)", name):
        return np.full(LANES, random.integers(2), np.uint64)
    if "wfbcast" in name and type_ == "i32":
        return np.full(LANES, 5, np.uint64)
    values = random.integers(0, 2**64, LANES, np.uint64)
    values[:4] = [0, 1, 2**64 - 1, 2**63 + 2**31]
    return values


def assert_same_results(functions, ours, theirs, random):
    assert len(functions) > 50
    for name, _, parameters in functions:
        for _ in range(4):
            rows = np.zeros((LANES, 4), np.uint64)
            for n, type_ in enumerate(parameters):
                rows[:, n] = words(random, name, type_)
            mine = rows.copy()
            for code, array in ((ours, mine), (theirs, rows)):
                simulate.run(code, array, kernel=f"k{name}", group_size=LANES)
            np.testing.assert_array_equal(mine, rows, name)


def test_ockl_gives_rocms_results(bundled_dist, rocm_dist, random):
    # gfx900 has no dot instructions, which the simulator does not model.
    functions = functions_of(
        bundled_dist, "gfx900", "ockl", r"__ockl_(?!get_|fprintf|atomic|\w+ctr)\w+"
    )
    linked = (
        Multilib(d).link(module(functions, "amd"), "gfx900", emit="bitcode")
        for d in (bundled_dist, rocm_dist)
    )
    assert_same_results(functions, *linked, random)


@pytest.mark.parametrize("version", [4, 5])
def test_work_item_queries_give_rocms_results(bundled_dist, rocm_dist, tmp_path, version):
    by_dimension = "local_id local_size group_id num_groups global_size global_id global_offset enqueued_local_size"
    calls = [f"get_{name}({dim})" for name in by_dimension.split() for dim in range(4)]
    calls += ["get_local_linear_id()", "get_global_linear_id()", "get_work_dim()"]
    source = tmp_path / "k.c"
    source.write_text(
        "".join(f"unsigned long __ockl_get_{name}(unsigned);" for name in by_dimension.split())
        + "unsigned long __ockl_get_local_linear_id(void), __ockl_get_global_linear_id(void);"
        + "unsigned __ockl_get_work_dim(void); __attribute__((amdgpu_kernel)) void k(long *out) {"
        + f"out += {len(calls)} * __ockl_get_global_linear_id();"
        + "".join(f"*out++ = __ockl_{call};" for call in calls)
        + "}"
    )
    found = np.full((2, 7 * 5 * 3, len(calls)), -1)
    for dist, out in zip((bundled_dist, rocm_dist), found, strict=True):
        linked = Multilib(dist).link(source, "gfx1100", emit="bitcode", code_object_version=version)
        simulate.run(
            linked, out, global_size=(7, 5, 3), group_size=(4, 2, 2), global_offset=(100, 20, 3)
        )
    assert (found >= 0).all()
    np.testing.assert_array_equal(*found)


def test_nvmath_gives_libdevices_results(bundled_dist, libdevice_dist, random):
    exact = r"(?!.sub)\w+(_r[nzdu]|_as_\w+|2(hi|lo)int|int2double)|is\w+|finitef|signbit.|saturatef|byte_perm"
    integer = r"(u|ll|ull)?(min|max|abs|mul\w+|r?hadd)|(clz|popc|brev)(ll)?"
    functions = functions_of(bundled_dist, "sm_80", "nvmath", f"__nv_({exact}|{integer})")
    linked = (
        Multilib(d).link(module(functions, "nvidia"), "sm_90", emit="bitcode")
        for d in (bundled_dist, libdevice_dist)
    )
    assert_same_results(functions, *linked, random)


@pytest.mark.parametrize(
    ("name", "type_", "operands", "expected"),
    [
        ("fsub_rn", "float", [1.5, 4], -2.5),
        ("dsub_rn", "double", [1.5, 4], -2.5),
        ("ffs", "i32", [0], 0),
        ("ffs", "i32", [40], 4),
        ("sad", "i32", [-3, 4, 10], 17),
        ("usad", "i32", [-3, 4, 10], 3),
        ("fast_fdividef", "float", [3, 4], 0.75),
        ("fast_powf", "float", [4, 1.5], 8),
        ("fast_tanf", "float", [np.pi / 4], 1),
    ],
)
def test_nvmath_where_libdevice_cannot_be_simulated(bundled_dist, name, type_, operands, expected):
    kernel = module([(f"__nv_{name}", type_, [type_] * len(operands))], "nvidia")
    row = np.zeros(4, np.uint64).view({"float": "f4", "double": "f8", "i32": "i4"}[type_])
    row[:: 8 // row.itemsize][: len(operands)] = operands
    simulate.run(Multilib(bundled_dist).link(kernel, "sm_80", emit="bitcode"), row, group_size=1)
    assert row[0] == pytest.approx(expected)


@pytest.mark.parametrize("vendor_first", [False, True])
def test_a_vendors_set_adds_what_is_left_out(bundled_dist, rocm_dist, libdevice_dist, vendor_first):
    for vendor, dist, cpu, names in (
        ("amd", rocm_dist, "gfx1100", ["__ocml_tgamma_f32", "__ocml_native_recip_f32"]),
        ("nvidia", libdevice_dist, "sm_90", ["__nv_tgammaf", "__nv_frcp_rz"]),
    ):
        libs = Multilib([dist, bundled_dist] if vendor_first else [bundled_dist, dist])
        kernels = module([(name, "float", ["float"]) for name in names], vendor)
        is_ours = b"lgamma_table" in libs.link(kernels, cpu, emit="ir")
        assert is_ours == (vendor == "nvidia" and not vendor_first)
