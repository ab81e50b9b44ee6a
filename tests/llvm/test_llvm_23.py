"""LLVM 23: its processors and families, and kernels with its triples, on every route."""

import json
import os
import re
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest

from consumers.stock import EXAMPLES, HIP_DEVICE, flags, part_of, select, triton
from devlibs import DevlibsError, Multilib, simulate
from devlibs.targets import PROCESSORS
from devlibs.targets.presets import preset
from support import CHECKOUT, DEVLIBS, attempt, devlibs, refusal, run, variant_folder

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


@pytest.fixture(scope="module")
def with_lld(tmp_path_factory):
    """An environment in which clang 23 finds an lld that can read its bitcode."""
    program = tmp_path_factory.mktemp("bin") / "ld.lld"
    command = shlex.join([sys.executable, "-P", str(Path(__file__).with_name("newer_lld.py"))])
    written(program, f'#!/bin/sh\nexec {command} "$@"\n').chmod(0o755)
    return os.environ | {"PATH": f"{program.parent}:{os.environ['PATH']}"}


@pytest.fixture(scope="module")
def clang(with_lld):
    def quiet_run(*arguments):
        done = attempt(CLANG_23, *arguments, env=with_lld)
        assert (done.returncode, done.stderr) == (0, ""), done.stderr

    return quiet_run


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


def test_each_processors_triples_are_those_that_clang_takes_it_under():
    for cpu in ("gfx701", "gfx90a", "gfx942", "gfx1170", "gfx1100", "gfx11-7-generic"):
        taking = set()
        major = PROCESSORS[cpu].generation[3:]
        every = {t for p in PROCESSORS.values() for t in p.versioned_triples}
        for triple in (t for t in every if re.match(rf"amdgpu({major}[-.]|-)", t)):
            said = attempt(CLANG_23, "-cc1", "-triple", triple, "-target-cpu", "none", input="")
            # Under a member's triple clang lists the family too, but its back end stops.
            is_a_members = PROCESSORS[cpu].is_family and re.search(r"\.\w\w-", triple)
            if cpu in re.findall(r"gfx[\w-]+", said.stderr) and not is_a_members:
                taking.add(triple)
        assert set(PROCESSORS[cpu].versioned_triples) == taking


@pytest.mark.parametrize(("architecture", "cpu"), TRIPLES)
@pytest.mark.parametrize("source", ["flags", "config"])
@pytest.mark.parametrize("route", ["opencl", "hip", "lto"])
def test_stock_clang_takes_a_versioned_triple(
    rocm, clang, route, source, architecture, cpu, tmp_path
):
    """HIP stops at assembly, as its link needs an llvm-link of clang's own version."""
    triple, out = f"{architecture}-amd-amdhsa", tmp_path / "out"
    config = f"--config={variant_folder(rocm, cpu, 32)}/{route}.cfg"
    ours = flags(rocm, route, triple) if source == "flags" else [config]
    arguments = {
        "opencl": [f"--target={triple}", "-cl-std=CL2.0", EXAMPLES / "opencl/scan.cl"],
        "hip": [f"--offload-targets={triple}", *HIP_DEVICE, "-S", EXAMPLES / "hip/scan.hip"],
        "lto": [f"--target={triple}", EXAMPLES / "lto/scan.c"],
    }[route]
    clang(*ours, "-O2", *arguments, "-o", out)
    assert triple.encode() in out.read_bytes()
    if route == "hip":
        assert f'{cpu}"' in out.read_text() and "@rel32" not in out.read_text()
    else:
        assert is_whole_and_for(out, cpu, 32)


TRIPLE = "amdgpu11.70-amd-amdhsa"
SCAN = (f"--target={TRIPLE}", "-O2", EXAMPLES / "lto/scan.c")


def is_for_the_triple(code_object):
    return TRIPLE.encode() in code_object.read_bytes() and is_whole_and_for(
        code_object, "gfx1170", 64
    )


def test_hips_config_for_any_processor_takes_a_versioned_triple(rocm, clang, tmp_path):
    target = (f"--offload-targets={TRIPLE}", "--offload-arch=gfx1170", *HIP_DEVICE, "-O2", "-S")
    clang(
        f"--config={rocm}/hip-wave64.cfg", *target, EXAMPLES / "hip/scan.hip", "-o", tmp_path / "s"
    )
    assembly = (tmp_path / "s").read_text()
    assert TRIPLE in assembly and ".wavefront_size: 64" in assembly and "@rel32" not in assembly


def test_multilib_yaml_matches_a_versioned_triple(rocm, clang, tmp_path):
    multilib = (f"--multi-lib-config={rocm}/multilib.yaml", "-fmultilib-flag=gfx1170-wave64")
    options = ("-mwavefrontsize64", "-flto", "-nogpulib", "-locml", "-lockl")
    clang(*SCAN, *multilib, *options, "-o", tmp_path / "k")
    assert is_for_the_triple(tmp_path / "k")


def test_pkg_config_serves_a_versioned_triple(rocm, clang, tmp_path):
    environment = os.environ | {"PKG_CONFIG_PATH": str(variant_folder(rocm, "gfx1170", 64))}
    ours = run("pkg-config", "--cflags", "--libs", "devlibs-gfx1170-wave64", env=environment)
    clang(*SCAN, *shlex.split(ours), "-o", tmp_path / "k")
    assert is_for_the_triple(tmp_path / "k")


