"""devlibs verify."""

from support import devlibs, refusal

# LLVM's verifier accepts this, and only the back end finds that it has no such arithmetic.
UNSELECTABLE = """
define i32 @innocent(i32 %x) { ret i32 %x }
define fp128 @culprit(fp128 %x) { %y = fmul fp128 %x, %x ret fp128 %y }
"""


def test_a_crash_is_traced_to_its_function(project):
    project.matrix("gfx90a: 64").library({"a.ll": UNSELECTABLE}).build()
    said = refusal("verify", "--dist", project.dist)
    assert "gfx90a wave64: lib: culprit at -O0: " in said and said.count("\n") == 1
    assert "innocent" not in said


def test_a_silent_removal_is_a_failure(project):
    """The back end deletes a function with a feature that the processor lacks, and says nothing."""
    # The build does not know this feature, but LLVM takes it to imply others.
    source = 'define void @vanishes() "target-features"="+gfx12" { ret void }'
    project.matrix("gfx900: 64").library({"a.ll": source}).build()
    assert "the back end silently removed vanishes" in refusal("verify", "--dist", project.dist)


def test_a_damaged_file_is_a_failure(project):
    project.library({"a.c": "int f(void) { return 1; }"}).build()
    path = project.folder() / "lib.bc"
    path.write_bytes(path.read_bytes()[:-1] + b"\xff")
    assert f"gfx1100 wave32: the digest of {path} is not" in refusal(
        "verify", "--dist", project.dist
    )
    assert devlibs("verify", "--dist", project.dist, "--wave", 64).count("1 export compiled") == 2
