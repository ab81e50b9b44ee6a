"""LLVM 23: its processors and families, and kernels with its triples, on every route."""

import json
import os
import re
import shlex
from pathlib import Path

import numpy as np
import pytest

from devlibs import DevlibsError, Multilib, simulate
from devlibs.targets.presets import preset
from support import CHECKOUT, DEVLIBS, attempt, devlibs, refusal, run

pytestmark = pytest.mark.real_tools
LLVM_23 = Path(os.environ.get("DEVLIBS_TEST_LLVM23", "DEVLIBS_TEST_LLVM23-is-not-set"))
CLANG_23 = LLVM_23 / "bin/clang-23"
NEW = [variant for variant in preset("default", 23) if variant.processor.first_llvm == 23]
NEW_TARGETS = ",".join(dict.fromkeys(variant.cpu for variant in NEW))
NEW_FAMILIES = "gfx11-7-generic,gfx12-5-generic,gfx13-generic"
KERNEL = '__attribute__((amdgpu_kernel, visibility("protected"))) void'
BUNDLED = f"""#include <devlibs/math.h>
#include <devlibs/wave.h>
#include <devlibs/workgroup.h>
{KERNEL} run(int *scans, int *sums, double *x) {{
  unsigned i = dl_local_id(0);
  scans[i] = dl_wave_scan_add_i32(i);
  sums[i] = dl_workgroup_reduce_add_i32(i);
  x[i] = __builtin_sin(x[i]);
}}
"""
ROCM = f"""unsigned long __ockl_get_local_id(unsigned);
int __ockl_wfscan_add_i32(int, _Bool inclusive);
{KERNEL} run(int *scans, double *x) {{
  unsigned i = __ockl_get_local_id(0);
  scans[i] = __ockl_wfscan_add_i32(i, 1);
  x[i] = __builtin_sin(x[i]);
}}
"""
OPENMP = """float __ocml_sin_f32(float);
void sine(float *x) {
#pragma omp target map(x[0:1])
  *x = __ocml_sin_f32(*x);
}
"""


@pytest.fixture(scope="module")
def bundled(builds):
    out = builds / "bundled-23"
    devlibs("build", CHECKOUT, "--llvm", LLVM_23, "--target", NEW_TARGETS, "--out", out)
    return out


@pytest.fixture(scope="module")
def rocm(builds, rocm_bitcode):
    out = builds / "rocm-23"
    choice = ("--llvm", LLVM_23, "--target", NEW_TARGETS, "--out", out)
    devlibs("build", "--from-rocm", rocm_bitcode, *choice)
    return out


def written(path, text):
    path.write_text(text)
    return path


def is_whole_and_for(code_object, cpu, wave):
    notes = run("llvm-readelf-22", "--notes", code_object)
    is_right = f"-{cpu}\n" in notes and f".wavefront_size: {wave}" in notes
    return is_right and not run("llvm-nm-22", "-u", code_object)


def test_the_default_matrix_grows_with_the_llvm_and_says_nothing(project):
    assert {variant.cpu for variant in NEW} == {
        *("gfx1154", "gfx1170", "gfx1171", "gfx1172", "gfx1310", *NEW_FAMILIES.split(","))
    }
    listed = re.findall(r"(?m)^  (gfx\S+): (.*)", (CHECKOUT / "variants.yaml").read_text())
    assert {(cpu, wave) for cpu, waves in listed for wave in json.loads(waves)} == {
        (variant.cpu, variant.wave) for variant in preset("default", 23)
    }
    project.library({"a.ll": "define i32 @a() { ret i32 1 }"})
    for llvm, own in [((), {"gfx1250", "gfx1251"}), (("--llvm", LLVM_23), set())]:
        out = project.root / f"out{len(llvm)}"
        done = attempt(*DEVLIBS, "build", project.root, "--preset", "families", "--out", out, *llvm)
        assert done.returncode == 0 and "note" not in done.stderr, done.stderr
        built = {variant.cpu for variant in Multilib(out).variants()}
        assert {cpu for cpu in built if "generic" not in cpu} == {"gfx908", "gfx90a", *own}
        assert built.issuperset(NEW_FAMILIES.split(",")) == bool(llvm)
    assert "LLVM 23" in project.matrix("gfx1310: [32]").refusal()


@pytest.mark.parametrize(("dist", "libraries"), [("bundled", ["wave", "workgroup", "ockl"]), ("rocm", ["ockl"])])  # fmt: skip
def test_the_libraries_that_depend_on_the_processor_verify(request, dist, libraries):
    choice = ("--target", NEW_FAMILIES, "--wave", 32, *(f"--library={name}" for name in libraries))
    said = devlibs("verify", "--dist", request.getfixturevalue(dist), "--llvm", LLVM_23, *choice)
    assert len(said.splitlines()) == 3


