"""What each variant holds once its questions are answered."""

import re

import pytest

from devlibs import Multilib
from support import Project, devlibs, ir_of

CONSTANT = "extern const __attribute__((address_space(4)))"
QUESTIONS = f"""
{CONSTANT} int __oclc_ISA_version, tile;
{CONSTANT} _Bool __oclc_wavefrontsize64, __oclc_finite_only_opt;
int only_wave32(void), only_wave64(void);
int size(void) {{ return __builtin_amdgcn_wavefrontsize(); }}
int isa(void) {{ return __oclc_ISA_version; }}
int is_rdna(void) {{ return __oclc_ISA_version >= 10000; }}
int tile_size(void) {{ return tile; }}
int by_wave(void) {{ return __oclc_wavefrontsize64 ? only_wave64() : only_wave32(); }}
int option(void) {{ return __oclc_finite_only_opt; }}
"""
HARDWARE = """
__attribute__((target("gfx10-insts"))) int permute(int x) {
  return __builtin_amdgcn_permlanex16(x, x, 0, 0, 0, 0);
}
__attribute__((target("wavefrontsize32"))) int vote32(int x) {
  return __builtin_amdgcn_ballot_w32(x);
}
"""
SETTINGS = "externals: only_wave*\ncontrols: {tile: {default: 8, gfx11: 16, gfx11 wave64: 32}}"
VARIANTS = [("gfx90a:xnack+", 64), ("gfx1100", 32), ("gfx1100", 64), ("gfx12-generic", 32)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("specialised"))
    project.matrix('"gfx90a:xnack+": 64, gfx1100: all, gfx12-generic: 32')
    caller = "int permute(int); int caller(int x) { return permute(x) + 1; }"
    project.library({"ask.c": QUESTIONS, "hardware.c": HARDWARE, "caller.c": caller}, SETTINGS)
    far = "int caller(int); int far(int x) { return caller(x); } int near(void) { return 1; }"
    project.library({"far.c": far}, "needs: lib", name="user").build()
    return project


def returned(ir, function):
    return int(re.search(rf"@{function}\(.*\n  ret i32 (\d+)", ir)[1])


@pytest.mark.parametrize(("target", "wave"), VARIANTS)
def test_every_definition_names_its_wave_size_and_no_processor(built, target, wave):
    ir = built.ir(target, wave)
    for group in re.findall(r"^define .* (#\d+)", ir, re.M):
        attributes = re.search(rf"attributes {group} = (.*)", ir)[1]
        assert "target-cpu" not in attributes and "xnack" not in attributes
        assert re.findall(r"[+-]wavefrontsize\d+", attributes) == [f"+wavefrontsize{wave}"]
    assert returned(ir, "size") == wave
    assert not re.search(r"amdgcn\.wavefrontsize|__oclc_(ISA|wave)|@tile\b|devlibs-", ir)
    assert f"only_wave{wave}" in ir and f"only_wave{96 - wave}" not in ir


def test_controls_have_each_variants_value(built):
    found = [[returned(built.ir(*v), f) for f in ("isa", "is_rdna", "tile_size")] for v in VARIANTS]
    assert found == [[9010, 0, 8], [11000, 1, 16], [11000, 1, 32], [12000, 1, 8]]


def test_what_cannot_run_is_left_out_with_its_callers_and_the_reason(built):
    lacks = "needs gfx10-insts, which this processor lacks"
    assert built.contents("gfx90a:xnack+", 64)["left_out"] == {
        "caller": f"uses permute, which {lacks}",
        "permute": lacks,
        "vote32": "is built for wave32",
    }
    assert built.contents("gfx90a:xnack+", 64, "user")["left_out"] == {
        "far": f"uses permute, which {lacks}"
    }
    assert "permlanex16" not in built.ir("gfx90a:xnack+", 64)
    assert list(built.contents("gfx1100", 64)["left_out"]) == ["vote32"]
    assert built.contents("gfx1100", 32)["left_out"] == {}


def test_options_stay_open_with_a_safe_default(built):
    assert "@__oclc_finite_only_opt = external" in built.ir()
    chosen = Multilib(built.dist).select("gfx1100")
    assert [path.name for path in chosen.archives] == ["libuser.a", "liblib.a"]
    defaults = ir_of(chosen.bitcode[-1])
    assert re.search(r"@__oclc_finite_only_opt = .* i8 0", defaults)
    assert re.search(r"@__oclc_correctly_rounded_sqrt32 = .* i8 1", defaults)
    assert any(name.startswith("__oclc_finite_only_opt") for name in built.contents()["members"])


def test_verify_passes(built):
    assert devlibs("verify", "--dist", built.dist).count("compiled at -O0 and -O2") == 4


def test_a_pinned_option_is_built_in(project):
    project.matrix("gfx1100: 32", "options: {finite_only: true, code_object_version: 5}")
    project.library({"ask.c": QUESTIONS}, SETTINGS).build()
    assert returned(project.ir(), "option") == 1
    assert '!"amdhsa_code_object_version", i32 500' in project.ir()


def test_an_unoptimised_library_is_specialised_too(project):
    project.matrix("gfx1100: 64", "pipeline: {opt: 0}")
    project.library({"ask.c": QUESTIONS}, SETTINGS).build()
    ir = project.ir(wave=64)
    assert "optnone" in ir and "only_wave32" not in ir and returned(ir, "size") == 64


def test_the_optimiser_never_assumes_a_wave_size(project):
    """Told none, LLVM takes a wave for 64 lanes wide, or folds a 64-lane ballot as if it were 32."""
    source = "unsigned long high(int x) { return __builtin_amdgcn_read_exec() >> 32; }"
    project.library({"a.c": source}).build()
    assert "ret i64 0" in project.ir(wave=32)
    assert "ballot.i64" in project.ir(wave=64)


def test_extensions_and_local_allocations_at_build_time(project):
    hook = "def mark(ir):\n    return ir.replace('i32 1234', 'i32 4321')\n"
    project.write("hooks.py", hook)
    project.matrix("gfx1100: 32", "pipeline: {optimizer-last: ['hooks.py:mark', instnamer]}")
    source = """void *dl_local_alloc(unsigned long, unsigned long);
    int number(void) { return 1234; }
    void *scratch(void) { return dl_local_alloc(96, 16); }"""
    project.library({"a.c": source}).build()
    assert "ret i32 4321" in project.ir() and "\nbb:" in project.ir()
    assert re.search(r"addrspace\(3\) global \[96 x i8\] poison, align 16", project.ir())
    project.write("hooks.py", hook.replace("4321", "5678"))
    project.build()
    assert "ret i32 5678" in project.ir()
