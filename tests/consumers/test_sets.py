"""Several sets together, and beside a stock ROCm, on every route and with HIP's real headers."""

import json
import os
import shlex
from pathlib import Path

import pytest

from consumers.stock import (
    AMDGCN,
    clang,
    disassembly,
    embedded,
    flags,
    part_of,
    select,
    triton,
)
from support import DEVLIBS, Project, attempt, devlibs, run, variant_folder

pytestmark = pytest.mark.real_tools
DECLARED = "float one(float), mine(float);"
CALL = "*x = one(*x) + mine(x[1])"
SOURCES = {
    "hip": f"""#include <hip/hip_runtime.h>
extern "C" __device__ {DECLARED}
__global__ void k(float *x) {{ {CALL} + cosf(x[threadIdx.x]); }}""",
    "opencl": f"{DECLARED} kernel void k(global float *x) {{ {CALL} + cos(x[2]); }}",
    "lto": f'{DECLARED} __attribute__((amdgpu_kernel, visibility("protected"))) void k(float *x) {{ {CALL}; }}',
    "openmp": f"""#ifdef __AMDGPU__
{DECLARED}
#else
#define one
#define mine
#endif
int main(int n, char **v) {{
  float x[2] = {{n, n}};
#pragma omp target teams ompx_bare num_teams(1) thread_limit(32) map(x)
  {CALL};
}}""",
}
NAMES = {"hip": "k.hip", "opencl": "k.cl", "lto": "k.c", "openmp": "k.c"}
MARKS = ("0x4640e400", "0x47543100")  # 12345 and 54321, the constants in `one` and `mine`.


@pytest.fixture(scope="module")
def dists(rocm_dist, tmp_path_factory):
    """A set that stands alone, one that needs ROCm's ocml, and ROCm as a family."""
    folder = tmp_path_factory.mktemp("sets") / "my sets"
    rocm = part_of(rocm_dist, folder / "rocm", "gfx11-generic")
    one = Project(folder / "one").matrix("gfx1100: 32", "name: one")
    one.library({"a.c": "float one(float x) { return 12345 * x; }"}, name="one").build()
    mine = Project(folder / "mine").matrix("gfx1100: 32", "name: mine")
    source = """float __ocml_sin_f32(float);
    float mine(float x) { return 54321 * __ocml_sin_f32(x); }"""
    mine.library({"a.c": source}, "needs: [rocm/ocml]", "mine")
    mine.build(env=os.environ | {"DEVLIBS_PATH": str(rocm)})
    return {"rocm": rocm, "one": one.dist, "mine": mine.dist}


@pytest.fixture
def compiled(hip_headers, tmp_path):
    """Compiles the kernel, which must end up with both sets' code and no call."""

    def check(consumer, *arguments):
        (tmp_path / NAMES[consumer]).write_text(SOURCES[consumer])
        own = {
            "hip": [*hip_headers, "--offload-device-only", "--no-gpu-bundle-output"],
            "openmp": ["--no-offloadlib"],
        }.get(consumer, [])
        clang(*own, "-O2", NAMES[consumer], *arguments, "-o", "k", cwd=tmp_path)
        made = embedded(tmp_path / "k", "gfx1100") if consumer == "openmp" else tmp_path / "k"
        assert_whole(made)

    return check


def assert_whole(code_object):
    code = disassembly(code_object)
    assert all(mark in code for mark in MARKS) and "s_swappc" not in code


def flags_for(dists, consumer, *more):
    first, *rest = dists.values()
    return flags(first, consumer, "gfx1100", *(f"--dist={dist}" for dist in rest), *more)


@pytest.mark.parametrize("consumer", SOURCES)
def test_the_flags_serve_every_set(dists, compiled, consumer):
    compiled(consumer, *flags_for(dists, consumer))


@pytest.mark.parametrize("consumer", ["hip", "opencl", "openmp"])
def test_sets_join_a_stock_rocm(dists, compiled, rocm_bitcode, consumer):
    chosen = flags_for(dists, consumer, "--keep-rocm")
    assert not [word for word in chosen if "device-lib" in word or "nogpulib" in word]
    kept = ["--save-temps"] if consumer == "hip" else []
    compiled(consumer, f"--rocm-device-lib-path={rocm_bitcode}", *chosen, *kept)


def test_the_merged_copy_is_made_once_and_mended(dists, tmp_path):
    def merged(cache):
        words = [f"--dist={dist}" for dist in dists.values()]
        environment = os.environ | {"DEVLIBS_CACHE": str(cache)}
        command = ("select", *words, "--mcpu=gfx1100", "--flags=triton")
        return attempt(*DEVLIBS, *command, env=environment)

    path = Path(json.loads(merged(tmp_path).stdout)[""])
    whole, inode = path.read_bytes(), path.stat().st_ino
    assert merged(tmp_path).returncode == 0 and path.stat().st_ino == inode
    path.write_bytes(b"cut short")
    assert merged(tmp_path).returncode == 0 and path.read_bytes() == whole
    assert "set DEVLIBS_CACHE" in merged(path).stderr


def test_a_set_that_comes_first_replaces_a_function_of_rocms(dists, project, tmp_path):
    project.matrix("gfx1100: 32")
    project.library({"a.c": "float __ocml_cos_f32(float x) { return 12345 * x; }"}).build()
    (tmp_path / "k.cl").write_text(
        "float __ocml_cos_f32(float); kernel void k(global float *x) { *x = __ocml_cos_f32(*x); }"
    )
    chosen = flags(project.dist, "opencl", "gfx1100", "--dist", dists["rocm"])
    assert MARKS[0] in clang(*chosen, "-O2", "-S", "-o-", tmp_path / "k.cl")