@pytest.mark.parametrize("variant", NEW, ids=str)
@pytest.mark.parametrize(("dist", "source"), [("bundled", BUNDLED), ("rocm", ROCM)], ids=["bundled", "rocm"])  # fmt: skip
def test_each_new_variant_links_and_computes(request, dist, source, variant, tmp_path):
    libraries = Multilib(request.getfixturevalue(dist), llvm=LLVM_23)
    target = written(tmp_path / "k.c", source), variant.cpu, variant.wave
    (code_object := tmp_path / "k").write_bytes(libraries.link(*target, opt=0))
    assert is_whole_and_for(code_object, variant.cpu, variant.wave)
    scans, sums, x = np.zeros(128, np.int32), np.zeros(128, np.int32), np.linspace(-9, 99, 128)
    arrays, sines = [scans, sums, x] if source is BUNDLED else [scans, x], np.sin(x)
    simulate.run(libraries.link(*target, emit="bitcode"), *arrays, group_size=128, llvm=LLVM_23)
    assert (
        scans.tolist() == np.arange(128).reshape(-1, variant.wave).cumsum(axis=1).ravel().tolist()
    )
    assert source is ROCM or (sums == 127 * 64).all()
    np.testing.assert_allclose(x, sines, rtol=1e-15)


def test_an_older_family_serves_gfx1154_where_the_llvm_knows_it(project):
    project.matrix("gfx11-generic: [32]").library({"a.c": "int a(void) { return 1; }"}).build()
    kernel = project.write("k.c", f"int a(void); {KERNEL} k(int *p) {{ *p = a(); }}")
    assert b"gfx1154" in Multilib(project.dist, llvm=LLVM_23).link(kernel, "gfx1154", emit="asm")
    with pytest.raises(DevlibsError, match="LLVM 23"):
        Multilib(project.dist).link(kernel, "gfx1154")


TRIPLES = [("amdgpu13.10", "gfx1310"), ("amdgpu11.7", "gfx11-7-generic")]


@pytest.mark.parametrize(("architecture", "cpu"), TRIPLES)
def test_link_and_check_take_the_processor_from_the_triple(rocm, architecture, cpu, tmp_path):
    source, triple = written(tmp_path / "k.c", ROCM), f"--target={architecture}-amd-amdhsa"
    for name, options in {"k.bc": ["-c"], "k.ll": ["-S"]}.items():
        run(CLANG_23, triple, "-nogpulib", "-emit-llvm", *options, source, "-o", tmp_path / name)
        link = ("link", tmp_path / name, "--dist", rocm, "--llvm", LLVM_23, "-o", tmp_path / "k")
        devlibs(*link)
        assert is_whole_and_for(tmp_path / "k", cpu, 32)
    assert cpu in devlibs("check", tmp_path / "k.bc", tmp_path / "k", "--llvm", LLVM_23)
    assert cpu in refusal(*link, "--mcpu", "gfx1154")


@pytest.mark.parametrize(("architecture", "cpu"), TRIPLES)
@pytest.mark.parametrize("route", ["opencl", "hip", "openmp", "lto"])
def test_stock_clang_takes_the_flags_with_a_versioned_triple(
    rocm, route, architecture, cpu, tmp_path
):
    """conda-forge's clang comes without lld, so each route is followed as far as clang goes."""
    triple = f"{architecture}-amd-amdhsa"
    flags = shlex.split(devlibs("select", "--dist", rocm, "--mcpu", triple, "--flags", route))
    arguments = {
        "opencl": [f"--target={triple}", "-cl-std=CL2.0", "-c", "opencl/scan.cl"],
        "hip": [f"--offload-targets={triple}", "-nogpuinc", "--offload-device-only", "--no-gpu-bundle-output", "-S", "hip/scan.hip"],
        "openmp": [f"--offload-targets={triple}", "--offload-device-only", "-S", "-emit-llvm", written(tmp_path / "o.c", OPENMP)],
        "lto": [f"--target={triple}", "-c", "lto/scan.c"],
    }[route]  # fmt: skip
    out = tmp_path / "out"
    done = attempt(CLANG_23, *flags, "-O2", *arguments, "-o", out, cwd=CHECKOUT / "examples")
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    if route == "opencl":
        assert is_whole_and_for(out, cpu, 32)
    elif route == "hip":
        assert f'{cpu}"' in out.read_text() and "@rel32" not in out.read_text()
    elif route == "openmp":
        assert triple in out.read_text() and not re.search("declare.*@__oc", out.read_text())
    else:
        linked = Multilib(rocm, llvm=LLVM_23).link(out)
        (out := tmp_path / "k").write_bytes(linked)
        assert is_whole_and_for(out, cpu, 32)


def test_a_library_may_be_ir_with_a_versioned_triple(project):
    ir = 'target triple = "amdgpu13.10-amd-amdhsa"\ndefine i32 @only() { ret i32 1 }'
    project.matrix("gfx1310: [32]").library({"a.ll": ir}).build("--llvm", LLVM_23)
    assert "only" in project.contents("gfx1310")["exports"]
    assert "is built for gfx1310" in project.matrix("gfx1170: [32]").refusal("--llvm", LLVM_23)


def test_mattr_takes_what_the_llvm_in_use_takes(bundled):
    select = ("select", "--dist", bundled, "--mcpu", "gfx1170", "--mattr")
    assert "gfx1170" in devlibs(*select, "+unaligned-access-mode,-packed-fp32-ops")
    assert "unknown feature wmma-128b-insts" in refusal(*select, "+wmma-128b-insts")
    assert "gfx1170" in devlibs(*select, "+wmma-128b-insts", "--llvm", LLVM_23)
    assert "did you mean enable-flat-scratch" in refusal(*select, "+enable-flat-scrach")
