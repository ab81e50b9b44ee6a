"""Times `--llvm`, `install` and `package` against plain peers, and measures the presets' sizes.

python -m bench.packaging --rocm /opt/rocm --llvm /usr/lib/llvm-22
"""

import argparse
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tabulate import tabulate

DEVLIBS = (sys.executable, "-m", "devlibs")
CHECKOUT = Path(__file__).parents[1]
CONTROL = "Package: peer\nVersion: 1\nArchitecture: all\nMaintainer: peer\nDescription: peer\n"


def timed(*command: object) -> tuple[float, float]:
    """Return the seconds on the clock, and those of CPU in all of the command's processes."""

    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    start, used = time.perf_counter(), cpu()
    subprocess.run([str(word) for word in command], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, cpu() - used


def megabytes(path: Path) -> float:
    """As `du` has it, which counts a file once however many names it has."""
    return int(subprocess.check_output(["du", "-sk", path]).split()[0]) * 1024 / 1e6


def show(rows: list[tuple[object, ...]], *headers: str) -> None:
    print(tabulate(rows, headers, "github", floatfmt=".1f"), end="\n\n", flush=True)


def engines(work: Path, llvm: Path, rocm: Path) -> None:
    # Without a libLLVM beside them, the tools are used as those of a static installation are.
    (work / "static").mkdir()
    (work / "static/bin").symlink_to(llvm / "bin")
    choices = {
        "llvmlite": (),
        "--llvm, with libLLVM": ("--llvm", llvm),
        "--llvm, tools only": ("--llvm", work / "static"),
    }
    inputs = {
        "bundled, all": (CHECKOUT,),
        "ROCm, gfx1100": ("--from-rocm", rocm, "--target=gfx1100"),
    }
    rows: list[tuple[object, ...]] = []
    for libraries, given in inputs.items():
        for engine, chosen in choices.items():
            times = timed(*DEVLIBS, "build", *given, *chosen, "--out", work / "engine/dist")
            rows.append((libraries, engine, *times))
            shutil.rmtree(work / "engine")
    show(rows, "cold build", "LLVM", "seconds", "CPU seconds")


def sizes(work: Path, rocm: Path) -> None:
    rows: list[tuple[object, ...]] = []
    for preset in ("families", "default"):
        dist = work / preset
        timed(*DEVLIBS, "build", "--from-rocm", rocm, "--preset", preset, "--out", dist)
        for label, only in (("all", ()), ("ocml, ockl", ("--library=ocml", "--library=ockl"))):
            prefix = work / f"{preset}-{'some' if only else 'prefix'}"
            timed(*DEVLIBS, "install", "--dist", dist, "--prefix", prefix, *only)
            count = len(list(prefix.rglob("variant.json")))
            row = [preset, label, count, None if only else megabytes(dist), megabytes(prefix)]
            for kind in ("tar", "deb", "wheel"):
                out = work / f"{prefix.name}-{kind}"
                timed(*DEVLIBS, "package", "--dist", dist, "--out", out, "--format", kind, *only)
                row.append(megabytes(out))
            rows.append(tuple(row))
    show(rows, "preset", "libraries", "variants", "built, MB", "installed", "tar", "deb", "wheel")


def peers(work: Path) -> None:
    dist, prefix, out = work / "families", work / "families-prefix", work / "out"
    (work / "stage/DEBIAN").mkdir(parents=True)
    timed("cp", "-a", prefix, work / "stage/usr")
    (work / "stage/DEBIAN/control").write_text(CONTROL)
    package = (*DEVLIBS, "package", "--dist", dist, "--out", out, "--format")
    commands = {
        "devlibs install": (*DEVLIBS, "install", "--dist", dist, "--prefix", out),
        "cp -a": ("cp", "-a", dist, out),
        "devlibs package --format tar": (*package, "tar"),
        "tar -cJ": ("tar", "-cJf", out / "peer.tar.xz", "-C", prefix, "."),
        "devlibs package --format deb": (*package, "deb"),
        "dpkg-deb --build": ("dpkg-deb", "--build", work / "stage", out),
        "devlibs package --format wheel": (*package, "wheel"),
        "python -m zipfile -c": (sys.executable, "-m", "zipfile", "-c", out / "peer.zip", prefix),
    }
    rows: list[tuple[object, ...]] = []
    for name, command in commands.items():
        out.mkdir()
        rows.append((name, *timed(*command), megabytes(out)))
        shutil.rmtree(out)
    show(rows, "ROCm, families preset", "seconds", "CPU seconds", "MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rocm", type=Path, default="/opt/rocm", help="its prefix or bitcode")
    parser.add_argument("--llvm", type=Path, default="/usr/lib/llvm-22", help="its prefix")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        engines(Path(folder), arguments.llvm.absolute(), arguments.rocm)
        sizes(Path(folder), arguments.rocm)
        peers(Path(folder))


if __name__ == "__main__":
    main()
