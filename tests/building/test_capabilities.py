"""What a variant cannot run is left out by the build, whether or not a table says so."""

import pytest

from support import devlibs

HEAD = "define {0} @{1}({2}) {{\n  %r = call {0} @llvm.{3}({4})\n  ret {0} %r\n}}\n"
FUNCTIONS = {
    "narrow_ballot": ("i32", "i1 %p", "amdgcn.ballot.i32", "i1 %p"),
    "matrix": ("<8 x float>", "<16 x half> %a, <8 x float> %c", "amdgcn.wmma.f32.16x16x16.f16", "<16 x half> %a, <16 x half> %a, <8 x float> %c"),
    "newer_mfma": ("<4 x float>", "i64 %a, <4 x float> %c", "amdgcn.mfma.f32.16x16x32.fp8.fp8", "i64 %a, i64 %a, <4 x float> %c, i32 0, i32 0, i32 0"),
    "row_share": ("i32", "i32 %x", "amdgcn.update.dpp.i32", "i32 0, i32 %x, i32 339, i32 15, i32 15, i1 true"),
    "anywhere": ("i32", "i32 %x", "amdgcn.msad.u8", "i32 %x, i32 %x, i32 1"),
}  # fmt: skip
CALLER = "define i32 @caller() {\n  %r = call i32 @narrow_ballot(i1 true)\n  ret i32 %r\n}\n"


@pytest.mark.parametrize("engine", [(), ("--no-system-llvm",)])
def test_calls_that_the_back_end_refuses_are_left_out(project, engine):
    ir = "".join(HEAD.format(f[0], name, *f[1:]) for name, f in FUNCTIONS.items()) + CALLER
    project.matrix("gfx900: [64], gfx90a: [64], gfx942: [64], gfx1100: [32, 64]")
    project.library({"a.ll": ir}).build(*engine)
    for target, wave, more in [
        ("gfx900", 64, set()),
        ("gfx90a", 64, {"row_share"}),
        ("gfx942", 64, {"row_share", "newer_mfma"}),  # Its family lacks the second.
        ("gfx1100", 32, {"row_share", "matrix", "narrow_ballot", "caller"}),
        ("gfx1100", 64, {"row_share"}),
    ]:
        assert set(project.contents(target, wave)["exports"]) == {"anywhere", *more}, target
    assert "llvm.amdgcn.mfma" in project.contents("gfx90a", 64)["left_out"]["newer_mfma"]
    devlibs("verify", "--dist", project.dist)


def test_the_same_holds_for_nvidia(project):
    ir = HEAD.format("i32", "sum", "i32 %x", "nvvm.redux.sync.add", "i32 %x, i32 -1")
    project.matrix("sm_75: [32], sm_80: [32]").library({"a.ll": ir, "b.c": "int b;"}).build()
    assert "sum" in project.contents("sm_75")["left_out"]
    assert "sum" in project.contents("sm_80")["exports"]
    devlibs("verify", "--dist", project.dist)
