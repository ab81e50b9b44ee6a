"""Time clang with our folder against ROCm's own, and `report` and `diff`.

    python -m bench.consumers --rocm BITCODE_DIR [--dist BUILD]

The two commands of a row take turns. Each figure is the median of their CPU time, children
included, which other work on the machine disturbs less than it does the clock.
"""

import argparse
import os
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tabulate import tabulate

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
DEVLIBS = [sys.executable, "-m", "devlibs"]
HIP = ["-nogpuinc", "--offload-device-only", str(EXAMPLES / "hip/scan.hip")]
OPENCL = ["-cl-std=CL2.0", str(EXAMPLES / "opencl/scan.cl")]
OPENMP = ["-fopenmp", "-c", str(EXAMPLES / "openmp/sine.c")]
PARSE_MANIFESTS = """import json, pathlib, sys
for root in sys.argv[1:]:
    paths = {path.stat().st_ino: path for path in pathlib.Path(root).glob("*/*/*/*.json")}
    for path in paths.values(): json.loads(path.read_bytes())"""

Row = tuple[str, list[str], list[str]]  # a label, our command and the other


def cpu_seconds(command: list[str], folder: str) -> float | None:
    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = used()
    failed = subprocess.run(command, cwd=folder, capture_output=True).returncode
    return None if failed else used() - before


def compare(rows: Iterator[Row], other: str, repeats: int, folder: str) -> None:
    table = []
    for label, *commands in rows:
        turns = [[cpu_seconds(each, folder) for each in commands] for _ in range(repeats)]
        ours, theirs = (
            None if None in times else 1000 * statistics.median(times)
            for times in zip(*turns, strict=True)
        )
        if ours is None:
            sys.exit(f"failed: {shlex.join(commands[0])}")
        table.append((label, ours, theirs, theirs and ours / theirs))
    headers = ("", "devlibs ms", f"{other} ms", "ratio")
    formats = ("", ".0f", ".0f", ".2f")
    print(tabulate(table, headers, "github", floatfmt=formats, missingval="fails"), end="\n\n")


def compiles(dist: Path, rocm: Path, clang: str) -> Iterator[Row]:
    stock = [clang, f"--rocm-device-lib-path={rocm}"]
    for cpu in ("gfx942", "gfx1100"):
        offload, direct = [f"--offload-arch={cpu}"], ["--target=amdgcn-amd-amdhsa", f"-mcpu={cpu}"]
        kernels = {"hip": (offload, HIP), "opencl": (direct, OPENCL), "openmp": (offload, OPENMP)}
        for consumer, (target, kernel) in kernels.items():
            select = [*DEVLIBS, "select", f"--dist={dist}", f"--mcpu={cpu}", "--flags", consumer]
            ours = [clang, *shlex.split(subprocess.check_output(select, text=True))]
            for level in ("-O0", "-O2"):
                rest = [level, *kernel]
                yield f"{consumer} {cpu} {level}", ours + rest, stock + target + rest
    rest = ["--offload-arch=gfx90a,gfx942,gfx1030,gfx1100", "-O2", *HIP]
    yield "hip.cfg, four processors, -O2", [clang, f"--config={dist}/hip.cfg", *rest], stock + rest


def reports(dist: Path) -> Iterator[Row]:
    floor = [sys.executable, "-c", PARSE_MANIFESTS, str(dist)]
    report = [*DEVLIBS, "report", f"--dist={dist}"]
    yield "report", report, floor
    yield "report --function", [*report, "--function=__ocml_sin*"], floor
    yield "report --html", [*report, "--html=report.html"], floor
    yield "diff", [*DEVLIBS, "diff", str(dist), str(dist)], [*floor, str(dist)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    rocm = os.environ.get("DEVLIBS_TEST_ROCM")
    parser.add_argument("--rocm", type=Path, default=rocm, required=not rocm)
    parser.add_argument("--dist", type=Path, help="a whole build of it (default: make one)")
    parser.add_argument("--clang", default="clang-22")
    parser.add_argument("--repeats", type=int, default=15)
    arguments = parser.parse_args()
    rocm = arguments.rocm.absolute()
    with tempfile.TemporaryDirectory() as folder:
        dist = (arguments.dist or Path(folder) / "dist").absolute()
        if not arguments.dist:
            subprocess.run([*DEVLIBS, "build", "--from-rocm", rocm, "--out", dist], check=True)
        compare(compiles(dist, rocm, arguments.clang), "stock", arguments.repeats, folder)
        compare(reports(dist), "parsing the manifests", max(1, arguments.repeats // 3), folder)


if __name__ == "__main__":
    main()
