"""select --flags, for clang."""

import re
import sys

import pytest

from consumers.stock import (
    AMDGCN,
    AWKWARD,
    EXAMPLES,
    HIP_DEVICE,
    KERNELS,
    clang,
    clang_error,
    disassembly,
    embedded,
    flags,
    part_of,
    target_of,
)
from support import attempt, refusal, run, variant_folder

real_tools = pytest.mark.real_tools
BODY = "out[dl_global_id(0)] = dl_sin_f32(dl_wave_scan_add_f32(*out));"
HEADERS = "#include <devlibs/math.h>\n#include <devlibs/wave.h>\n#include <devlibs/workgroup.h>\n"
BUNDLED_KERNELS = {
    "hip": ("-xhip", "__attribute__((global)) void k(float *out)"),
    "opencl": ("-xcl", "kernel void k(global float *out)"),
    "lto": ("-xc", '__attribute__((amdgpu_kernel, visibility("protected"))) void k(float *out)'),
}


def bundled_kernel(consumer, folder):
    language, head = BUNDLED_KERNELS[consumer]
    (folder / "source").write_text(f"{HEADERS}{head} {{ {BODY} }}")
    device = HIP_DEVICE if consumer == "hip" else ()
    return [*device, language, folder / "source", "-O2", "-o", folder / "k"]


@pytest.fixture(scope="module")
def family_dist(bundled_dist, tmp_path_factory):
    return part_of(bundled_dist, tmp_path_factory.mktemp("family") / AWKWARD, "gfx11-generic")


@real_tools
@pytest.mark.parametrize("consumer", KERNELS)
@pytest.mark.parametrize(("cpu", "wave"), [("gfx942:xnack+", 64), ("gfx1151", 64)])
def test_rocm_inlines_for_exact_and_family_variants(moved_rocm, tmp_path, consumer, cpu, wave):
    chosen = flags(moved_rocm, consumer, cpu, "--wave", wave)
    clang(*chosen, *KERNELS[consumer], "-O2", "-o", tmp_path / "k")
    assert target_of(tmp_path / "k") == (cpu, wave)
    assert "s_swappc" not in disassembly(tmp_path / "k")


@real_tools
@pytest.mark.parametrize("consumer", BUNDLED_KERNELS)
def test_any_library_set_works_in_any_code_object_version(family_dist, tmp_path, consumer):
    kernel = bundled_kernel(consumer, tmp_path)
    chosen = flags(family_dist, consumer, "gfx1151")
    clang(*chosen, *kernel)
    assert target_of(tmp_path / "k") == ("gfx1151", 32)
    assert "s_swappc" not in (current := disassembly(tmp_path / "k"))

    assert "amdhsa_code_object_version" in clang_error("-mcode-object-version=4", *chosen, *kernel)
    clang(*flags(family_dist, consumer, "gfx1151", "--code-object-version", 4), *kernel)
    assert (tmp_path / "k").read_bytes()[8] == 2  # The ELF ABI version that stands for 4.
    assert disassembly(tmp_path / "k") != current


@real_tools
@pytest.mark.parametrize("consumer", BUNDLED_KERNELS)
def test_a_later_flag_cannot_change_the_target_unnoticed(bundled_dist, tmp_path, consumer):
    kernel = bundled_kernel(consumer, tmp_path)
    other = "--offload-arch=gfx1101" if consumer == "hip" else "-mcpu=gfx1101"
    wave32, wave64 = (flags(bundled_dist, consumer, "gfx1100", "--wave", w) for w in (32, 64))
    assert "for gfx1100 wave32, and this compile is for wave64" in clang_error(
        *wave32, "-mwavefrontsize64", *kernel
    )
    assert "is for wave32" in clang_error(*wave64, "-mno-wavefrontsize64", *kernel)
    assert "is for another processor" in clang_error(
        *wave32, other, "-c", *kernel[:-2], cwd=tmp_path
    )


@real_tools
@pytest.mark.parametrize("asked", ["gfx90a", "gfx90a:xnack-"])
def test_a_pinned_variant_refuses_another_setting(pinned_dist, asked):
    command = [*flags(pinned_dist, "lto", "gfx90a:xnack+"), f"-mcpu={asked}", "-E", "-xc", "-"]
    assert "another xnack setting" in clang_error(*command, input="")


@real_tools
def test_a_kernel_compiled_for_one_variant_does_not_link_with_another(rocm_dist, tmp_path):
    clang(*flags(rocm_dist, "lto", "gfx1030"), *KERNELS["lto"], "-c", "-o", tmp_path / "k.o")
    link = [*flags(rocm_dist, "lto", "gfx1100"), "k.o"]
    said = clang_error(*link, cwd=tmp_path)
    assert "gfx1030 wave32" in said and "gfx1100 wave32" in said


