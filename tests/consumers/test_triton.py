"""Triton, which compiles without a GPU."""

import json

import pytest

from consumers.stock import part_of, select, target_of, triton
from support import attempt, refusal, variant_folder

pytestmark = pytest.mark.real_tools


def extern_libs(dist, arch):
    return json.loads(select(dist, "triton", arch))


def test_libdevice_kernels_use_our_bitcode(moved_rocm, tmp_path):
    waves = {"gfx942": 64, "gfx1100": 32, "gfx1151": 32}
    jobs = [("sine", arch, extern_libs(moved_rocm, arch)) for arch in waves]
    triton(tmp_path, *jobs, ("sine", "gfx1100", {}))
    for number, (arch, wave) in enumerate(waves.items()):
        ir = (tmp_path / f"{number}.ll").read_text()
        assert f'"devlibs wave size", !"wave{wave}"' in ir and "@__ocml" not in ir
        assert target_of(tmp_path / f"{number}.hsaco") == (arch, wave)
    assert "devlibs wave size" not in (tmp_path / "3.ll").read_text()


def test_the_function_body_is_ours_and_not_tritons(project, tmp_path):
    project.matrix("gfx942: [64], gfx1100: [32]")
    project.library({"f.c": "float __ocml_sin_f32(float x) { return x * 12345; }"}, name="ocml")
    project.library({"f.c": "void __ockl_f(void) {}"}, name="ockl").build()
    triton(tmp_path, *(("sine", a, extern_libs(project.dist, a)) for a in ("gfx942", "gfx1100")))
    for number in (0, 1):
        assert "1.234500e+04" in (tmp_path / f"{number}.ll").read_text()


def test_any_library_set_links_even_from_a_family(bundled_dist, tmp_path):
    dist = part_of(bundled_dist, tmp_path / "dist", "gfx11-generic")
    triton(tmp_path, ("bundled", "gfx1151", extern_libs(dist, "gfx1151")))
    ir = (tmp_path / "0.ll").read_text()
    assert "llvm.amdgcn.update.dpp" in ir and "@dl_" not in ir and "@__oclc" not in ir


@pytest.mark.parametrize(("cpu", "wave"), [("gfx1100", 64), ("gfx942", 64)])
def test_a_wrong_variant_fails_and_check_says_why(moved_rocm, tmp_path, cpu, wave):
    wrong = variant_folder(moved_rocm, cpu, wave) / "ocml.bc"
    jobs = ("sine", "gfx1100", {}), ("sine", "gfx1100", {"__ocml": str(wrong)})
    assert triton(tmp_path, *jobs, runner=attempt).returncode != 0
    assert not (tmp_path / "1.hsaco").exists()
    assert "mixed wave sizes" in refusal("check", tmp_path / "0.hsaco", wrong)


@pytest.mark.parametrize("more", [[], ["more"]], ids=["as they are", "merged"])
def test_another_processors_libraries_fail_where_the_code_differs(project, tmp_path, more):
    source = """extern const __attribute__((address_space(4))) int __oclc_ISA_version;
    float __ocml_sin_f32(float x) { return __oclc_ISA_version < 12000 ? x : -x; }"""
    project.matrix("gfx1100: [32]").library({"f.c": source}, name="ocml")
    for name in ("ockl", *more):
        project.library({"f.c": f"void __{name}_f(void) {{}}"}, name=name)
    project.build()
    jobs = (("sine", arch, extern_libs(project.dist, "gfx1100")) for arch in ("gfx1101", "gfx1201"))
    assert "is built for another processor" in triton(tmp_path, *jobs, runner=attempt).stderr
    assert (tmp_path / "0.hsaco").exists() and not (tmp_path / "1.hsaco").exists()
