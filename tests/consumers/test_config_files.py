"""clang's configuration files and multilib.yaml."""

import re

import pytest
import yaml

from consumers.stock import EXAMPLES, KERNELS, clang, clang_error, disassembly, part_of, target_of
from devlibs import DevlibsError, Multilib
from support import attempt, run, variant_folder

real_tools = pytest.mark.real_tools
SEVERAL = (
    "-nogpuinc",
    "--offload-device-only",
    "--no-gpu-bundle-output",
    EXAMPLES / "hip/scan.hip",
)


@real_tools
@pytest.mark.parametrize("consumer", KERNELS)
def test_a_variants_config_is_all_that_a_command_needs(moved_rocm, tmp_path, consumer):
    config = variant_folder(moved_rocm, "gfx1100", 64) / f"{consumer}.cfg"
    clang(f"--config={config}", *KERNELS[consumer], "-o", tmp_path / "k")
    assert target_of(tmp_path / "k") == ("gfx1100", 64)


@real_tools
@pytest.mark.parametrize(("config", "wave"), [("hip.cfg", 32), ("hip-wave64.cfg", 64)])
def test_one_hip_command_compiles_for_several_processors(moved_rocm, tmp_path, config, wave):
    wanted = {"gfx942:sramecc-:xnack+": 64, "gfx1100": wave, "gfx1151": wave}
    targets = "--offload-arch=gfx942:xnack+:sramecc-,gfx1100,gfx1151"
    clang(f"--config={moved_rocm / config}", targets, "-O2", *SEVERAL, cwd=tmp_path)
    assert dict(map(target_of, tmp_path.iterdir())) == wanted
    assert not any("s_swappc" in disassembly(path) for path in tmp_path.iterdir())


@real_tools
@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("--offload-arch=gfx1030", "gfx1030/wave32/"),
        ("-mwavefrontsize64", "for gfx1100 wave32, and this compile is for wave64"),
        ("-mcode-object-version=5", "amdhsa_code_object_version"),
    ],
)
def test_that_command_stops_on_a_wrong_pairing(moved_rocm, tmp_path, wrong, cause):
    command = [f"--config={moved_rocm / 'hip.cfg'}", "--offload-arch=gfx1100", wrong, *SEVERAL]
    assert cause in clang_error(*command, cwd=tmp_path)


@real_tools
def test_that_command_follows_pins_and_leaves_the_host_alone(pinned_dist, tmp_path):
    source = """extern "C" __attribute__((device)) float twice(float);
    __attribute__((device, used)) float f(float x) { return twice(x); }"""
    (tmp_path / "k.hip").write_text(source)
    command = [f"--config={pinned_dist / 'hip.cfg'}", "--offload-arch=gfx90a:xnack+,gfx90a:xnack-"]
    clang(*command, "-nogpuinc", "-c", "k.hip", "--save-temps", cwd=tmp_path)
    jobs = attempt("clang-22", *command, "-nogpuinc", "-c", "k.hip", "-###", cwd=tmp_path).stderr
    used = {
        re.search(r'"([+-]xnack)"', job)[1]: re.search(r'amdhsa/([^/]+)/[^"]*/lib.bc', job)[1]
        for job in jobs.splitlines()
        if "lib.bc" in job
    }
    assert used == {"+xnack": "gfx90a-xnack+", "-xnack": "gfx90a"}


def test_multilib_yaml_gives_the_answers_of_select(pinned_dist):
    described = yaml.safe_load((pinned_dist / "multilib.yaml").read_text())
    declared = {value["Name"] for value in described["Flags"][0]["Values"]}
    libraries, served = Multilib(pinned_dist), 0
    for entry in described["Variants"]:
        name = entry["Flags"][1].removeprefix("-fmultilib-flag=")
        assert name in declared
        target, _, wave = name.replace("-sramecc", ":sramecc").replace("-xn", ":xn").rpartition("-")
        try:
            assert libraries.select(target, wave).directory == pinned_dist / entry["Dir"]
            served += 1
        except DevlibsError:
            assert not (pinned_dist / entry["Dir"]).exists()
    assert served == 4 * 9 + 2 * 10  # Four processors with two features; gfx11 in two sizes.


def test_families_built_apart_share_their_root_files(bundled_dist, tmp_path):
    one = part_of(bundled_dist, tmp_path / "one", "gfx9-4-generic", "gfx942", "gfx950")
    other = part_of(bundled_dist, tmp_path / "other", "gfx90a")
    for name in ("hip.cfg", "hip-wave64.cfg", "multilib.yaml", "cmake/devlibsConfig.cmake"):
        assert len({(root / name).read_bytes() for root in (one, other)}) == 1


def test_no_generated_file_holds_an_absolute_path(pinned_dist):
    files = [path for path in pinned_dist.rglob("*") if path.is_file()]
    assert {".cfg", ".cmake", ".pc", ".yaml", ".h"} <= {path.suffix for path in files}
    assert not [path for path in files if bytes(pinned_dist.parent) in path.read_bytes()]


MATH = """#include <hip/hip_runtime.h>
__global__ void k(float *x) { x[threadIdx.x] = sinf(x[0]) + powf(x[1], x[2]) + sin((double)x[3]); }"""


@real_tools
def test_that_command_follows_clangs_math_flags(moved_rocm, hip_headers, tmp_path):
    def instructions(*arguments):
        command = [
            *hip_headers,
            "--offload-arch=gfx1100",
            *SEVERAL[1:3],
            "-O2",
            "-Wall",
            "-xhip",
            "-",
        ]
        clang(*command, *arguments, "-o", tmp_path / "k", input=MATH)
        return disassembly(tmp_path / "k").count("\n")

    folder = f"--rocm-device-lib-path={variant_folder(moved_rocm, 'gfx1100', 32)}"
    by_clang = [instructions(folder, *more) for more in ([], ["-ffast-math"])]
    config = f"--config={moved_rocm / 'hip.cfg'}"
    assert [instructions(config, *more) for more in ([], ["-ffast-math"])] == by_clang
    assert by_clang[1] < by_clang[0]


@real_tools
def test_that_command_links_the_sanitizer_only_when_asked(moved_rocm, hip_headers, tmp_path):
    def symbols(*arguments):
        command = [
            *hip_headers,
            f"--config={moved_rocm / 'hip.cfg'}",
            *SEVERAL[1:3],
            "-O2",
            "-xhip",
            "-",
        ]
        clang(
            *command, "--offload-arch=gfx942:xnack+", *arguments, "-o", tmp_path / "k", input=MATH
        )
        return run("llvm-nm-22", tmp_path / "k")

    assert " t __asan_report_load4" in symbols("-fsanitize=address")
    assert "asan" not in symbols()
