"""Stock tools refuse another variant's archives wherever the code differs, and only there."""

import os

import pytest

from consumers.stock import AMDGCN, clang, clang_error, disassembly, flags
from support import Project, run

pytestmark = pytest.mark.real_tools

ISA = "extern const __attribute__((address_space(4))) int __oclc_ISA_version;"
LIBRARIES = {
    "plain": "float plain(float x) { return x > 1 ? x : 3.5f; }",
    "data": "const float data[] = {1, 2, 3};",
    "asking": ISA + "float asking(float x) { return __oclc_ISA_version >= 11000 ? x : -x; }",
    "tiled": "extern const int tile; float tiled(float x) { return tile > 8 ? x : -x; }",
    "flagged": "float flagged(float x) { return x * N; }",
    "macro": "float macro(float x) {\n#ifdef __GFX11__\nx *= 2;\n#endif\nreturn x + 1; }",
    "mentioning": "#ifdef __GFX11__\n#define UNUSED\n#endif\n"
    "float mentioning(float x) { return -x; }",
    "needing": '__attribute__((target("gfx11-insts"))) float needing(float x)'
    "{ return __builtin_amdgcn_permlane64(x); }",
}
SETTINGS = {
    "tiled": "controls: {tile: {default: 8, gfx11: 16, gfx12: 32}}",
    "flagged": "flags: {default: [-DN=2], gfx11: [-DN=3]}",
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("pairings"))
    project.matrix("gfx90a: 64, gfx1030: all, gfx1100: all, gfx11-generic: 32")
    for name, source in LIBRARIES.items():
        project.library({"a.c": source}, SETTINGS.get(name, ""), name)
    project.build()
    return project


def kernel(folder, name):
    declared, used = f"float {name}(float);", f"{name}(*o)"
    if name == "data":
        declared, used = "extern const float data[];", "data[(int)*o]"
    text = f"{declared} __attribute__((amdgpu_kernel)) void k(float *o) {{ *o = {used}; }}"
    (folder / "k.c").write_text(text)
    return folder / "k.c"


def bare(built, folder, name, library_for, link_for):
    """A command that has none of our flags."""
    cpu, wave = link_for
    target = [AMDGCN, f"-mcpu={cpu}", "-flto", "-nogpulib", *["-mwavefrontsize64"] * (wave == 64)]
    archive = built.folder(*library_for) / f"lib{name}.a"
    return [*target, kernel(folder, name), archive, "-o", folder / "k"]


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(
    ("library_for", "link_for"),
    [
        (("gfx1100", 64), ("gfx1100", 32)),
        (("gfx1100", 32), ("gfx1100", 64)),
        (("gfx1030", 32), ("gfx90a", 64)),
        (("gfx90a", 64), ("gfx1250", 32)),
    ],
)
def test_a_bare_archive_refuses_the_other_wave_size(built, tmp_path, level, library_for, link_for):
    said = clang_error(level, *bare(built, tmp_path, "plain", library_for, link_for))
    assert f"libplain.a is for wave{library_for[1]}, and this link is for wave{link_for[1]}" in said


def test_data_serves_either_wave_size(built, tmp_path):
    clang("-O2", *bare(built, tmp_path, "data", ("gfx1100", 64), ("gfx1100", 32)))
    assert "global_store" in disassembly(tmp_path / "k")


@pytest.mark.parametrize("name", ["asking", "needing", "flagged", "tiled", "macro"])
def test_a_bare_archive_refuses_a_processor_that_needs_other_code(built, tmp_path, name):
    said = clang_error("-O2", *bare(built, tmp_path, name, ("gfx1100", 32), ("gfx1030", 32)))
    assert f"lib{name}.a is built for another processor" in said


@pytest.mark.parametrize(
    ("name", "library_for", "link_for"),
    [
        ("plain", ("gfx90a", 64), ("gfx1201", 64)),
        ("asking", ("gfx1100", 32), ("gfx1201", 32)),
        ("tiled", ("gfx1100", 32), ("gfx1201", 32)),
        ("macro", ("gfx1030", 32), ("gfx1201", 32)),
        ("macro", ("gfx11-generic", 32), ("gfx1151", 32)),
        ("mentioning", ("gfx1030", 32), ("gfx1100", 32)),
        ("needing", ("gfx11-generic", 32), ("gfx1151", 32)),
        ("needing", ("gfx11-generic", 32), ("gfx11-generic", 32)),
    ],
)
def test_code_that_suits_inlines_and_leaves_no_trace(built, tmp_path, name, library_for, link_for):
    clang("-O2", *bare(built, tmp_path, name, library_for, link_for))
    assert "s_swappc" not in disassembly(tmp_path / "k")
    assert "devlibs" not in run("llvm-readelf-22", "-Ss", tmp_path / "k")


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_kernels_split_workgroups_reach_a_librarys_fence(project, tmp_path, level):
    fence = 'void fence(void) { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); }'
    caller = "void fence(void); void near(void) { fence(); }"
    project.matrix("gfx90a: 64").library({"a.c": fence, "b.c": caller}, name="low")
    far = "void near(void); float far(float x) { near(); return x; }"
    project.library({"a.c": far}, "needs: low", "far").build()
    command = [level, project.folder("gfx90a", 64) / "liblow.a"]
    command += bare(project, tmp_path, "far", ("gfx90a", 64), ("gfx90a", 64))
    for mode, invalidates in (("-mtgsplit", True), ("-mno-tgsplit", False)):
        clang(*command, mode)
        code = disassembly(tmp_path / "k")
        assert ("buffer_wbinvl1_vol" in code) == invalidates and "s_swappc" not in code