def test_cmake_selects_and_builds_by_the_compilers_triple(rocm, with_lld, tmp_path):
    script = f"""cmake_minimum_required(VERSION 3.18)
    project(scan C)
    find_package(devlibs REQUIRED)
    devlibs_select(gpu MCPU ${{CMAKE_C_COMPILER_TARGET}} WAVE 64)
    add_executable(k {EXAMPLES}/lto/scan.c)
    target_link_libraries(k PRIVATE gpu::ocml gpu::ockl)"""
    written(tmp_path / "CMakeLists.txt", script)
    settings = {
        "PREFIX_PATH": part_of(rocm, tmp_path / "dist", "gfx11-7-generic"),
        "SYSTEM_NAME": "Generic",
        "C_COMPILER": CLANG_23,
        "C_COMPILER_TARGET": TRIPLE,
        "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
    }
    run(
        "cmake",
        "-G",
        "Ninja",
        ".",
        *(f"-DCMAKE_{k}={v}" for k, v in settings.items()),
        cwd=tmp_path,
    )
    run("ninja", cwd=tmp_path, env=with_lld)
    assert is_for_the_triple(tmp_path / "k")


def test_the_archives_refuse_a_triple_of_another_processor(rocm, with_lld, tmp_path):
    archives = (variant_folder(rocm, "gfx1170", 32) / f"lib{name}.a" for name in ("ocml", "ockl"))
    other = ("--target=amdgpu13.10-amd-amdhsa", "-flto", "-nogpulib")
    done = attempt(CLANG_23, *SCAN, *other, *archives, cwd=tmp_path, env=with_lld)
    assert "libockl.a is built for another processor" in done.stderr


def test_triton_links_its_versioned_kernels_with_llvm_23s_libraries(rocm, tmp_path):
    triton(tmp_path, ("sine", "gfx1170", json.loads(select(rocm, "triton", TRIPLE))))
    ir = (tmp_path / "0.ll").read_text()
    assert f'triple = "{TRIPLE}"' in ir and "devlibs wave size" in ir
    assert is_whole_and_for(tmp_path / "0.hsaco", "gfx1170", 32)


def device_link_of(*arguments):
    """The image's label, and the arguments that clang-linker-wrapper is given for its triple."""
    plan = attempt(CLANG_23, *arguments, "-###").stderr
    triple, cpu = re.search(r"--image=.*?,triple=(.*?),arch=([^,]*)", plan).groups()
    given = (word.partition(f"--device-linker={triple}=")[2] for word in shlex.split(plan))
    return triple, cpu, list(filter(None, given))


@pytest.mark.parametrize("triple", [TRIPLE, "amdgpu11.7-amd-amdhsa", "amdgcn-amd-amdhsa"])
def test_openmps_device_link_gets_the_archives_under_any_triple(rocm, clang, triple, tmp_path):
    """There is no clang-linker-wrapper 23 to install, so its one device link is run by hand."""
    config = f"--config={variant_folder(rocm, 'gfx1170', 64)}/openmp.cfg"
    program = (
        config,
        f"--offload-targets={triple}",
        "--no-offloadlib",
        "-O2",
        EXAMPLES / "fat/count.c",
    )
    clang(*program, "--offload-device-only", "-emit-llvm", "-c", "-o", tmp_path / "k.o")
    label, cpu, given = device_link_of(*program)
    link = (f"--target={label}", f"-mcpu={cpu}", "-flto", tmp_path / "k.o")
    clang(*link, *(word for each in given for word in ("-Xlinker", each)), "-o", tmp_path / "k")
    assert label == triple and is_whole_and_for(tmp_path / "k", "gfx1170", 64)


def test_an_older_build_names_versioned_triples_only_for_a_clang_that_has_them(project):
    project.matrix("gfx1100: [32]").library({"a.c": "int a(void) { return 1; }"}).build()
    triple = "amdgpu11.00-amd-amdhsa"
    assert "linker-amdgpu" not in select(project.dist, "openmp", triple)
    ours = flags(project.dist, "openmp", triple, "--llvm-version=23")
    *_, given = device_link_of(*ours, f"--offload-targets={triple}", EXAMPLES / "fat/count.c")
    assert str(project.folder() / "liblib.a") in given


def test_a_fat_archive_is_labelled_with_the_triple_that_was_named(rocm, tmp_path):
    targets = f"--target={TRIPLE},gfx1170,amdgpu11.7-amd-amdhsa--gfx1171"
    said = devlibs("fat", "--dist", rocm, targets, "--wave=64", "--library=ockl", "--out", tmp_path)
    listing = run("llvm-objdump-22", "--offloading", "libdevlibs-wave64.a", cwd=tmp_path)
    labels = {(t, cpu) for cpu, t in re.findall(r"arch +(\S+)\ntriple +(\S+)", listing)}
    program = ("-fopenmp", "--no-offloadlib", *said.partition("link it with")[2].split())
    links = [
        device_link_of(*program, *target.split(), EXAMPLES / "fat/count.c")
        for target in (
            f"--offload-targets={TRIPLE} --offload-arch=gfx1170",
            "--offload-arch=gfx1170",
            "--offload-targets=amdgpu11.7-amd-amdhsa --offload-arch=gfx1171",
        )
    ]
    assert labels == {link[:2] for link in links}
    assert all(link[2] == ["-plugin-opt=-mattr=+wavefrontsize64"] for link in links)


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
