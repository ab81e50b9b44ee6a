"""Our link of ROCm's libraries, beside clang's with the stock ones."""

import re

import pytest

from devlibs import LLVMError, Multilib
from devlibs.inspection import codegen
from devlibs.llvm import workers
from devlibs.llvm.engine import LinkInput
from devlibs.llvm.toolchain import Toolchain
from devlibs.store.archives import read_archives
from support import run

pytestmark = pytest.mark.real_tools

KERNELS = {
    "f32": "p[i] = sin(p[i]) + exp(p[i + 1]) * pow(p[i], p[i + 2]);",
    "f64": "d[i] = log(d[i]) + atan2(d[i], d[i + 1]) + sqrt(d[i + 2]);",
    "wave": "n[i] = sub_group_scan_inclusive_add(n[i]) + work_group_reduce_max(n[i]);",
    "items": "n[get_global_linear_id()] = get_local_size(1) + get_num_groups(2) + get_work_dim();",
    "hip_printf": "__ockl_printf_append_args(__ockl_printf_begin(0), 1, n[i], 0, 0, 0, 0, 0, 0, 1);",
    "printf": 'printf("%d %f", n[0], 1.5f);',
}
SOURCE = """
ulong __ockl_printf_begin(ulong);
ulong __ockl_printf_append_args(ulong, uint, ulong, ulong, ulong, ulong, ulong, ulong, ulong, uint);
kernel void k(global float *p, global double *d, global int *n) {{
  size_t i = get_global_id(0);
  {}
}}"""
FAMILIES = [
    *[(cpu, 64) for cpu in ("gfx906", "gfx90a", "gfx942")],
    *[(cpu, wave) for cpu in ("gfx1010", "gfx1030", "gfx1100", "gfx1201") for wave in (32, 64)],
    ("gfx1250", 32),
]


def cost(assembly):
    # clang keeps a second copy of each OpenCL kernel, which never runs and should not count.
    assembly = re.sub(
        r"Begin function __clang_ocl_kern_imp.*?End function", "", assembly, flags=re.S
    )
    registers = [
        max(map(int, re.findall(rf"\.{kind}_count: +(\d+)", assembly))) for kind in ("vgpr", "sgpr")
    ]
    return *registers, len(re.findall(r"^\t[a-z]", assembly, re.M))


@pytest.mark.parametrize(("cpu", "wave"), FAMILIES)
def test_kernels_link_at_o0_and_cost_no_more_at_o2(rocm_dist, rocm_bitcode, tmp_path, cpu, wave):
    libs = Multilib(rocm_dist)
    stock = [
        "clang-22",
        "--target=amdgcn-amd-amdhsa",
        "-cl-std=CL2.0",
        "-O2",
        f"-mcpu={cpu}",
        "-S",
        "-o",
        "-",
    ]
    stock += ["-mwavefrontsize64"] if wave == 64 else []
    stock += [f"--rocm-device-lib-path={rocm_bitcode}"]
    options = {"flags": ["-cl-std=CL2.0"], "rounded_sqrt": False}  # As clang has it for OpenCL.
    for name, body in KERNELS.items():
        (source := tmp_path / f"{name}.cl").write_text(SOURCE.format(body))
        assert b"k.kd" in libs.link(source, cpu, wave, opt=0, emit="object", **options)
        vgprs, sgprs, instructions = cost(
            libs.link(source, cpu, wave, emit="asm", **options).decode()
        )
        if cpu == "gfx1250":  # This ROCm has no control file for it, so clang refuses.
            continue
        if name == "printf":
            # clang leaves OpenCL's printf undefined unless it links again after optimising, and
            # then does not inline it. Vector registers are allocated in fours at the least.
            limit = cost(run(*stock, "-Xclang", "-mlink-builtin-bitcode-postopt", source))
            vgprs -= (vgprs - 1) % 4
        else:
            limit = cost(run(*stock, source))
        assert vgprs <= limit[0] and sgprs <= limit[1] and instructions <= limit[2] * 1.02, name


def test_sine_brings_only_what_it_needs(rocm_dist):
    source = "declare float @__ocml_sin_f32(float)\ndefine float @f(float %x) { %y = call float @__ocml_sin_f32(float %x) ret float %y }"
    stages = {}
    Multilib(rocm_dist).link(source, "gfx1100", emit="ir", on_stage=stages.__setitem__)
    stage, ir = list(stages.items())[1]
    assert stage.count("ocml(") <= 5 and "ockl" not in stage
    assert all(
        re.search("sin|trigred|fmuladd|^f$", name)
        for name in re.findall(r"^define .*@(\w+)", ir, re.M)
    )


def test_code_that_trips_a_false_assertion_in_llvmlite(rocm_dist):
    """ockl's allocator on its own, at -O0 on gfx11 in wave64."""
    manifest = Multilib(rocm_dist).select("gfx1100", 64).manifest
    ockl = next(each for each in read_archives(manifest) if each.library == "ockl")
    part = LinkInput(ockl.bitcode(ockl.symbols["__ockl_dm_alloc"]), [])

    def generate(toolchain):
        trial = codegen.CodegenJob(manifest.variant, toolchain, {}, [0])
        return workers.run(codegen.generate, [part], trial)

    with pytest.raises(LLVMError, match="assertion"):
        generate(Toolchain())
    assert Toolchain().attempt(generate)["__ockl_dm_alloc"].instructions > 1000
