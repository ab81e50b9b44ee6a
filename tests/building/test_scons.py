"""The tool in someone else's SConstruct."""

import json
import os
import pty
import subprocess

import pytest

from support import DEVLIBS, SCONS, attempt, devlibs, digests, run

SCONSTRUCT = """
from devlibs import tool
DefaultEnvironment(tools=[])
env = Environment(tools=[tool.generate])
built = env.DeviceLibraries("dist", "variants.yaml", **tool.arguments(ARGUMENTS))
env.DeviceKernel("k.hsaco", "k.c", libraries=built, mcpu="gfx1100", wave=64)
if "afterwards" in ARGUMENTS:
    env.CacheDir(ARGUMENTS["afterwards"])
print("jobs", GetOption("num_jobs"))
"""
KERNEL = '#include "k.h"\n#include <f.h>\n__attribute__((amdgpu_kernel)) void k(int *p) { *p = f() + K; }'


@pytest.fixture
def scons(project):
    project.library({"a.c": "int f(void) { return 1; }"}).write(
        "libs/lib/include/f.h", "int f(void);"
    )
    for name, text in {"SConstruct": SCONSTRUCT, "k.c": KERNEL, "k.h": "#define K 1"}.items():
        project.write(name, text)
    return lambda *arguments: run(*SCONS, *arguments, cwd=project.root)


def test_scons_and_the_command_build_the_same(project, scons, tmp_path):
    said = scons()
    assert "Compiling 1 source of lib" in said and "3 variants" in said
    assert "jobs 1\n" in said
    devlibs("build", project.root, "--out", tmp_path / "other")
    assert digests(project.dist) == digests(tmp_path / "other")
    assert "up to date" in scons("-j1")
    assert "up to date" in devlibs("build", project.root)
    assert "up to date" in scons()


def test_a_kernel_follows_its_headers_and_its_libraries(project, scons):
    results = set()
    for name, text in [
        ("k.h", "#define K 1"),
        ("k.h", "#define K 2"),
        ("libs/lib/src/a.c", "int f(void) { return 9; }"),
    ]:
        project.write(name, text)
        assert "Linking k.hsaco" in scons()
        results.add((project.root / "k.hsaco").read_bytes())
    assert len(results) == 3
    assert "gfx1100 wave64" in devlibs("check", project.root / "k.hsaco")


def test_cleaning_removes_only_what_was_built(project, scons):
    scons()
    project.write("dist/amdgcn-amd-amdhsa/gfx1100/wave32/mine", "mine")
    scons("-c", "targets=gfx90a")
    assert not project.folder("gfx90a", 64).exists() and (project.folder() / "lib.bc").exists()
    scons("-c")
    left = [
        str(path.relative_to(project.dist)) for path in project.dist.rglob("*") if path.is_file()
    ]
    assert left == ["amdgcn-amd-amdhsa/gfx1100/wave32/mine"]
    assert not list(project.root.rglob("*.pack"))


def test_records_that_a_killed_build_never_saved(project, scons):
    scons()
    records, before = (project.root / ".sconsign.dblite").read_bytes(), digests(project.dist)
    project.write("libs/lib/src/a.c", "int f(void) { return 2; }")
    scons()
    (project.root / ".sconsign.dblite").write_bytes(records)
    project.write("libs/lib/src/a.c", "int f(void) { return 1; }")
    assert "Linking k.hsaco" in scons() and digests(project.dist) == before


def test_a_dry_run_builds_nothing(project, scons):
    assert "Compiling" in scons("-n")
    assert not project.dist.exists()


def test_a_cache_dir_that_is_set_afterwards_counts(scons, tmp_path):
    scons(f"afterwards={tmp_path}/cache")
    scons("-c")
    assert scons(f"afterwards={tmp_path}/cache").count("Retrieved") == 3


def test_compile_commands_can_be_run(project, scons):
    scons("compile_commands=yes", "targets=gfx1100")
    (entry,) = json.loads((project.root / "compile_commands.json").read_text())
    assert entry["file"] == "src/a.c"
    assert '"target-cpu"="gfx1100"' in run(
        *entry["arguments"], "-S", "-o", "-", cwd=entry["directory"]
    )


@pytest.mark.parametrize(
    ("name", "text", "arguments", "expected"),
    [
        (
            "variants.yaml",
            "targets: {gfx1199: 32}",
            [],
            "variants.yaml:1: unknown processor gfx1199",
        ),
        ("libs/lib/src/a.c", "int f(", [], "src/a.c does not compile"),
        ("k.h", "", ["target=gfx90a"], "did you mean targets?"),
    ],
)
def test_a_refusal_is_no_traceback(project, scons, name, text, arguments, expected):
    project.write(name, text)
    done = attempt(*SCONS, *arguments, cwd=project.root)
    assert done.returncode and expected in done.stderr and "Traceback" not in done.stderr


def test_progress_shows_on_a_terminal_only(project, scons):
    ours, theirs = pty.openpty()
    environment = os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run([*DEVLIBS, "build", project.root], stderr=theirs, env=environment, check=True)
    assert b"compiling lib" in os.read(ours, 65536)
    assert attempt(*DEVLIBS, "build", project.root, "--out", project.root / "again").stderr == ""
