"""The manual's commands and examples work as shown."""

import os
import re
import sys
from pathlib import Path

import pytest

from devlibs.cli import COMMANDS
from support import CHECKOUT, attempt, run

PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/*.md"))]
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (CHECKOUT / page).read_text(), re.M | re.S)


def follow(page, folder, **variables):
    """Run a page's sessions in one shell. Each line shown must be printed, with ... for anything."""
    steps = re.findall(
        r"^\$ (.*\n(?:> .*\n)*)((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.M
    )
    commands = (command.replace("\n> ", "\n") for command, _ in steps)
    script = "".join(f'{{ {command}}} 2>&1; echo "status=$?"\n' for command in commands)
    printed = attempt(
        "bash", "-c", script, cwd=folder, env=os.environ | {"PATH": PATH} | variables
    ).stdout
    results = re.findall(r"(.*?)status=(\d+)\n", printed, re.S)
    assert steps
    for (command, shown), (output, status) in zip(steps, results, strict=True):
        assert (status != "0") == bool(re.search("^(devlibs|error): ", shown, re.M)), (
            command + output
        )
        for line in shown.splitlines():
            assert re.search(re.escape(line).replace(r"\.\.\.", ".*"), output), command + output


@pytest.mark.real_tools
def test_the_readme(tmp_path, rocm_bitcode):
    (tmp_path / "examples").symlink_to(CHECKOUT / "examples")
    follow("README.md", tmp_path, ROCM=str(rocm_bitcode))


@pytest.mark.parametrize(
    "page", [pytest.param("tutorial", marks=pytest.mark.real_tools), "selection"]
)
def test_a_page_of_commands(tmp_path, page):
    follow(f"docs/{page}.md", tmp_path)


@pytest.mark.real_tools
def test_the_guide_for_packagers(tmp_path, rocm_bitcode):
    follow("docs/packager-guide.md", tmp_path, ROCM=str(rocm_bitcode))


def test_the_guide_for_jits(tmp_path):
    follow("docs/jit-guide.md", tmp_path)
    script = "".join(blocks("docs/jit-guide.md", "python"))
    assert "no wave64 variant serves gfx942" in run(sys.executable, "-c", script, cwd=tmp_path)


def test_linking(tmp_path):
    follow("docs/linking.md", tmp_path)
    script = "".join(blocks("docs/linking.md", "python"))
    assert run(sys.executable, "-c", script, cwd=tmp_path / "demo").strip().isdigit()


def test_the_sconstruct_and_the_yaml_files(project):
    matrix, settings = blocks("docs/configuration.md", "yaml")
    (control,) = blocks("docs/configuration.md", "c")
    source = control + "int tile(void) { return tile_size; }"
    project.library({"native_a.c": source, "a_host.c": "#error"})
    files = {"variants.yaml": matrix, "libs/lib/library.yaml": settings}
    files |= {f"libs/lib/{folder}/a.h": "" for folder in ("include", "rdna3", "wide")}
    files["SConstruct"] = blocks("docs/scons.md", "python")[0]
    files["saxpy.c"] = (
        "int tile(void); __attribute__((amdgpu_kernel)) void k(int *p) { *p = tile(); }"
    )
    for name, text in files.items():
        project.write(name, text)
    run(sys.executable, "-m", "SCons", cwd=project.root)
    assert "ret i32 32" in project.ir(wave=64) and (project.root / "saxpy.hsaco").exists()


def test_every_link_leads_somewhere():
    for page in PAGES:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), f"{page.name}: {path}"
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else [""]
            assert anchor in [
                re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings
            ], f"{page.name}: {anchor}"


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    assert [name for name in COMMANDS if f"devlibs {name}" not in manual] == []