def config(dists, name, file):
    cpu = "gfx11-generic" if name == "rocm" else "gfx1100"
    return f"--config={variant_folder(dists[name], cpu, 32) / file}"


@pytest.mark.parametrize("consumer", ["hip", "opencl", "openmp"])
def test_a_variants_config_files_add_up(dists, compiled, rocm_bitcode, consumer):
    added = [config(dists, name, f"{consumer}-add.cfg") for name in ("one", "mine", "rocm")]
    target = {"opencl": [AMDGCN, "-mcpu=gfx1100"]}.get(consumer, ["--offload-arch=gfx1100"])
    target += ["-fopenmp"] * (consumer == "openmp")
    compiled(consumer, f"--rocm-device-lib-path={rocm_bitcode}", *target, *added)


def test_so_do_those_for_lto_and_for_several_processors(dists, compiled, rocm_bitcode):
    compiled("lto", *(config(dists, name, "lto.cfg") for name in dists), "-mcpu=gfx1100")
    for file, more in (
        ("hip.cfg", []),
        ("hip-add.cfg", [f"--rocm-device-lib-path={rocm_bitcode}"]),
    ):
        configs = [f"--config={dists[name] / file}" for name in ("one", "mine", "rocm")]
        compiled("hip", *configs, *more, "--offload-arch=gfx1100")


def test_pkg_config_follows_a_need_to_another_sets_family(dists, compiled):
    folders = [Path(config(dists, name, "x").removeprefix("--config=")).parent for name in dists]
    environment = os.environ | {"PKG_CONFIG_PATH": os.pathsep.join(map(str, folders))}
    names = (f"devlibs-{name}-gfx1100-wave32" for name in ("one", "mine"))
    compiled("lto", *shlex.split(run("pkg-config", "--cflags", "--libs", *names, env=environment)))


def test_a_fat_archive_holds_every_set(dists, compiled, tmp_path):
    devlibs(
        "fat", *(f"--dist={dist}" for dist in dists.values()), "--target=gfx1100", "--out", tmp_path
    )
    compiled("openmp", "-fopenmp", "--offload-arch=gfx1100", "libdevlibs-wave32.a")


def test_triton_takes_every_set(dists, tmp_path):
    first, *rest = dists.values()
    jobs = [
        (
            "sets",
            "gfx1100",
            json.loads(select(first, "triton", "gfx1100", *(f"--dist={d}" for d in rest), *more)),
        )
        for more in ([], ["--keep-rocm"])
    ]
    triton(tmp_path, *jobs)
    for number in range(2):
        assert_whole(tmp_path / f"{number}.hsaco")


CMAKE = """cmake_minimum_required(VERSION 3.21)
project(p C CXX HIP)
find_package(devlibs REQUIRED)
devlibs_select(gpu MCPU gfx1100)
devlibs_select(added MCPU gfx1100 KEEP_ROCM)
add_executable(kernel kernel.c)
target_link_libraries(kernel gpu::one gpu::mine)
foreach(name gpu added)
  add_library(${name} SHARED k.hip host.cpp)
  target_link_libraries(${name} PRIVATE ${name}::one ${name}::mine)
endforeach()
"""


def test_cmake_serves_lto_and_hip_sources(dists, hip_headers, rocm_bitcode, tmp_path):
    """No HIP runtime is installed, so its CMake package is a stub and the programs are libraries."""
    (stub := tmp_path / "rocm/lib/cmake/hip-lang").mkdir(parents=True)
    (stub / "hip-lang-config.cmake").write_text("add_library(hip-lang::device INTERFACE IMPORTED)")
    files = {"CMakeLists.txt": CMAKE, "kernel.c": SOURCES["lto"], "k.hip": SOURCES["hip"]}
    for name, text in (files | {"host.cpp": "int on_the_host() { return 1; }"}).items():
        (tmp_path / name).write_text(text)
    for name in ("one", "mine"):
        devlibs("install", "--dist", dists[name], "--prefix", tmp_path / "a prefix")
    hip_flags = shlex.join(
        [*hip_headers, f"--rocm-device-lib-path={rocm_bitcode}", "-no-hip-rt", "-O2"]
    )
    settings = {
        "C_COMPILER": "clang-22", "CXX_COMPILER": "clang++-22", "HIP_COMPILER": "clang++-22",
        "HIP_COMPILER_ROCM_ROOT": tmp_path / "rocm", "HIP_ARCHITECTURES": "gfx1100",
        "HIP_FLAGS": hip_flags, "C_FLAGS": "-O2", "TRY_COMPILE_TARGET_TYPE": "STATIC_LIBRARY",
        "PREFIX_PATH": f"{tmp_path / 'a prefix'};{dists['rocm']}",
    }  # fmt: skip
    run(
        "cmake",
        "-GNinja",
        "-S.",
        "-Bb",
        *(f"-DCMAKE_{k}={v}" for k, v in settings.items()),
        cwd=tmp_path,
    )
    run("ninja", "-Cb", cwd=tmp_path)
    assert_whole(tmp_path / "b/kernel")
    for name in ("gpu", "added"):
        library = tmp_path / f"b/lib{name}.so"
        assert "on_the_host" in run("llvm-nm-22", library)
        run("llvm-objcopy-22", f"--dump-section=.hip_fatbin={tmp_path}/bundle", library)
        unbundle = ("--unbundle", "--type=o", "--targets=hipv4-amdgcn-amd-amdhsa--gfx1100")
        run("clang-offload-bundler-22", *unbundle, "--input=bundle", "--output=code", cwd=tmp_path)
        assert_whole(tmp_path / "code")
