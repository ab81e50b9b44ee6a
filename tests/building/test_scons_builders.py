"""The builders behave as SCons's own do."""

import re
import shutil
import zlib

import numpy as np
import pytest

from devlibs import Multilib, simulate
from support import CHECKOUT, SCONS, attempt, digests, ir_of, run, variant_folder

OPENING = "from devlibs import tool\nDefaultEnvironment(tools=[])\nenv = Environment(tools=[tool.generate])\n"
BUILT = 'built = env.DeviceLibraries("dist", "variants.yaml")\n'
RETURNS_V = "int f(void) { return V; }"
KERNEL = "int f(void); __attribute__((amdgpu_kernel)) void k(int *p) { *p = f() + K; }"


def copying(target, source):
    """Slowly, so that whatever does not wait for it reads the old file."""
    return f'env.Command("{target}", "{source}", ["sleep 0.3", Copy("$TARGET", "$SOURCE")])\n'


@pytest.fixture
def one(project):
    project.matrix("gfx1100: 32").library({"f.c": RETURNS_V}, "flags: -DV=1")
    project.write("SConstruct", OPENING + BUILT)
    return project


def scons(project, *arguments):
    return run(*SCONS, *arguments, cwd=project.root)


def value(dist, target="gfx1100", wave=32, library="lib"):
    ir = ir_of(variant_folder(dist, target, wave) / f"{library}.bc")
    return int(re.search(r"@f\(.*\n  ret i32 (\d+)", ir)[1])


def stored(path):
    return int(re.search(r"store i32 (\d+)", path.read_text())[1])


@pytest.mark.parametrize(
    ("opening", "settings", "generated", "text"),
    [
        ('#include "v.h"', "", "src/v.h", "#define V {}"),
        ('#define NAME <v.h>\n#include NAME', "include: gen", "gen/v.h", "#define V {}"),
        ('enum { V =\n#include "../../../v.tbl"\n};', "", "../../v.tbl", "{}"),
        ("", "flags: -include v.h", "v.h", "#define V {}"),
        ("", 'flags: "@flags.txt"', "flags.txt", "-DV={}"),
        ("#include <v.h>", "", "include/v.h", "#define V {}"),
        ("", "", "library.yaml", "sources: src/f.c\nflags: -DV={}"),
        ("", "", "src/f.c", RETURNS_V.replace("V", "{}").replace("{ ", "{{ ").replace(" }", " }}")),
    ],
    ids=["header", "computed", "any suffix", "forced", "response file", "public", "manifest", "source"],
)  # fmt: skip
def test_a_generated_file_is_made_first_and_followed(one, opening, settings, generated, text):
    one.library({"f.c": f"{opening}\n{RETURNS_V}"}, settings)
    (one.root / "libs/lib" / generated).unlink(missing_ok=True)
    one.write("SConstruct", OPENING + BUILT + copying(f"libs/lib/{generated}", "v.in"))
    for number in (1, 2):
        one.write("v.in", text.format(number))
        scons(one, "-j4", "dist")
        assert value(one.dist) == number
    assert "up to date" in scons(one, "dist")
    scons(one, "-c", "dist")
    assert not (one.root / "libs/lib" / generated).exists() and not digests(one.dist)
    scons(one, "dist")
    assert value(one.dist) == 2


def test_a_generated_header_that_includes_another(one):
    one.library({"f.c": f'#include "a.h"\n{RETURNS_V}'}).write("a.in", '#include "b.h"')
    headers = copying("libs/lib/src/a.h", "a.in") + copying("libs/lib/src/b.h", "b.in")
    one.write("SConstruct", OPENING + BUILT + headers)
    one.write("b.in", "#define V 3")
    scons(one, "-j4", "dist")
    assert value(one.dist) == 3


def test_a_generated_file_that_cannot_be_foreseen_is_refused_until_it_is_named(one):
    one.library({"f.c": f"#define S(x) #x\n#include S(../../../v.h)\n{RETURNS_V}"})
    one.write("SConstruct", (script := OPENING + BUILT + copying("v.h", "v.in")))
    for name, number in (("v.h", 1), ("v.in", 2)):
        one.write(name, f"#define V {number}")
    assert "name it in env.Depends" in attempt(*SCONS, "dist", cwd=one.root).stderr
    assert "name it in env.Depends" in attempt(*SCONS, "dist", cwd=one.root).stderr
    one.write("SConstruct", script + 'env.Depends(built, "v.h")')
    scons(one, "dist")
    assert value(one.dist) == 2


def test_depends_compiles_again(one):
    one.write("SConstruct", OPENING + BUILT + 'env.Depends(built, "unseen.txt")')
    for text in "12":
        one.write("unseen.txt", text)
        assert "Compiling" in scons(one)
    assert "up to date" in scons(one)


