"""ROCm's generic bitcode as a multilib."""

import re
import shutil

import pytest

from devlibs import Multilib
from devlibs.llvm import archive
from support import CHECKOUT, attempt, devlibs, ir_of, refusal, run, variant_folder

pytestmark = pytest.mark.real_tools

KERNEL = """
int __ockl_wfscan_add_i32(int, _Bool);
float __ocml_sin_f32(float);
unsigned long __ockl_get_local_size(unsigned);
__attribute__((amdgpu_kernel)) void k(int *sums, float *sines) {
  int i = __builtin_amdgcn_workitem_id_x() % __ockl_get_local_size(0);
  sums[i] = __ockl_wfscan_add_i32(sums[i], 1);
  sines[i] = __ocml_sin_f32(sines[i]);
}
"""


def clang(tmp_path, cpu, wave, level, *arguments):
    (tmp_path / "k.c").write_text(KERNEL)
    target = [f"-mcpu={cpu}", "-mwavefrontsize64" if wave == 64 else "-mno-wavefrontsize64"]
    command = ["clang-22", "--target=amdgcn-amd-amdhsa", "-nogpulib", *target, f"-O{level}"]
    return attempt(*command, "k.c", *arguments, "-o", "k.hsaco", cwd=tmp_path)


def test_every_variant_has_all_of_amds_exports_or_says_why_not(rocm_dist, rocm_bitcode):
    def exports(path):
        return {line.split()[-1] for line in run("llvm-nm-22", "-gU", path).splitlines()}

    theirs = {name: exports(rocm_bitcode / f"{name}.bc") for name in ("ocml", "ockl", "opencl")}
    variants = Multilib(rocm_dist).variants()
    assert len(variants) == 64
    for variant in variants:
        contents = variant.manifest.contents()
        assert all({*contents[n].exports, *contents[n].left_out} == theirs[n] for n in theirs)
    assert exports(variants[-1].directory / "ockl.bc") == set(contents["ockl"].exports)


@pytest.mark.parametrize("level", [0, 2])
@pytest.mark.parametrize(
    ("cpu", "wave"), [("gfx942", 64), ("gfx1030", 32), ("gfx1100", 32), ("gfx1100", 64)]
)
def test_stock_clang_links_the_archives_alone(rocm_dist, tmp_path, cpu, wave, level):
    done = clang(
        tmp_path, cpu, wave, level, "-flto", *Multilib(rocm_dist).select(cpu, wave).archives
    )
    assert done.returncode == 0, done.stderr
    assert run("llvm-nm-22", "-u", tmp_path / "k.hsaco") == ""
    assert f"{cpu} wave{wave}" in devlibs("check", tmp_path / "k.hsaco")


def test_the_generic_bitcode_fails_at_o0(rocm_bitcode, tmp_path):
    on, off = (
        ["correctly_rounded_sqrt"],
        ["daz_opt", "finite_only", "unsafe_math", "wavefrontsize64"],
    )
    names = ["ocml", "ockl", "oclc_isa_version_1100", "oclc_abi_version_600"]
    names += [f"oclc_{name}_on" for name in on] + [f"oclc_{name}_off" for name in off]
    linked = [
        w
        for n in names
        for w in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", rocm_bitcode / f"{n}.bc")
    ]
    assert clang(tmp_path, "gfx1100", 32, 2, *linked).returncode == 0
    assert "Invalid dpp_ctrl" in clang(tmp_path, "gfx1100", 32, 0, *linked).stderr


def test_every_member_for_gfx900_compiles_at_o0_and_holds_no_rdna_code(rocm_dist, tmp_path):
    data = (variant_folder(rocm_dist, "gfx900", 64) / "libockl.a").read_bytes()
    for _, start, end in archive.members(data):
        assert not re.search(
            r"permlanex16|amdgcn\.wavefrontsize|__oclc_(ISA|wave)", ir_of(data[start:end])
        )
        (tmp_path / "member.bc").write_bytes(data[start:end])
        run("llc-22", "-O0", "-mcpu=gfx900", "-filetype=null", tmp_path / "member.bc")


def test_verify_passes_where_the_most_is_left_out(rocm_dist):
    said = devlibs("verify", "--dist", rocm_dist, "--target", "gfx1250", "--library", "ockl")
    assert "compiled at -O0 and -O2" in said
    contents = Multilib(rocm_dist).select("gfx1250").manifest.contents()
    assert "needs gws" in contents["ockl"].left_out["__ockl_gws_init"]


@pytest.mark.parametrize("name", ["bundled_dist", "rocm_dist"])
def test_llvmlite_builds_the_same_exports(request, rocm_bitcode, tmp_path, name):
    source = ("--from-rocm", rocm_bitcode) if name == "rocm_dist" else (CHECKOUT,)
    out = tmp_path / "dist"
    devlibs("build", *source, "--target", "gfx900,gfx1100", "--no-system-llvm", "--out", out)
    usual = Multilib(request.getfixturevalue(name))
    for built in Multilib(out).variants():
        ours, theirs = (s.manifest.contents() for s in (built, usual.select(built.cpu, built.wave)))
        assert {n: c.exports for n, c in ours.items()} == {n: c.exports for n, c in theirs.items()}


def test_the_64_variants_hold_few_builds_and_little_space(rocm_dist):
    def stored(pattern):
        return {path.stat().st_ino: path.stat().st_size for path in rocm_dist.rglob(pattern)}

    assert [len(stored(f"lib{name}.a")) for name in ("ocml", "ockl", "opencl")] == [2, 17, 6]
    assert sum(stored("*").values()) < 56e6


@pytest.mark.parametrize("stock", [True, False])
@pytest.mark.parametrize(
    ("option", "library", "stock_error"),
    [("-fshort-wchar", "ockl", "wchar_size"), ("-O2", "asanrtl", "Appending variables")],
)
def test_what_amds_compiler_left_behind_is_repaired(
    rocm_dist, rocm_bitcode, tmp_path, stock, option, library, stock_error
):
    folder = rocm_bitcode if stock else variant_folder(rocm_dist, "gfx90a", 64)
    linked = ["-Xclang=-mlink-builtin-bitcode", f"-Xclang={folder / library}.bc"]
    (tmp_path / "used.h").write_text("__attribute__((used)) static int kept;")
    done = clang(
        tmp_path, "gfx90a", 64, 2, option, "-include", "used.h", *linked, "-c", "-emit-llvm"
    )
    assert stock_error in done.stderr if stock else done.returncode == 0, done.stderr


def test_the_layout_of_an_old_release(rocm_bitcode, tmp_path):
    (tmp_path / "rocm/lib").mkdir(parents=True)
    for name in ("ocml", "oclc_daz_opt_on"):
        shutil.copy(rocm_bitcode / f"{name}.bc", tmp_path / f"rocm/lib/{name}.amdgcn.bc")
    devlibs("build", "--from-rocm", "rocm", "--target", "gfx803", cwd=tmp_path)
    assert [path.name for path in Multilib(tmp_path / "dist").select("gfx803").archives] == [
        "libocml.a"
    ]
    assert "found no ocml.bc" in refusal("build", "--from-rocm", tmp_path / "dist", cwd=tmp_path)