def test_a_function_that_synchronises_through_another_set_is_inlined(project, tmp_path):
    low = Project(tmp_path / "low").matrix("gfx90a: 64", "name: low")
    fence = 'void fence(void) { __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"); }'
    low.library({"a.c": fence}, name="low").build()
    far = "void fence(void); float far(float x) { fence(); return x; }"
    project.matrix("gfx90a: 64").library({"a.c": far}, "needs: low/low", "far")
    project.build(env={**os.environ, "DEVLIBS_PATH": str(low.dist)})
    command = bare(project, tmp_path, "far", ("gfx90a", 64), ("gfx90a", 64))
    clang(*command, low.folder("gfx90a", 64) / "liblow.a", "-O0", "-mtgsplit")
    assert "buffer_wbinvl1_vol" in disassembly(tmp_path / "k")


@pytest.mark.parametrize("flag", ["-ffreestanding", "-fno-builtin-memset"])
def test_freestanding_code_inlines_and_its_memset_does_not_call_itself(project, tmp_path, flag):
    source = """void *memset(void *to, int byte, unsigned long size) {
      for (unsigned long n = 0; n < size; n++) ((char *)to)[n] = byte;
      return to;
    }
    char area[999]; float clear(float x) { memset(area, 1, x); return area[7]; }"""
    project.matrix("gfx1100: 32").library({"a.c": source}, f"flags: {flag}", "clear").build()
    clang("-O2", *bare(project, tmp_path, "clear", ("gfx1100", 32), ("gfx1100", 32)))
    code = disassembly(tmp_path / "k")
    assert "global_store_b" in code and "s_swappc" not in code and "<memset>" not in code


def test_as_a_source_an_archive_serves_only_the_processors_that_it_suits(built, project):
    ours = (built.folder("gfx1100", 32) / "libasking.a").read_bytes()
    said = project.matrix("gfx1030: 32, gfx1201: 32").library({"a.a": ours}).refusal()
    assert "for gfx1030 wave32: lib: src/a.a is built for another processor" in said
    assert list(project.contents("gfx1201")["exports"]) == ["asking"]


def test_equal_code_is_equal_bytes(built):
    def distinct(name):
        return len({path.read_bytes() for path in built.dist.glob(f"*/*/wave*/{name}")})

    assert [distinct(name) for name in ("libplain.a", "plain.bc", "libasking.a")] == [2, 2, 4]
    assert [distinct(name) for name in ("libmentioning.a", "libmacro.a")] == [2, 4]


def test_an_archive_refuses_a_processor_that_its_source_names_and_its_matrix_lacks(
    built, project, tmp_path
):
    project.matrix("gfx1030: 32").library({"a.c": LIBRARIES["macro"]}, name="macro").build()
    said = clang_error(*bare(project, tmp_path, "macro", ("gfx1030", 32), ("gfx1100", 32)))
    assert "libmacro.a is built for another processor" in said


def test_a_guard_is_the_same_whatever_else_is_built(project):
    project.matrix("gfx1030: 32, gfx1100: 32, gfx90a: 64")
    project.library({f"{n}.c": LIBRARIES["macro"].replace("macro", f"f{n}") for n in range(8)})
    archive = project.folder("gfx1030", 32) / "liblib.a"
    project.build("--target", "gfx1030")
    alone = archive.read_bytes()
    project.build("--build-dir", project.dist.with_name("other"))
    assert archive.read_bytes() == alone


def test_a_kernel_with_our_flags_refuses_any_other_build(built, tmp_path):
    def link(name):
        clang(*flags(built.dist, "lto", "gfx1030"), "-c", kernel(tmp_path, name), cwd=tmp_path)
        archive = built.folder("gfx1100", 32) / f"lib{name}.a"
        return [AMDGCN, "-mcpu=gfx1030", "-flto", "k.o", archive]

    clang(*link("plain"), cwd=tmp_path)
    assert "/macro'" in clang_error(*link("macro"), cwd=tmp_path)
    said = clang_error(*flags(built.dist, "lto", "gfx1100"), "k.o", cwd=tmp_path)
    assert "gfx1030 wave32" in said and "gfx1100 wave32" in said


def test_an_object_still_links_after_its_library_is_edited(project, tmp_path):
    project.matrix("gfx1100: 32").library({"a.c": LIBRARIES["plain"]}).build()
    ours = flags(project.dist, "lto", "gfx1100")
    clang(*ours, "-O2", "-c", kernel(tmp_path, "plain"), cwd=tmp_path)
    project.library({"a.c": LIBRARIES["plain"].replace("3.5f", "4.5f")}).build()
    clang(*ours, "-O2", "k.o", "-o", "k", cwd=tmp_path)
    assert "0x40900000" in disassembly(tmp_path / "k")