@pytest.mark.parametrize("duplicate", [False, True])
def test_two_variant_folders_each_have_their_own_generated_files(project, duplicate):
    project.library({"f.c": f'#include "v.h"\n{RETURNS_V}'})
    project.write("k.c", f'#include "libs/lib/src/v.h"\n#define K V\n{KERNEL}')
    project.write(
        "SConscript",
        'Import("env")\nenv.Command("libs/lib/src/v.h", Value(env["V"]), "echo \'#define V $V\' > $TARGET")\n'
        'built = env.DeviceLibraries("dist", "variants.yaml", targets="$GPU")\n'
        'env.DeviceKernel("k.ll", "k.c", built, mcpu="$GPU")',
    )
    project.write(
        "SConstruct",
        OPENING + 'for gpu, v in (("gfx1100", 1), ("gfx90a", 2)):\n'
        f'    SConscript("SConscript", variant_dir="build/" + gpu, duplicate={duplicate}, exports={{"env": env.Clone(GPU=gpu, V=v)}})',
    )
    before = digests(project.root)
    scons(project, "-j4", "build")
    for gpu, wave, number in (("gfx1100", 32, 1), ("gfx90a", 64, 2)):
        assert value(project.root / f"build/{gpu}/dist", gpu, wave) == number
        assert stored(project.root / f"build/{gpu}/k.ll") == 2 * number
    new = digests(project.root).keys() - before.keys()
    assert {name.split("/")[0] for name in new} == {"build", ".sconsign.dblite"}
    assert "up to date" in scons(project, "build")


def test_a_repository_supplies_what_the_working_folder_lacks(one, tmp_path):
    one.library({"f.c": f'#include "v.h"\n{RETURNS_V}', "v.h": "#define V 1"})
    one.write("k.c", f'#include "libs/lib/src/v.h"\n#define K V\n{KERNEL}')
    one.write("SConstruct", OPENING + BUILT + 'env.DeviceKernel("k.ll", "k.c", built, mcpu="gfx1100")')  # fmt: skip
    before, work = digests(one.root), tmp_path / "work"
    work.mkdir()
    run(*SCONS, "-Y", one.root, cwd=work)
    assert (value(work / "dist"), stored(work / "k.ll")) == (1, 2)
    (work / "libs/lib/src").mkdir(exist_ok=True)
    (work / "libs/lib/src/v.h").write_text("#define V 5")
    (work / "libs/lib/src/g.c").write_text("int g(void) { return 1; }")
    run(*SCONS, "-Y", one.root, cwd=work)
    assert (value(work / "dist"), stored(work / "k.ll")) == (5, 10)
    assert "g" in Multilib(work / "dist").select("gfx1100").manifest.contents()["lib"].exports
    assert digests(one.root) == before


@pytest.mark.parametrize(
    ("spelt", "folder"),
    [('"#out"', "out"), ('"$B/dist"', "sub/b/dist"), ('"out"', "sub/out"), ('Dir("#x/y")', "x/y"), ('Path("$B")', "sub/$B")],
)  # fmt: skip
def test_spellings_of_a_folder_in_an_sconscript(one, spelt, folder):
    one.write("SConstruct", OPENING + 'env["B"] = "b"\nSConscript("sub/SConscript", "env")')
    one.write("sub/SConscript", f'from pathlib import Path\nImport("env")\nenv.DeviceLibraries({spelt}, "../variants.yaml")')  # fmt: skip
    scons(one)
    assert value(one.root / folder) == 1


def test_a_library_from_an_sconscript_equals_one_from_its_manifest(one, tmp_path):
    one.library({"f.c": f"#include <v.h>\n{RETURNS_V}", "host.c": "#error"}, "exclude: src/host.c\nflags: {gfx11: -DW=4}\nexports: f")  # fmt: skip
    one.write("libs/lib/include/v.h", "#define V W")
    one.build("--out", tmp_path / "expected")
    (one.root / "libs/lib/library.yaml").unlink()
    one.write(
        "libs/lib/SConscript",
        'Import("env")\nlibrary = env.DeviceLibrary("lib", Glob("src/*.c"), exclude=[File("src/host.c")],'
        ' flags={"gfx11": "-DW=$W"}, exports="f", headers=Dir("include"))\nReturn("library")',
    )
    one.write("SConstruct", OPENING + 'env["W"] = 4\nenv.DeviceLibraries("dist", {"targets": {"gfx1100": 32}}, libraries=SConscript("libs/lib/SConscript", "env"))')  # fmt: skip
    scons(one)
    assert digests(one.dist) == digests(tmp_path / "expected")


def test_a_declared_library_gets_the_manifests_refusals(one):
    one.write("SConstruct", OPENING + 'env.DeviceLibraries("dist", libraries=env.DeviceLibrary("x", "a.c", flag="-DX"))')  # fmt: skip
    assert "DeviceLibrary x: unknown key flag; did you mean flags?" in attempt(*SCONS, cwd=one.root).stderr  # fmt: skip


