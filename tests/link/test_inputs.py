"""What clang accepts: the vendors' headers, offload containers, and other hosts' habits."""

import contextlib
import importlib.util
import os
import re
from importlib.metadata import files
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from devlibs import DevlibsError, InputError, LinkError, Multilib
from devlibs.llvm import bridges, offload
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.signatures import signature
from support import DEVLIBS, Project, attempt, devlibs, ir_of, refusal, run

from .kernels import kernel

pytestmark = pytest.mark.real_tools

BARE = """extern "C" __attribute__((device)) int wave_size(), helper();
extern "C" __attribute__((global)) void k(int *p) { *p = wave_size() + HELP; }"""
HELPER = 'extern "C" __attribute__((device)) int helper() { return 100; }'
HIP = ("clang-22", "-nogpuinc", "-nogpulib", "-O2", "-xhip", "-c")
BOTH = ("--offload-arch=gfx90a", "--offload-arch=gfx1100")


def backends():
    """Triton's wheel holds HIP's and CUDA's headers."""
    return Path(importlib.util.find_spec("triton").origin).parent / "backends"


def hip_flags():
    return [f"--rocm-path={backends()}/amd", "--hip-version=7.1.0"]


def libdevice():
    return next(f.locate() for f in files("nvidia-nvvm") if f.name == "libdevice.10.bc")


def test_hip_with_its_own_headers(rocm_dist, tmp_path):
    (source := tmp_path / "k.hip").write_text("""#include <hip/hip_runtime.h>
        __global__ void k(float **p) {
          *p = (float *)malloc(8); **p = sinf(threadIdx.x) + __cosf(blockIdx.x); printf("%f", **p); free(p[1]);
        }""")
    assembly = Multilib(rocm_dist).link(source, "gfx1100", emit="asm", flags=hip_flags()).decode()
    assert "__ockl_dm_alloc" in assembly and assembly.count("v_cos_f32") == 1
    assert "v_sin_f32" not in assembly
    with pytest.raises(LinkError, match=r"(?s)hip_runtime.h' file not found.*--rocm-path"):
        Multilib(rocm_dist).link(source, "gfx1100")


def test_cuda_with_and_without_its_own_headers(tmp_path):
    project = Project(tmp_path).matrix("sm_90: 32")
    project.write("libs/device/library.yaml", f"sources: [{libdevice()}]")
    project.build()
    libs = Multilib(project.dist)
    bare = project.write("bare.cu", "__global__ void k(double *p) { *p = __builtin_exp(*p); }")
    assert b"fma.rn.f64" in libs.link(bare, "sm_90")
    # clang includes one header of cuRAND's, which the wheel lacks and the kernel does not use.
    project.write("include/curand_mtgp32_kernel.h", "")
    flags = [f"--cuda-path={backends()}/nvidia", f"-I{tmp_path}/include"]
    real = project.write("k.cu", "__global__ void k(float *p) { p[threadIdx.x] = sqrtf(*p); }")
    assert b"sqrt.rn.f32" in libs.link(real, "sm_90", flags=flags)
    flushing = [*flags, "-fgpu-flush-denormals-to-zero"]
    assert b"sqrt.rn.ftz.f32" in libs.link(real, "sm_90", flags=flushing)


def declarations_in(command, header, prefix):
    """The signature of every library function that a header declares, as clang lowers it."""
    names = set(re.findall(rf"\b({prefix}\w+) *\(", run(*command, "-E", "-", input=header)))
    uses = "".join(f"*p = (void *)&{name};" for name in sorted(names))
    source = f"{header}\n__attribute__((global)) void k(void *volatile *p) {{ {uses} }}"
    module = Module.parse(run(*command, "-S", "-emit-llvm", "-", "-o", "-", input=source))
    return {name: signature(module, module.symbols[name]) for name in names}


