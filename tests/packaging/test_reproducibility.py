"""A build's bytes follow from its sources and its LLVM, and it touches only its own folders."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import CHECKOUT, DEVLIBS, devlibs, digests, run, variant_folder

LLVM_19 = pytest.param(["--llvm", "/usr/lib/llvm-19"], marks=pytest.mark.real_tools, id="llvm19")
ENGINES = [pytest.param([], id="llvmlite"), LLVM_19]
ODD = {"LC_ALL": "C", "PYTHONUTF8": "0", "TZ": "JST-9", "PYTHONHASHSEED": "4242"}
SOURCES = {
    "where.c": "const char *where(void) { return __FILE__; }\n",
    "when.c": 'const char *when(void) { return __DATE__ " " __TIME__ " " __TIMESTAMP__; }\n',
    "pair.c": "struct pair { int a, b; };\nstatic int table[4] = {3, 1, 4, 1};\n"
    "int first(struct pair *p) { return table[p->a]++ + __builtin_amdgcn_wavefrontsize(); }\n",
    "other/pair.c": "struct pair { float x, y; };\nfloat second(struct pair *p) { return p->y; }\n",
    "target.c": "int target(void) {\n#ifdef __GFX11__\nreturn 11;\n#endif\nreturn 0; }\n",
    "größe.c": 'const char *size(void) { return __FILE__ " é"; }\n',
    "shape.cl": "float shape(float x) { return x * x; }\n",
    "plain.ll": "define i32 @plain() { ret i32 1 }\n",
}


def variants_of(dist):
    return {name: sha for name, sha in digests(dist).items() if "/wave" in name}


def assert_is_part_of(subset, whole):
    part, everything = variants_of(subset), variants_of(whole)
    assert part and part == {name: everything[name] for name in part}


@pytest.mark.parametrize("engine", ENGINES)
def test_nothing_about_the_run_changes_the_bytes(project, tmp_path, engine):
    project.write("libs/lib/include/größe.h", "")
    project.library(SOURCES, "flags: [-O2, -g]\nfile_flags: {src/shape.cl: -cl-no-stdinc}").build(
        *engine, "-j4", "--cache", tmp_path / "cache"
    )
    expected = digests(project.dist)

    def built(name, *arguments, **options):
        root = tmp_path / name
        shutil.copytree(project.root, root, ignore=shutil.ignore_patterns("dist*"))
        for path in root.rglob("*"):
            os.utime(path, (1e9, 1e9))
        devlibs("build", *engine, *arguments, cwd=root, **options)
        return root

    odd = built("a 'longer' $name é/deeper", "-j1", env=os.environ | ODD, umask=0o077)
    assert digests(odd / "dist") == expected
    assert digests(built("cached", "--cache", tmp_path / "cache") / "dist") == expected
    grown = built("subset", "--target", "gfx1100")
    assert_is_part_of(grown / "dist", project.dist)
    devlibs("build", grown, *engine)
    assert digests(grown / "dist") == expected


def test_the_bundled_libraries_are_the_same_in_a_subset_built_elsewhere(bundled_dist, tmp_path):
    shutil.copytree(CHECKOUT / "libs", tmp_path / "libs")
    shutil.copy(CHECKOUT / "variants.yaml", tmp_path)
    devlibs("build", tmp_path, "-j1", "--target", "gfx942,sm_90", env=os.environ | ODD)
    assert_is_part_of(tmp_path / "dist", bundled_dist)


@pytest.mark.real_tools
def test_rocm_is_the_same_in_a_subset_built_elsewhere(rocm_dist, rocm_bitcode, tmp_path):
    moved = shutil.copytree(rocm_bitcode, tmp_path / "bitcode")
    (moved / "opencl.bc").unlink()  # Most of the time, and nothing else needs it.
    choice = ("--target", "gfx942", "-j1", "--out", tmp_path / "dist")
    devlibs("build", "--from-rocm", moved, *choice, env=os.environ | ODD)
    built, expected = (
        digests(variant_folder(d, "gfx942", 64)) for d in (tmp_path / "dist", rocm_dist)
    )
    for name in ("ocml.bc", "libocml.a", "ockl.bc", "libockl.a", "devlibs_options.bc"):
        assert built[name] == expected[name]


def test_source_date_epoch_is_the_time_that_sources_see(project):
    project.library({"when.c": SOURCES["when.c"]})
    project.build(env=os.environ | {"SOURCE_DATE_EPOCH": "1700000000"})
    assert 'c"Nov 14 2023 22:13:20 ' in project.ir()
    project.build(env=os.environ | {"SOURCE_DATE_EPOCH": ""})
    assert 'c"Jan  1 1970 00:00:00 ' in project.ir()


@pytest.mark.real_tools
@pytest.mark.parametrize("engine", ENGINES)
def test_it_opens_no_network_and_writes_only_its_own_folders(project, tmp_path, engine):
    project.library(SOURCES | {f"{name}.cl": f"void {name}(void) {{}}" for name in "abc"})
    out, log = tmp_path / "out", tmp_path / "log"
    changes = "open,openat,creat,mkdir,mkdirat,rename,renameat,renameat2,link,linkat,symlink"
    traced = f"trace=socket,connect,{changes},symlinkat,unlink,unlinkat,rmdir"
    run(
        *("strace", "-ff", "-z", "-y", "-s", "4096", "-e", traced, "-o", log),
        *(*DEVLIBS, "build", project.root, "--out", out, *engine),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
    )
    calls = [call for path in tmp_path.glob("log.*") for call in path.read_text().splitlines()]
    assert not [call for call in calls if "AF_INET" in call]
    written = set()
    for call in calls:
        if call.startswith("open"):
            if re.search(r"O_WRONLY|O_RDWR|O_CREAT", call):
                written.add(re.findall(r"= \d+<([^>]*)", call)[0])
        elif not call.startswith(("socket", "connect")):
            # A bare name is in the build folder, where SCons runs, unless a folder comes with it.
            for folder, name in re.findall(r'(?:<([^>]*)>, )?"([^"]*)"', call):
                written.add(os.path.join(folder or f"{out}.build", name))
    assert any(Path(path).is_relative_to(out) for path in written)
    ours = (f"{out}/", f"{out}.build/", "/dev/null")
    assert not [path for path in written if not f"{path}/".startswith((*ours, "pipe:"))]
