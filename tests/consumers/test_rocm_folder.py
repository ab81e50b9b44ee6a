"""A variant's folder as clang's --rocm-device-lib-path."""

import re

import pytest

from consumers.stock import (
    AMDGCN,
    HIP_DEVICE,
    KERNELS,
    clang,
    clang_error,
    disassembly,
    flags,
    target_of,
)
from support import variant_folder

pytestmark = pytest.mark.real_tools
VARIANTS = [("gfx90a", 64), ("gfx942", 64)]
VARIANTS += [(cpu, wave) for cpu in ("gfx1030", "gfx1100", "gfx1201") for wave in (32, 64)]
LANGUAGES = pytest.mark.parametrize("language", ["hip", "opencl"])


def compile_for(language, folder, cpu, wave):
    target = [f"--offload-arch={cpu}"] if language == "hip" else [AMDGCN, f"-mcpu={cpu}"]
    size = "-mwavefrontsize64" if wave == 64 else "-mno-wavefrontsize64"
    return [f"--rocm-device-lib-path={folder}", *target, size, *KERNELS[language]]


@LANGUAGES
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("cpu", "wave"), VARIANTS)
def test_scans_and_math_compile(rocm_dist, tmp_path, language, level, cpu, wave):
    command = compile_for(language, variant_folder(rocm_dist, cpu, wave), cpu, wave)
    clang(*command, level, "-o", tmp_path / "k")
    assert target_of(tmp_path / "k") == (cpu, wave)
    assert "row_shr" in disassembly(tmp_path / "k")


def test_the_stock_folder_cannot_compile_that_kernel_at_O0(rocm_bitcode, tmp_path):
    command = compile_for("hip", rocm_bitcode, "gfx1100", 32)
    assert "dpp" in clang_error(*command, "-O0", "-o", tmp_path / "k").lower()


@LANGUAGES
@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-O3", "-Os"])
@pytest.mark.parametrize(("built", "asked"), [(32, 64), (64, 32)])
def test_the_other_wave_size_is_an_error(rocm_dist, tmp_path, language, level, built, asked):
    command = compile_for(language, variant_folder(rocm_dist, "gfx1100", built), "gfx1100", asked)
    said = clang_error(*command, level, "-o", tmp_path / "k")
    assert "devlibs wave size" in said and f"wave{asked}" in said and f"wave{built}" in said


@LANGUAGES
@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("built", "asked"), [("gfx1100", "gfx1101"), ("gfx11-generic", "gfx1201")])
def test_another_processor_is_an_error(rocm_dist, tmp_path, language, level, built, asked):
    command = compile_for(language, variant_folder(rocm_dist, built, 32), asked, 32)
    said = clang_error(*command, level, "-o", tmp_path / "k")
    assert f"cannot find ROCm device library for {asked}" in said


def test_a_family_folder_serves_its_members_and_inlines(rocm_dist, tmp_path):
    command = compile_for("hip", variant_folder(rocm_dist, "gfx11-generic", 32), "gfx1151", 32)
    clang(*command, "-O2", "-o", tmp_path / "k")
    assert target_of(tmp_path / "k") == ("gfx1151", 32)
    assert "s_swappc" not in disassembly(tmp_path / "k")


READ_CONTROLS = """
extern constant bool __oclc_finite_only_opt, __oclc_unsafe_math_opt, __oclc_wavefrontsize64;
extern constant bool __oclc_correctly_rounded_sqrt32, __oclc_daz_opt;
extern constant int __oclc_ABI_version, __oclc_ISA_version;
kernel void k(volatile global int *o) {
  *o = __oclc_finite_only_opt; *o = __oclc_unsafe_math_opt; *o = __oclc_correctly_rounded_sqrt32;
  *o = __oclc_ABI_version; *o = __oclc_ISA_version; *o = __oclc_wavefrontsize64;
  *o = __oclc_daz_opt;
}"""


@pytest.mark.parametrize(
    ("option", "controls"),
    [
        ("-O2", [0, 0, 0, 600]),
        ("-cl-finite-math-only", [1, 0, 0, 600]),
        ("-cl-unsafe-math-optimizations", [0, 1, 0, 600]),
        ("-cl-fp32-correctly-rounded-divide-sqrt", [0, 0, 1, 600]),
        ("-mcode-object-version=4", [0, 0, 0, 400]),
        ("-mcode-object-version=5", [0, 0, 0, 500]),
    ],
)
def test_clangs_own_flags_set_the_controls(rocm_dist, option, controls):
    folder = f"--rocm-device-lib-path={variant_folder(rocm_dist, 'gfx1100', 32)}"
    command = [AMDGCN, "-mcpu=gfx1100", folder, "-O2", "-S", "-emit-llvm", "-o-", "-xcl", "-"]
    stored = re.findall(r"store volatile i32 (\S+),", clang(option, *command, input=READ_CONTROLS))
    assert stored[:7] == [str(value) for value in (*controls, 11000, 0, 0)]


def test_those_controls_reach_the_libraries(rocm_dist):
    command = [
        *flags(rocm_dist, "hip", "gfx1100"),
        *KERNELS["hip"],
        "-O2",
        "-S",
        "-emit-llvm",
        "-o-",
    ]
    old, new = (clang(*command, f"-mcode-object-version={version}") for version in (4, 5))
    assert "dispatch.ptr" in old and "implicitarg.ptr" not in old
    assert "implicitarg.ptr" in new


def test_openmp_refuses_the_other_wave_size_too(rocm_dist, tmp_path):
    folder = f"--rocm-device-lib-path={variant_folder(rocm_dist, 'gfx1100', 64)}"
    command = ["-fopenmp", "--offload-arch=gfx1100", folder, "-c", "-xc", "-", "-o", tmp_path / "k"]
    assert "devlibs wave size" in clang_error(*command, input="")


STUBS = {name: f"float __{name}_f(float x) {{ return x; }}" for name in ("ocml", "ockl")}


def test_a_project_that_pins_options_refuses_what_it_cannot_honour(project):
    project.matrix("gfx1100: [32]", "options: {finite_only: true, code_object_version: 5}")
    for name, source in STUBS.items():
        project.library({"f.c": source}, name=name)
    project.build()
    command = [*HIP_DEVICE, "-S", "-o-", "-xhip", "-"]
    folder = ["--offload-arch=gfx1100", f"--rocm-device-lib-path={project.folder()}", *command]
    said = clang_error(*folder, "-mcode-object-version=5", input="")
    assert "this compile has finite_only off" in said
    assert "amdhsa_code_object_version" in clang_error(*folder, "-ffinite-math-only", input="")
    made = clang(*flags(project.dist, "hip", "gfx1100"), "-ffinite-math-only", *command, input="")
    assert ".amdhsa_code_object_version 5" in made