@real_tools
def test_a_kernel_of_another_code_object_version_does_not_link(rocm_dist, tmp_path):
    plain = [AMDGCN, "-mcpu=gfx1100", "-flto", "-nogpulib", *KERNELS["lto"], "-o", tmp_path / "k"]
    own = variant_folder(rocm_dist, "gfx1100", 32)
    said = clang_error(*plain, "-mcode-object-version=5", own / "libocml.a", own / "libockl.a")
    assert "amdhsa_code_object_version" in said


@real_tools
def test_lto_calls_the_c_math_that_a_set_exports(project, tmp_path):
    project.matrix("gfx1100: 32").library(
        {"a.c": "float sinf(float x) { return 12345 * x; }"}
    ).build()
    source = f"float sinf(float); {BUNDLED_KERNELS['lto'][1]} {{ *out = sinf(*out); }}"
    for chosen in (flags(project.dist, "lto", "gfx1100"), [f"--config={project.folder()}/lto.cfg"]):
        clang(*chosen, "-O2", "-xc", "-", "-o", tmp_path / "k", input=source)
        assert "0x4640e400" in (code := disassembly(tmp_path / "k")) and "v_sin" not in code


@real_tools
@pytest.mark.parametrize(("cpu", "wave"), [("gfx1100", 32), ("gfx1151", 64)])
def test_openmp_takes_ockl_from_the_archives(moved_rocm, tmp_path, cpu, wave):
    chosen = [*flags(moved_rocm, "openmp", cpu, "--wave", wave), "-O2"]
    clang(*chosen, "-c", EXAMPLES / "fat/count.c", cwd=tmp_path)
    clang(*chosen, "count.o", "--no-offloadlib", "-o", "count", cwd=tmp_path)
    code_object = embedded(tmp_path / "count", cpu)
    assert target_of(code_object) == (cpu, wave)
    assert "row_" in (code := disassembly(code_object)) and "s_swappc" not in code


@real_tools
def test_openmp_takes_any_library_set(family_dist, tmp_path):
    source = (EXAMPLES / "fat/count.c").read_text()
    call = source.replace("= __ockl_wfred_add_i32", "= dl_wave_reduce_add_i32")
    (tmp_path / "count.c").write_text(HEADERS + call)
    chosen = flags(family_dist, "openmp", "gfx1151")
    clang(*chosen, "--no-offloadlib", "-O2", "count.c", "-o", "count", cwd=tmp_path)
    code = disassembly(embedded(tmp_path / "count", "gfx1151"))
    assert "row_" in code and "s_swappc" not in code


@real_tools
def test_an_ordinary_openmp_region_gets_our_sine(moved_rocm, tmp_path):
    source = """#include <math.h>
    void f(double *x) {
    #pragma omp target teams distribute parallel for map(x[:256])
      for (int i = 0; i < 256; i++) x[i] = sin(x[i]);
    }"""
    (tmp_path / "f.c").write_text(source)
    device_ir = ["--offload-device-only", "-S", "-emit-llvm", "-o-", tmp_path / "f.c"]
    ir = clang(*flags(moved_rocm, "openmp", "gfx942"), *device_ir)
    assert any(line.startswith("define") and "@__ocml_sin_f64(" in line for line in ir.split("\n"))
    assert "devlibs wave size" in ir


@real_tools
def test_nvidia_variants_link_under_lto(bundled_dist, tmp_path):
    (tmp_path / "k.c").write_text(
        f"{HEADERS}__attribute__((nvptx_kernel)) void k(float *out) {{ {BODY} }}"
    )
    chosen = flags(bundled_dist, "lto", "sm_80")
    clang(*chosen, "-O2", "k.c", "-Wl,--lto-emit-asm", "-o", "k.ptx", cwd=tmp_path)
    ptx = (tmp_path / "k.ptx").read_text()
    assert ".target sm_80" in ptx and "shfl.sync" in ptx and ".extern" not in ptx


@real_tools
def test_a_library_built_beside_rocms_reaches_every_language(project, rocm_bitcode, tmp_path):
    project.matrix("gfx1100: [32]")
    for name in ("ocml", "ockl"):
        project.write(f"libs/{name}/library.yaml", f'sources: ["{rocm_bitcode}/{name}.bc"]')
    source = "float __ocml_sin_f32(float); float mine(float x) { return __ocml_sin_f32(x); }"
    project.library({"mine.c": source}, "needs: [ocml]").build()
    for consumer, declaration in (("hip", 'extern "C" __attribute__((device))'), ("opencl", "")):
        kernel = bundled_kernel(consumer, tmp_path)
        head = BUNDLED_KERNELS[consumer][1]
        text = f"{declaration} float mine(float);\n{head} {{ *out = mine(*out); }}"
        (tmp_path / "source").write_text(text)
        clang(*flags(project.dist, consumer, "gfx1100"), *kernel)
        assert "v_fma" in disassembly(tmp_path / "k")


