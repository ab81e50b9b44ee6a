"""python -m bench --rocm BITCODE_DIR: the figures of docs/performance.md, from one run.

It needs clang-22, llvm-22, CMake, Ninja, the `bench` extra, 3 GB of disk and an idle machine.
"""

import argparse
import compileall
import tempfile
from pathlib import Path

from bench import building, chart, commands, linking, scaling
from tabulate import tabulate

import devlibs


def shown(seconds: float) -> str:
    return (
        f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.{2 if seconds < 10 else 1}f} s"
    )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rocm", type=Path, required=True, help="ROCm 6.4.3's amdgcn/bitcode folder")
parser.add_argument("--chart", type=Path, help="where to draw the chart")
arguments = parser.parse_args()

compileall.compile_dir(Path(devlibs.__file__).parent, quiet=1)  # As pip does on installing.
notes: list[str] = []
with tempfile.TemporaryDirectory() as folder:
    work, rocm, dist = Path(folder), arguments.rocm.absolute(), Path(folder, "rocm")
    others = list(commands.rows(work, rocm, dist, notes))
    rows = [*building.rows(work, notes), *linking.rows(work, rocm, dist), *others]
    notes += scaling.notes(work, dist)

table = [(r.work, shown(r.seconds), r.peer, shown(r.peer_seconds), chart.ratio(r)) for r in rows]
print(tabulate(table, ("work", "devlibs", "against", "its time", "ratio"), "github"), end="\n\n")
print(*(f"- {note}." for note in notes), sep="\n")
if arguments.chart:
    chart.draw(rows, arguments.chart)