def unbridged(declared, libraries):
    modules = [Module.parse(ir_of(path)) for path in libraries]
    defined = {f.name: signature(module, f) for module in modules for f in module.functions()}
    assert len(declared.keys() & defined.keys()) > 300
    return {n for n in declared if n in defined and not bridges.can_bridge(declared[n], defined[n])}


def test_every_declaration_in_hips_and_clangs_headers(rocm_bitcode):
    command = ("clang-22", "--offload-device-only", "-nogpulib", "-w")
    hip = (*command, *hip_flags(), "--offload-arch=gfx1100", "--no-gpu-bundle-output", "-xhip")
    header = "#include <hip/hip_runtime.h>\n#include <hip/amd_detail/hip_fp16_math_fwd.h>"
    declared = declarations_in(hip, header, "__oc[mk]l_")
    for folder in (rocm_bitcode, backends() / "amd/lib"):
        # The header passes two 16-bit exponents where the library reads two of 32 bits.
        assert unbridged(declared, [folder / "ocml.bc", folder / "ockl.bc"]) == {"__ocml_pown_2f16"}
    cuda = (*command, "-nogpuinc", "--offload-arch=sm_90", "-DCUDA_VERSION=12000", "-xcuda")
    header = (
        "#define __device__ __attribute__((device))\n#include <__clang_cuda_libdevice_declares.h>"
    )
    assert unbridged(declarations_in(cuda, header, "__nv_"), [libdevice()]) == set()


@pytest.fixture(scope="module")
def containers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("containers")
    bundled = ("--offload-device-only", "--gpu-bundle-output")
    forms = {
        "object": ("--no-offload-new-driver",),
        "new driver's object": ("--offload-new-driver",),
        "bundle": bundled,
        "compressed": (*bundled, "--offload-compress"),
        "text": (*bundled, "-S", "-emit-llvm"),
    }
    for name, flags in forms.items():
        for stem, source in (("k", BARE), ("helper", HELPER)):
            output = folder / f"{stem} {name}"
            (path := folder / f"{stem}.hip").write_text(LAUNCH + source)
            run(*HIP, *BOTH, "-fgpu-rdc", *flags, "-DHELP=helper()", path, "-o", output)
    return folder


LAUNCH = 'struct dim3 {}; extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);'


@pytest.mark.parametrize("form", ["object", "new driver's object", "bundle", "compressed", "text"])
def test_offload_containers(small_dist, containers, tmp_path, form):
    libs, kernels, helper = (
        Multilib(small_dist),
        containers / f"k {form}",
        containers / f"helper {form}",
    )
    run("llvm-ar-22", "rcS", archive := tmp_path / "lib.a", helper)
    assert b"store i32 132" in libs.link([kernels, helper], "gfx1100", emit="ir")
    assert b"store i32 164" in libs.link([kernels, archive], "gfx90a", emit="ir")
    with pytest.raises(InputError, match=r"holds code for gfx.* choose one with --mcpu"):
        libs.link(kernels)
    with pytest.raises(InputError, match="none of it runs on gfx1030"):
        libs.link(kernels, "gfx1030", 64)
    assert "gfx1100 and gfx90a" in devlibs("check", kernels, archive)


def test_check_holds_a_bundle_against_the_variant_that_it_is_for(small_dist, containers):
    narrow, wide = (Multilib(small_dist).select("gfx1100", w).archives[0] for w in (32, 64))
    assert "liblib.a: gfx1100 wave32" in devlibs("check", containers / "k object", narrow)
    assert "mixed wave sizes" in refusal("check", containers / "k object", wide)
    other = Multilib(small_dist).select("gfx1030", 64).archives[0]
    assert "mixed processors" in refusal("check", containers / "k object", other)


def test_finished_code_is_checked_and_not_linked(small_dist, tmp_path):
    (tmp_path / "k.hip").write_text(LAUNCH + "__attribute__((global)) void k() {}")
    run(*HIP, *BOTH, "k.hip", cwd=tmp_path)
    assert "gfx1100 and gfx90a wave32 and wave64" in devlibs("check", tmp_path / "k.o")
    with pytest.raises(
        InputError, match="holds finished code, not bitcode; compile it with -fgpu-rdc"
    ):
        Multilib(small_dist).link(tmp_path / "k.o", "gfx1100")