def test_a_family_serves_its_members_where_it_stands(family_dist):
    folder = variant_folder(family_dist, "gfx11-generic", 32)
    assert str(folder / "libwave.a") in flags(family_dist, "lto", "gfx1151")


@real_tools
def test_openmp_needs_no_rocm_and_keeps_its_runtime(family_dist, tmp_path):
    chosen = flags(family_dist, "openmp", "gfx1151")
    clang(*chosen, "-O2", "-c", EXAMPLES / "fat/count.c", cwd=tmp_path)
    assert "-lompdevice" in attempt("clang-22", "-###", *chosen, "count.o", cwd=tmp_path).stderr


@real_tools
@pytest.mark.parametrize("consumer", [*KERNELS, "openmp"])
def test_an_older_clang_is_told_which_it_needs(moved_rocm, tmp_path, consumer):
    kernel = KERNELS.get(consumer, [EXAMPLES / "fat/count.c"])
    done = attempt("clang-19", *flags(moved_rocm, consumer, "gfx1100"), *kernel, cwd=tmp_path)
    assert done.returncode == 1 and re.search(r"needs?.clang.22.or.later", done.stderr), done.stderr


@real_tools
@pytest.mark.parametrize("consumer", KERNELS)
@pytest.mark.parametrize(
    ("cpu", "feature", "sign"),
    [("gfx1100", "+cumode", "workgroup_processor_mode 0"), ("gfx942", "+tgsplit", "tg_split 1")],
)
def test_a_mode_reaches_the_code(moved_rocm, tmp_path, consumer, cpu, feature, sign):
    def descriptors(*mattr):
        clang(*flags(moved_rocm, consumer, cpu, *mattr), *KERNELS[consumer], "-o", tmp_path / "k")
        return run("llvm-objdump-22", "-D", "-j.rodata", tmp_path / "k")

    assert sign in descriptors("--mattr", feature) and sign not in descriptors()


@real_tools
def test_a_mode_reaches_the_librarys_code_at_O0(moved_rocm, tmp_path):
    def waits(*mattr):
        clang(*flags(moved_rocm, "lto", "gfx1100", *mattr), *KERNELS["lto"], "-o", tmp_path / "k")
        return disassembly(tmp_path / "k")

    assert "<__ockl_" in waits() and "<__ockl_" not in waits("--mattr=+precise-memory")


@real_tools
def test_a_feature_with_no_option_of_its_own_reaches_the_kernel(moved_rocm):
    chosen = flags(moved_rocm, "opencl", "gfx1100", "--mattr=+unaligned-access-mode")
    assert "+unaligned-access-mode" in clang(*chosen, *KERNELS["opencl"], "-S", "-emit-llvm", "-o-")


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("--mcpu sm_80 --flags hip", "no hip for sm_80"),
        ("--mcpu sm_80 --flags lto --code-object-version 5", "no choice of code object"),
        ("--mcpu gfx11-generic --flags lto --code-object-version 5", "needs code object version 6"),
        ("--mcpu gfx1100 --flags hip --mattr +real-true16", "no option that gives +real-true16"),
        ("--mcpu gfx1100 --flags triton --mattr +cumode", "no choice of +cumode"),
        ("--mcpu gfx1100 --flags lto --keep-rocm", "leave out --keep-rocm"),
        ("--mcpu gfx11-generic --flags triton", "ask for one of its processors"),
        ("--mcpu gfx1100 --wave 64 --flags triton", "in wave32 only"),
        ("--mcpu gfx1100 --code-object-version 5", "goes with --flags"),
    ],
)
def test_impossible_requests_are_refused(bundled_dist, request_, cause):
    assert cause in refusal("select", "--dist", bundled_dist, *request_.split())


def test_triton_is_not_given_a_pinned_variant(pinned_dist):
    said = refusal("select", "--dist", pinned_dist, "--mcpu=gfx90a:xnack+", "--flags=triton")
    assert "Triton pins no feature" in said


def test_a_plain_select_loads_none_of_this(bundled_dist):
    script = """import sys; from devlibs.cli import main
main(); print(*sys.modules)"""
    loaded = run(sys.executable, "-c", script, "select", "--dist", bundled_dist, "--mcpu", "gfx900")
    assert not {"devlibs.consumers", "devlibs.llvm.toolchain", "dataclasses"} & set(loaded.split())
