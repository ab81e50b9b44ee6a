"""The CMake package and the pkg-config files."""

import os
import shlex
import shutil

import pytest

from consumers.stock import AWKWARD, EXAMPLES, KERNELS, clang, part_of, target_of
from devlibs import Multilib, SelectionError, __version__
from devlibs.consumers import answers, generated
from devlibs.files import write_atomically
from devlibs.targets import PROCESSORS, Variant
from support import attempt, run, variant_folder

pytestmark = pytest.mark.real_tools


def configure(folder, prefix, script, find="find_package(devlibs REQUIRED)"):
    head = f"cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\n{find}\n"
    (folder / "CMakeLists.txt").write_text(head + script)
    shutil.rmtree(folder / "build", ignore_errors=True)
    return attempt("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={prefix}")


def said(*arguments, **options):
    done = configure(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stderr.splitlines()


def error(*arguments, **options):
    done = configure(*arguments, **options)
    assert done.returncode == 1
    return " ".join(done.stderr.split())


def chosen(request, variable="VARIANT", name="gpu"):
    return f'devlibs_select({name} {request})\nmessage("${{{name}_{variable}}}")\n'


def test_every_request_gets_the_answer_of_select(pinned_dist, tmp_path):
    libraries = Multilib(pinned_dist)
    requests = [*answers.for_every_amd_request([]), Variant(PROCESSORS["sm_80"], 32)]
    spelled = [(each.target_id, wave) for each in requests for wave in (each.wave, None)]
    spelled += [("GFX90A:xnack+:sramecc-", "wave64"), ("amdgcn-amd-amdhsa--gfx1100", 64)]
    versioned = ("amdgpu11.51-amd-amdhsa", "amdgpu11-amd-amdhsa", "amdgpu9.4-amd-amdhsa")
    versioned += ("amdgpu9.0a-amd-amdhsa:xnack+", "amdgpu11-amd-amdhsa--gfx1100")
    spelled += [(triple, 64) for triple in versioned]
    expected, script = [], ""
    for number, (target, wave) in enumerate(spelled):
        try:
            expected.append(str(libraries.select(target, wave).directory))
        except SelectionError:
            continue
        script += chosen(
            f"MCPU {target} {f'WAVE {wave}' if wave else ''}", "DIRECTORY", f"v{number}"
        )
    assert len(set(expected)) == len(libraries.variants())
    assert said(tmp_path, pinned_dist, script) == expected


@pytest.mark.parametrize(
    ("request_", "cause"),
    [
        ("MCPU gfx90a WAVE 32", "no variant serves gfx90a wave32"),
        ("MCPU gfx1030", "no variant serves gfx1030 in its default wave size"),
        ("MCPU gfx90a:xnack+:xnack-", "no variant serves"),
        ("MCPU gfx90a LLVM_VERSION 19.1", "built with LLVM 22, whose bitcode LLVM 19 cannot read"),
        ("MCPU gfx90a ROCM_TARGETS", "--from-rocm"),
        ("gfx90a", "the form is"),
        ("MCPU gfx1100 WAVE ${misspelt}", "the form is"),
        ("MCPU gfx90a)\ndevlibs_select(gpu MCPU gfx950", "gpu::lib already stands for another"),
    ],
)
def test_what_cannot_be_served_stops_the_configure(pinned_dist, tmp_path, request_, cause):
    assert cause in error(tmp_path, pinned_dist, chosen(request_))


def test_variants_that_tie_are_refused(project, tmp_path):
    project.library({"f.c": "void f(void) {}"}).matrix('"gfx90a:xnack+": [64]').build()
    project.matrix('"gfx90a:sramecc+": [64]').build("--target", "gfx90a")
    assert "equally well" in error(tmp_path, project.dist, chosen("MCPU gfx90a:sramecc+:xnack+"))


def test_the_version_is_checked(pinned_dist, tmp_path):
    exact = f"find_package(devlibs {__version__} EXACT REQUIRED)"
    assert said(tmp_path, pinned_dist, "message(${devlibs_VERSION})", exact) == [__version__]
    assert "999" in error(tmp_path, pinned_dist, "", "find_package(devlibs 999 REQUIRED)")


def test_installations_for_two_majors_are_found_together(pinned_dist, tmp_path):
    libdir = tmp_path / f"[{AWKWARD}]" / "lib"
    for major, targets in ((19, ["gfx90a", "gfx11-generic"]), (22, ["gfx90a"])):
        root = part_of(pinned_dist, libdir / f"devlibs/lib/llvm-{major}", *targets)
        for fragment in root.glob("*/*/*/variant.cmake"):
            fragment.write_text(fragment.read_text().replace('llvm "22"', f'llvm "{major}"'))
    for name, data in generated.libdir_files("devlibs/lib/llvm-22").items():
        write_atomically(libdir / name, data)
    requests = ("MCPU gfx90a", "MCPU gfx90a LLVM_VERSION 21", "MCPU gfx1151")
    script = "".join(chosen(request, "LLVM", f"v{n}") for n, request in enumerate(requests))
    assert said(tmp_path, libdir.parent, script) == ["22", "19", "19"]


ROCM_NAMES = """get_property(listed GLOBAL PROPERTY AMD_DEVICE_LIBS)
if(NOT listed STREQUAL AMD_DEVICE_LIBS_TARGETS)
  message(FATAL_ERROR "the two lists differ")
endif()
foreach(name IN LISTS listed)
  get_target_property(file ${name} IMPORTED_LOCATION)
  message("${name}=${file}")
endforeach()
"""


def test_rocms_target_names_stand_for_one_variant(moved_rocm, rocm_bitcode, tmp_path):
    folder = variant_folder(moved_rocm, "gfx1100", 64)
    stock = [path.stem for path in rocm_bitcode.glob("*.bc") if "isa_version" not in path.name]
    expected = [f"{name}={folder}/{name}.bc" for name in sorted([*stock, "oclc_isa_version_1100"])]
    unchanged = "find_package(AMDDeviceLibs REQUIRED CONFIG)"
    assert said(tmp_path, folder, ROCM_NAMES, unchanged) == expected
    selected = "devlibs_select(gpu MCPU gfx1100 WAVE 64 ROCM_TARGETS)\n"
    assert said(tmp_path, moved_rocm, selected + ROCM_NAMES) == expected
    second = "devlibs_select(more MCPU gfx942 ROCM_TARGETS)"
    assert "one variant in each directory" in error(tmp_path, moved_rocm, selected + second)


def test_a_family_links_through_cmake(moved_rocm, tmp_path):
    shutil.copy(EXAMPLES / "lto/scan.c", tmp_path)
    script = """set(CMAKE_C_COMPILER clang-22)
    enable_language(C)
    devlibs_select(gpu MCPU gfx1151)
    add_executable(k scan.c)
    target_link_libraries(k gpu::ocml)"""
    (tmp_path / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.18)\nproject(p NONE)\nfind_package(devlibs)\n{script}"
    )
    run("cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={moved_rocm}", ".", cwd=tmp_path)
    run("ninja", cwd=tmp_path)
    assert target_of(tmp_path / "k") == ("gfx1151", 32)


def test_an_installed_pkg_config_file_links_a_kernel(rocm_dist, tmp_path):
    libdir = tmp_path / "a prefix/lib"
    (found,) = Multilib(part_of(rocm_dist, libdir / "devlibs/rocm/llvm-22", "gfx942")).variants()
    for name, data in generated.libdir_variant_files(
        found.manifest, "devlibs/rocm/llvm-22"
    ).items():
        write_atomically(libdir / name, data)
    environment = os.environ | {"PKG_CONFIG_PATH": str(libdir / "pkgconfig")}
    query = ("pkg-config", "--cflags", "--libs", "devlibs-rocm-llvm-22-gfx942-wave64")
    clang(*KERNELS["lto"], *shlex.split(run(*query, env=environment)), "-o", tmp_path / "k")
    assert target_of(tmp_path / "k") == ("gfx942", 64)