def test_a_kernel_follows_what_no_scanner_sees_also_through_a_cache(one):
    one.write("k.c", f"#define S(x) #x\n#include S(far/k.h)\n{KERNEL}")
    one.write("SConstruct", OPENING + BUILT + 'env.CacheDir("cache")\nenv.DeviceKernel("k.ll", "k.c", built, mcpu="gfx1100")')  # fmt: skip
    for number, how in ((1, "Linking k.ll"), (2, "Linking k.ll"), (1, "Retrieved `k.ll'")):
        one.write("far/k.h", f"#define K {number}")
        assert how in scons(one) and stored(one.root / "k.ll") == 1 + number
    one.write("k.ll", "damaged")
    scons(one)
    assert stored(one.root / "k.ll") == 2


def test_a_kernel_is_linked_once_though_its_libraries_are_a_moment_old(one):
    one.write("libs/lib/include/k.h", "#define K 1")
    one.write("k.c", f"#include <k.h>\n{KERNEL}")
    one.write("SConstruct", OPENING + BUILT + 'env.DeviceKernel("k.ll", "k.c", built, mcpu="gfx1100", on_stage=lambda name, ir: print("stage", name))')  # fmt: skip
    assert scons(one).count("stage kernel\n") == 1


def test_a_kernels_generated_header_and_source(one):
    one.write("k.in", f'#include "k.h"\n{KERNEL}')
    kernel = 'env.DeviceKernel("k.ll", "k.c", built, mcpu="gfx1100")\n'
    one.write("SConstruct", OPENING + BUILT + kernel + copying("k.c", "k.in") + copying("k.h", "h.in"))  # fmt: skip
    for number in (1, 2):
        one.write("h.in", f"#define K {number}")
        scons(one, "-j4", "k.ll")
        assert stored(one.root / "k.ll") == 1 + number


def test_the_options_of_a_cache(one):
    one.write("SConstruct", OPENING + 'env.CacheDir("cache")\n' + BUILT)

    def entries():
        return list(one.root.glob("cache/**/*.pack"))

    for option in ("--cache-readonly", "--cache-disable"):
        scons(one, "-c")
        assert "Compiling" in scons(one, option) and not entries()
    assert "Compiling" not in scons(one, "--cache-force") and entries()
    scons(one, "-c")
    assert "Compiling" not in scons(one, "--cache-readonly") and value(one.dist) == 1


def test_a_question_a_dry_run_and_another_target_write_nothing(one):
    one.write("SConstruct", OPENING + BUILT + copying("other", "SConstruct"))
    assert attempt(*SCONS, "-q", "dist", cwd=one.root).returncode == 1
    assert "Compiling 1 source of lib" in scons(one, "-n")
    scons(one, "other")
    assert not list(one.root.glob("dist*"))
    assert scons(one, "-s") == "" and attempt(*SCONS, "-q", cwd=one.root).returncode == 0


def test_keeping_going_builds_what_does_not_fail(one):
    broken = (
        'env.DeviceLibraries("broken", libraries=env.DeviceLibrary("x", "x.c"), targets="gfx90a")\n'
    )
    one.write("SConstruct", OPENING + broken + BUILT)
    one.write("x.c", "int x(")
    done = attempt(*SCONS, "-k", cwd=one.root)
    assert done.returncode == 2 and "x.c does not compile" in done.stderr and value(one.dist) == 1


def test_implicit_cache_hides_no_edit(one):
    scons(one, "--implicit-cache")
    one.library({}, "flags: -DV=2")
    scons(one, "--implicit-cache")
    assert value(one.dist) == 2


@pytest.mark.parametrize("position", ["before", "after"])
def test_a_project_has_options_and_arguments_of_its_own(one, position):
    own = 'AddOption("--prefix", dest="mine")\nprint("mine", GetOption("mine"), GetOption("num_jobs"))\n'
    ours = BUILT + 'env.DeviceInstall(built, **tool.arguments(ARGUMENTS, "install"))\n'
    one.write("SConstruct", OPENING + (own + ours if position == "before" else ours + own))
    said = scons(one, "arch=x86", "lang=c", "target=release", "--prefix", "here", "install")
    assert "mine here 1" in said and Multilib(one.root / "here").select("gfx1100")


def test_the_example_of_a_port(tmp_path):
    shutil.copytree(CHECKOUT / "examples/port", root := tmp_path / "port")
    run(*SCONS, "-j4", cwd=root)
    for folder, size in (("small", 16), ("large", 256)):
        chosen = Multilib(root / f"build/{folder}/dist").select("gfx1100")
        assert list(chosen.manifest.contents()["crc"].exports) == ["crc_of"]
        assert f"[{size} x i32]" in ir_of(chosen.directory / "crc.bc")
        sums, rows = np.zeros(64, np.uint32), np.arange(512).astype(np.uint8).reshape(64, 8)
        simulate.run(root / f"build/{folder}/checksums.bc", sums, rows)
        assert list(sums) == [zlib.crc32(row) for row in rows]
