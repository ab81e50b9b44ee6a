"""Building and linking with an installation's LLVM, and keeping its bitcode from older ones."""

import json
import os
import shlex
import shutil
from pathlib import Path

import numpy
import pytest

from devlibs import DevlibsError, Multilib, simulate
from devlibs.llvm.bitstream import producer_major
from support import (
    CHECKOUT,
    DEVLIBS,
    SCONS,
    attempt,
    devlibs,
    digests,
    refusal,
    run,
    variant_folder,
)

pytestmark = pytest.mark.real_tools
LLVM_19 = Path("/usr/lib/llvm-19")
CLANG_19 = LLVM_19 / "bin/clang"
OPENCL = (
    "-x",
    "cl",
    "-cl-std=CL2.0",
    "--target=amdgcn-amd-amdhsa",
    CHECKOUT / "examples/opencl/scan.cl",
)
HIP = ("-x", "hip", "--offload-device-only", "-nogpuinc", "--no-gpu-bundle-output", "-c")
NEWER = "gfx9-4-generic, gfx950, gfx1153, gfx1250, gfx1251"


def wrapped(folder, real, names, options=""):
    """A prefix with these tools and no libLLVM, as a static installation is."""
    (folder / "bin").mkdir(parents=True)
    for name in names:
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {real}/bin/{name} {options} "$@"\n')
        (folder / "bin" / name).chmod(0o755)
    return folder


def is_complete(code_object):
    """Whether it holds a kernel, and needs no symbol from elsewhere."""
    symbols = run(LLVM_19 / "bin/llvm-nm", code_object)
    return ".kd" in symbols and " U " not in symbols


@pytest.fixture(scope="module")
def bundled_19(tmp_path_factory):
    out = tmp_path_factory.mktemp("bundled-19") / "dist"
    done = attempt(*DEVLIBS, "build", CHECKOUT, "--llvm", LLVM_19, "--out", out)
    assert done.returncode == 0, done.stderr
    return out, done.stderr


def test_the_default_matrix_drops_what_the_llvm_lacks_with_a_note(bundled_19):
    out, said = bundled_19
    assert f"note: LLVM 19 does not know {NEWER}" in said
    built = {variant.cpu for variant in Multilib(out).variants()}
    assert {"gfx900", "gfx1201", "sm_90"} <= built and built.isdisjoint(NEWER.split(", "))
    assert {producer_major(path.read_bytes()) for path in out.rglob("*.bc")} == {19}


def test_a_processor_that_was_asked_for_is_refused(project):
    project.library({"a.c": "int a;"}).matrix("gfx90a: [64], gfx950: [64]")
    assert "LLVM 19 does not know gfx950" in project.refusal("--llvm", LLVM_19)
    named = ("--llvm", LLVM_19, "--target", "gfx1250", "--out", project.dist)
    assert "LLVM 19 does not know gfx1250" in refusal("build", CHECKOUT, *named)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("cpu", "wave"), [("gfx90a", 64), ("gfx1100", 32), ("gfx1100", 64)])
def test_clang_19_consumes_both_builds(bundled_19, rocm_19, bundled_kernel, cpu, wave, level):
    out = bundled_kernel.with_suffix(".hsaco")
    request = ("--mcpu", cpu, "--wave", wave, "--llvm-version", 19, "--flags", "lto")
    flags = shlex.split(devlibs("select", "--dist", bundled_19[0], *request))
    rocm = [f"--rocm-device-lib-path={variant_folder(rocm_19, cpu, wave)}"]
    rocm += ["-mwavefrontsize64"] if wave == 64 else []
    for arguments in (
        [bundled_kernel, *flags],
        [*OPENCL, f"-mcpu={cpu}", *rocm],
        [*HIP, CHECKOUT / "examples/hip/scan.hip", f"--offload-arch={cpu}", *rocm],
    ):
        run(CLANG_19, level, *arguments, "-o", out)
        assert is_complete(out)


@pytest.mark.parametrize("wave", [32, 64])
def test_what_llvm_19_builds_and_links_computes_the_right_sums(bundled_19, tmp_path, wave):
    (kernel := tmp_path / "sums.c").write_text(
        "#include <devlibs/wave.h>\n__attribute__((amdgpu_kernel)) void sums(int *out) {\n"
        "  out[dl_lane_id()] = dl_wave_scan_add_i32(1); }\n"
    )
    linked = Multilib(bundled_19[0], llvm=LLVM_19).link(kernel, "gfx1100", wave, emit="bitcode")
    out = numpy.zeros(wave, numpy.int32)
    simulate.run(linked, out)
    assert list(out) == list(range(1, wave + 1))


