"""Building a tree of sources: devlibs against one generic build of it by CMake and Ninja."""

import shutil
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bench import tree
from bench.harness import CHECKOUT, DEVLIBS, SCONS, Row, command, medians

PEER = "one generic build by CMake and Ninja"
EMPTY = "scons on an empty SConstruct"
SCONSTRUCT = """from devlibs import tool
DefaultEnvironment(tools=[])
Environment(tools=[tool.generate]).DeviceLibraries("dist", {config!r})
"""


class Tree(NamedTuple):
    """One set of sources, as a devlibs project and as a configured Ninja build."""

    name: str
    project: Path
    ninja: Path
    source: Path  # a small OpenCL file, which is edited and then put back


def generated(work: Path) -> Tree:
    tree.generate(project := work / "tree")
    command("cmake", "-G", "Ninja", "-S", project, "-B", work / "generic")
    return Tree("Generated tree", project, work / "generic", project / tree.SMALL_SOURCE)


def rows(sources: Tree, work: Path, notes: list[str]) -> Iterator[Row]:
    name, project, _, source = sources
    (work := work / "building").mkdir()
    ninja = ("ninja", "-C", sources.ninja)
    command(*ninja, "clean")
    generic = command(*ninja).seconds

    one = (DEVLIBS, "build", project, "--target", "gfx942", "--out")
    yield Row("One variant, cold", command(*one, work / "one").seconds, PEER, generic)
    alone = command(*one, work / "one-llvmlite", "--no-system-llvm")
    yield Row("One variant, cold, llvmlite only", alone.seconds, PEER, generic)
    build = (DEVLIBS, "build", project, "--out", work / "dist")
    whole = command(*build)
    yield Row("64 variants, cold", whole.seconds, PEER, generic)
    alone = command(DEVLIBS, "build", project, "--no-system-llvm", "--out", work / "llvmlite")
    yield Row("64 variants, cold, llvmlite only", alone.seconds, PEER, generic)
    notes.append(f"{name}: the largest process has {whole.largest_process_mib:.0f} MiB")

    (work / "SConstruct").write_text(SCONSTRUCT.format(config=str(project / "variants.yaml")))
    (empty := work / "empty").mkdir()
    (empty / "SConstruct").touch()
    command(SCONS, cwd=work)
    calls = lambda: command(*build), lambda: command(SCONS, cwd=work)
    by_command, by_scons, nothing = medians(9, *calls, lambda: command(SCONS, cwd=empty))
    yield Row("Null build by devlibs build", by_command, EMPTY, nothing)
    yield Row("Null build by scons", by_scons, EMPTY, nothing)

    original, numbers = source.read_bytes(), count()

    def edit_and_build(definition: bytes) -> None:
        source.write_bytes(original + definition % next(numbers))
        command(*build)

    edits = {
        "One file edited, 64 variants": b"\nint added(int x) { return x + %d; }\n",
        "One export renamed, 64 variants": b"\nint added%d(int x) { return x; }\n",
    }
    try:
        for work_done, definition in edits.items():
            ours, theirs = medians(9, partial(edit_and_build, definition), lambda: command(*ninja))
            yield Row(work_done, ours, "Ninja's edit of one build", theirs)
    finally:
        source.write_bytes(original)

    cached = (DEVLIBS, "build", project, "--cache", work / "cache", "--out")
    command(*cached, work / "filling")
    yield Row("From a warm cache", command(*cached, work / "fresh").seconds, PEER, generic)
    shutil.rmtree(work)


def projects(checkout: Path) -> Iterator[str]:
    """Our own projects through scons. Leaves the bundled set in `checkout`/dist."""
    for name in ("libs", "site_scons", "examples/port"):
        shutil.copytree(CHECKOUT / name, checkout / name)
    for name in ("SConstruct", "variants.yaml"):
        shutil.copy(CHECKOUT / name, checkout)
    for what, folder in {
        "The bundled libraries": checkout,
        "`examples/port`, with its generated table": checkout / "examples/port",
    }.items():
        cold, null = (command(SCONS, cwd=folder).seconds for _ in range(2))
        yield f"{what}: `scons` takes {cold:.1f} s, and {null:.2f} s with nothing to do"
