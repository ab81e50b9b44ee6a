"""Building the generated tree: devlibs against one generic build by CMake and Ninja."""

import shutil
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from bench import tree
from bench.harness import DEVLIBS, SCONS, Row, command, medians

PEER = "one generic build by CMake and Ninja"
SCONSTRUCT = """from devlibs import tool
DefaultEnvironment(tools=[])
Environment(tools=[tool.generate]).DeviceLibraries("dist", "variants.yaml", cache="../cache")
"""


def rows(work: Path, notes: list[str]) -> Iterator[Row]:
    tree.generate(project := work / "tree")
    command("cmake", "-G", "Ninja", "-S", project, "-B", work / "generic")
    ninja = ("ninja", "-C", work / "generic")
    generic = command(*ninja).seconds

    one = command(DEVLIBS, "build", project, "--target", "gfx942", "--out", work / "one")
    yield Row("One variant, cold", one.seconds, PEER, generic)
    build = (DEVLIBS, "build", project, "--cache", work / "cache")
    whole = command(*build)
    yield Row("All 64 variants, cold", whole.seconds, PEER, generic)
    notes.append(f"Largest process in the 64-variant build: {whole.largest_process_mib:.0f} MiB")

    ours, theirs = medians(5, lambda: command(*build), lambda: command(*ninja))
    yield Row("Null build of the 64", ours, PEER, generic)
    yield Row("Null build of the 64", ours, "Ninja's null build", theirs)

    shutil.rmtree(work / "one")
    tree.generate(fresh := work / "fresh")
    cached = command(DEVLIBS, "build", fresh, "--cache", work / "cache")
    yield Row("Fresh checkout, warm cache", cached.seconds, PEER, generic)
    (fresh / "SConstruct").write_text(SCONSTRUCT)
    command(SCONS, cwd=fresh)
    yield Row(
        "Null build of the 64, by scons",
        *medians(3, lambda: command(SCONS, cwd=fresh)),
        PEER,
        generic,
    )
    shutil.rmtree(fresh)

    numbers = count()

    def edit_and_build() -> None:
        with (project / tree.SMALL_SOURCE).open("a") as source:
            source.write(f"int added{next(numbers)}(int x) {{ return x; }}\n")
        command(*build)

    ours, theirs = medians(3, edit_and_build, lambda: command(*ninja))
    yield Row("One small source edited, 64 variants", ours, PEER, generic)
    yield Row(
        "One small source edited, 64 variants", ours, "Ninja after that edit, one build", theirs
    )
    shutil.rmtree(project)