@settings(max_examples=300)
@given(st.sampled_from(["object", "new driver's object", "bundle", "compressed"]), st.data())
def test_a_damaged_container_is_read_or_refused(containers, form, data):
    content = bytearray((containers / f"helper {form}").read_bytes())
    magic = re.search(rb"__CLANG|CCOB|\x10\xff\x10\xad", content).start()
    near = st.integers(magic, magic + 200) | st.integers(-900, 64)
    for _ in range(3):
        content[data.draw(near)] = data.draw(st.integers(0, 255))
    with contextlib.suppress(DevlibsError):
        assert all(len(image.data) < 10**6 for image in offload.images(bytes(content)))


def test_a_windows_host(small_dist, tmp_path):
    flags = ("--target=x86_64-pc-windows-msvc", "--offload-device-only", "--no-gpu-bundle-output")
    run(
        *HIP,
        *flags,
        "-emit-llvm",
        BOTH[1],
        "-DHELP=helper()",
        "-",
        "-o",
        tmp_path / "k.bc",
        input=BARE,
    )
    (tmp_path / "helper.hip").write_text(HELPER)
    assert "i32 2}" in re.search(r'"wchar_size".*', ir_of(tmp_path / "k.bc"))[0]
    assert b"store i32 132" in Multilib(small_dist).link(
        [tmp_path / "k.bc", tmp_path / "helper.hip"], emit="ir"
    )


@pytest.mark.parametrize("form", [("-c",), ("-S",)])
def test_llvm_23s_triple_for_one_processor(small_dist, tmp_path, form):
    prefix = Path(os.environ["DEVLIBS_TEST_LLVM23"])
    source = (
        "int wave_size(void); __attribute__((amdgpu_kernel)) void k(int *p) { *p = wave_size(); }"
    )
    command = (prefix / "bin/clang-23", "--target=amdgpu11.00-amd-amdhsa", "-nogpulib", "-O2")
    flags = ("-fdenormal-fp-math=preserve-sign", "-emit-llvm", *form, "-xc")
    run(*command, *flags, "-", "-o", path := tmp_path / "k", input=source)
    linked = Multilib(small_dist, llvm=prefix).link(path, emit="asm").decode()
    assert "gfx1100" in linked and "swappc" not in linked and re.search(r"v\d, 32\b", linked)
    (tmp_path / "k.hsaco").write_bytes(Multilib(small_dist, llvm=prefix).link(path))
    assert (
        devlibs("check", path, tmp_path / "k.hsaco", "--llvm", prefix).count("gfx1100 wave32") == 2
    )
    with pytest.raises(
        InputError, match=r"is (bitcode|IR text) from LLVM 23, which LLVM 22 cannot"
    ):
        Multilib(small_dist).link(path)
    with pytest.raises(DevlibsError, match="LLVM 22 does not know gfx1154; pass --llvm"):
        Multilib(small_dist).link(kernel(), "gfx1154")


def test_a_failure_of_llvm_is_one_line_unless_asked(small_dist, tmp_path):
    body = "call void @llvm.amdgcn.s.sleep.var(i32 %n)"
    (tmp_path / "k.ll").write_text(kernel(body, name="sleeper"))
    command = (
        "link",
        tmp_path / "k.ll",
        "--dist",
        small_dist,
        "--mcpu",
        "gfx90a",
        "-o",
        os.devnull,
    )
    for engine, more in (("libLLVM", ()), ("llvmlite", ("--no-system-llvm",))):
        said = refusal(*command, *more)
        assert said.count("\n") == 1 and "sleeper" in said and "--verbose" in said
        verbose = attempt(*DEVLIBS, *command, *more, "--verbose").stderr
        assert verbose.startswith(f"using LLVM 22 through {engine}") and "Running pass" in verbose