def test_each_llvm_is_offered_only_what_it_can_read(small, small_19, tmp_path):
    select = ("select", "--mcpu", "gfx1100", "--json", "--dist", tmp_path, "--llvm-version")
    devlibs("install", "--dist", small.dist, "--prefix", tmp_path)
    said = refusal(*select, "19")
    assert "built with LLVM 22" in said and "LLVM 19 cannot read" in said
    devlibs("install", "--dist", small_19, "--prefix", tmp_path)
    offered = {v: json.loads(devlibs(*select, v))["llvm"] for v in ("19.1.7", "21", "22", "23")}
    assert offered == {"19.1.7": 19, "21": 19, "22": 22, "23": 22}
    for major in (19, 22):
        request = ("--mcpu", "gfx1100", "--llvm-version", major, "--flags", "lto")
        flags = shlex.split(devlibs("select", "--dist", tmp_path, *request))
        clang = f"/usr/lib/llvm-{major}/bin/clang"
        run(clang, small.root / "kernel.c", *flags, "-o", tmp_path / "k")
        assert is_complete(tmp_path / "k")
    devlibs("uninstall", "--prefix", tmp_path, "--llvm-version", "22")
    assert json.loads(devlibs(*select, "22"))["llvm"] == 19


def test_one_process_links_with_several_llvms(small, small_19):
    kernel = small.root / "kernel.c"
    for prefix, major in ((LLVM_19, 19), (None, 22), ("/usr/lib/llvm-22", 22), (LLVM_19, 19)):
        linked = Multilib(small_19, llvm=prefix).link(kernel, "gfx90a", emit="bitcode")
        assert producer_major(linked) == major


def test_a_newer_clang_is_caught_before_the_first_compile(project):
    project.library({"a.c": "#error this was compiled"})
    said = project.refusal("--llvm", LLVM_19, "--clang", "clang-22")
    assert "is clang 22, whose output LLVM 19 cannot read" in said and "pass --llvm" in said


def test_a_clang_newer_than_llvmlite_is_caught_too(project):
    clang = project.write("clang", "#!/bin/sh\necho clang version 23.1.0\n")
    clang.chmod(0o755)
    said = project.library({"a.c": "int a;"}).refusal("--clang", clang)
    assert "is clang 23, whose output LLVM 22 cannot read" in said and "pass --llvm" in said


def test_a_prefix_that_lacks_a_tool_is_refused(small, tmp_path):
    build = ("build", small.root, "--out", tmp_path / "out", "--llvm")
    assert f"{tmp_path}/bin has no opt or clang" in refusal(*build, tmp_path)
    prefix = wrapped(tmp_path / "llvm", LLVM_19, ["opt", "llc", "llvm-link"])
    assert f"{prefix}/bin has no clang" in refusal(*build, prefix)


@pytest.fixture(params=["libLLVM", "tools"])
def either_19(request, tmp_path):
    """LLVM 19 as clang and libLLVM alone, or as a static installation's tools."""
    if request.param == "tools":
        return wrapped(tmp_path / "llvm", LLVM_19, ["opt", "llc", "llvm-link", "clang", "ld.lld"])
    prefix = wrapped(tmp_path / "llvm", LLVM_19, ["clang-19", "ld.lld"])
    (prefix / "lib").symlink_to(next(LLVM_19.parent.glob("*-linux-*/libLLVM.so.19.*")).parent)
    return prefix


def test_either_kind_of_installation_builds_and_links(small, either_19, tmp_path):
    small.build("--llvm", either_19, "--out", tmp_path / "dist", "--target", "gfx1100")
    libraries = Multilib(tmp_path / "dist", llvm=either_19)
    (tmp_path / "k").write_bytes(libraries.link(small.root / "kernel.c", "gfx1100", opt=0))
    assert is_complete(tmp_path / "k")
    ir = libraries.link(small.root / "kernel.c", "gfx1100", 64, emit="ir", passes="instcombine")
    assert b", 64\n" in ir and b"@twice" not in ir


