"""python -m bench --rocm BITCODE_DIR: every figure of docs/performance.md, from one run.

It needs what .ci/run installs, the `bench` extra, 2 GB of disk and an idle machine.
"""

import argparse
import compileall
import tempfile
from collections.abc import Iterable
from pathlib import Path

from bench import (
    building,
    chart,
    commands,
    consumers,
    features,
    linking,
    packaging,
    reports,
    scaling,
    simulation,
)
from bench.harness import Row
from tabulate import tabulate

import devlibs

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rocm", type=Path, required=True, help="ROCm 6.4.3's amdgcn/bitcode folder")
parser.add_argument(
    "--tree",
    nargs=3,
    type=Path,
    metavar=("PROJECT", "NINJA", "SOURCE"),
    help="real sources to build too: their devlibs project, their configured Ninja build, and "
    "an OpenCL file of both that is edited and put back",
)
parser.add_argument("--chart", type=Path, help="where to draw the chart of builds and links")
arguments = parser.parse_args()
notes: list[str] = []


def shown(seconds: float) -> str:
    return (
        f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.{2 if seconds < 10 else 1}f} s"
    )


def section(title: str, measuring: Iterable[Row]) -> list[Row]:
    rows = list(measuring)
    table = [
        (row.work, shown(row.seconds), row.peer, shown(row.peer_seconds), chart.ratio(row))
        for row in rows
    ]
    headers = ("work", "devlibs", "against", "its time", "ratio")
    print(f"## {title}", tabulate(table, headers, "github"), sep="\n\n", end="\n\n", flush=True)
    return rows


compileall.compile_dir(Path(devlibs.__file__).parent, quiet=1)  # As pip does on installing.
with tempfile.TemporaryDirectory() as folder:
    work, rocm = Path(folder), arguments.rocm.absolute()
    dist, bundled = work / "rocm", work / "checkout/dist"
    trees = [building.generated(work)]
    if arguments.tree:
        trees.insert(0, building.Tree("Real tree", *(path.absolute() for path in arguments.tree)))
    builds = [section(tree.name, building.rows(tree, work, notes)) for tree in trees]
    notes += building.projects(bundled.parent)
    section("Commands", commands.rows(work, rocm, dist, notes))
    links = section("Links", linking.rows(work, rocm, dist, bundled))
    section("Stock tools", consumers.rows(work, rocm, dist))
    section("Reports", reports.rows(work, dist, notes))
    section("Packages", packaging.rows(work, dist))
    print("## The simulator", simulation.table(work, bundled), sep="\n\n", end="\n\n", flush=True)
    print("## Features", features.table(work, bundled), sep="\n\n", end="\n\n", flush=True)
    notes += scaling.notes(work, dist)

print(*(f"- {note}." for note in notes), sep="\n")
if arguments.chart:
    chart.draw([row for row in (*builds[0], *links) if "llvmlite" not in row.work], arguments.chart)