def test_either_kind_passes_options_on_and_words_its_faults(small_19, either_19):
    def link(body, emit="asm", **options):
        kernel = (
            f"define amdgpu_kernel void @k(ptr addrspace(1) %p, i32 %n) {{\n{body}\nret void }}"
        )
        return Multilib(small_19, llvm=either_19).link(kernel, "gfx90a", emit=emit, **options)

    atomic = (
        "%i = call i32 @llvm.amdgcn.workitem.id.x()\n"
        "%old = atomicrmw add ptr addrspace(1) %p, i32 %i monotonic"
    )
    assert b"row_shr" in link(atomic, atomic_optimizer="dpp")
    assert b"row_shr" not in link(atomic, atomic_optimizer="none")
    for body, options, cause in [
        ("nonsense", {}, "expected instruction opcode"),
        ("%a = add i32 %a, 1", {}, "Only PHI nodes may reference their own value"),
        ("", {"passes": "no-such-pass"}, "no-such-pass"),
    ]:
        with pytest.raises(DevlibsError, match=cause):
            link(body, **options)
    with pytest.raises(DevlibsError, match="invalid instruction"):
        link('call void asm sideeffect "v_nonsense", ""()', emit="object")


def test_scons_builds_the_same_without_llvmlite(copy, small_19, tmp_path):
    (tmp_path / "llvmlite.py").write_text("raise ImportError('not installed')")
    shutil.copy(CHECKOUT / "SConstruct", copy.root)
    shutil.rmtree(copy.dist)
    without = os.environ | {"PYTHONPATH": str(tmp_path)}
    run(*SCONS, f"--llvm={LLVM_19}", "targets=gfx1100,gfx90a", cwd=copy.root, env=without)
    assert digests(copy.dist) == digests(small_19)


def test_a_processor_that_only_the_llvm_knows_can_be_described(copy, tmp_path):
    """LLVM 19 still has gfx940, which is not in our table."""
    assert "unknown processor gfx940" in copy.matrix("gfx940: [64]").refusal("--llvm", LLVM_19)
    copy.matrix("gfx940: [64]", "processors: {gfx940: {like: gfx942}}")
    assert "LLVM 22 does not know gfx940" in copy.refusal()
    copy.build("--llvm", LLVM_19)
    devlibs("install", "--dist", copy.dist, "--prefix", prefix := tmp_path / "prefix")
    request = ("--dist", prefix, "--mcpu", "gfx940:xnack-", "--llvm", LLVM_19)
    devlibs("link", copy.root / "kernel.c", *request, "--emit", "asm", "-o", tmp_path / "k.s")
    assert "amdgcn-amd-amdhsa--gfx940:xnack-" in (tmp_path / "k.s").read_text()


def test_clang_finds_the_default_variant_with_no_flag(rocm_19, small_19, tmp_path):
    resources = tmp_path / "llvm/lib/clang/19"
    resources.mkdir(parents=True)
    (resources / "include").symlink_to(LLVM_19 / "lib/clang/19/include")
    # The driver finds its resource folder from where it is, so this copy has one of its own.
    (tmp_path / "llvm/bin").mkdir()
    clang = shutil.copy(CLANG_19, tmp_path / "llvm/bin")
    place = ("--prefix", tmp_path / "prefix")
    install = ("install", *place, "--clang", clang, "--clang-default")

    def compiled(cpu):
        return attempt(clang, *OPENCL, f"-mcpu={cpu}", "-O0", "-c", "-o", tmp_path / "k.o")

    assert "has no ocml and ockl" in refusal(*install, "gfx1100", "--dist", small_19)
    for cpu, other in (("gfx1100", "gfx90a"), ("gfx90a", "gfx1100")):
        devlibs(*install, cpu, "--target", cpu, "--dist", rocm_19)
        assert compiled(cpu).returncode == 0 and is_complete(tmp_path / "k.o")
        assert f"cannot find ROCm device library for {other}" in compiled(other).stderr
    devlibs("uninstall", *place)
    assert not (resources / "lib/amdgcn").exists()
    devlibs(
        *install, "gfx90a", "--target", "gfx90a", "--dist", rocm_19, "--destdir", tmp_path / "s"
    )
    assert (tmp_path / "s" / resources.relative_to("/") / "lib/amdgcn/bitcode/ocml.bc").is_file()
    assert not (resources / "lib/amdgcn").exists()
