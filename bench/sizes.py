"""python -m bench.sizes --rocm BITCODE_DIR: the table of sizes in docs/packaging.md."""

import argparse
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from bench.harness import DEVLIBS, command
from tabulate import tabulate


def megabytes(path: Path) -> float:
    """As `du` has it, which counts a file once however many names it has."""
    return int(subprocess.check_output(["du", "-sk", path]).split()[0]) * 1024 / 1e6


def rows(work: Path, rocm: Path) -> Iterator[list[object]]:
    for preset in ("families", "default"):
        dist = work / preset
        command(DEVLIBS, "build", "--from-rocm", rocm, "--preset", preset, "--out", dist)
        for label, only in (("all", ()), ("ocml, ockl", ("--library=ocml", "--library=ockl"))):
            prefix = work / f"{preset}-{'some' if only else 'prefix'}"
            command(DEVLIBS, "install", "--dist", dist, "--prefix", prefix, *only)
            count = len(list(prefix.rglob("variant.json")))
            row = [preset, label, count, None if only else megabytes(dist), megabytes(prefix)]
            for kind in ("tar", "deb", "wheel"):
                out = work / f"{prefix.name}-{kind}"
                command(DEVLIBS, "package", "--dist", dist, "--out", out, "--format", kind, *only)
                row.append(megabytes(out))
            yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rocm", type=Path, required=True)
    rocm = parser.parse_args().rocm
    headers = ("preset", "libraries", "variants", "built, MB", "installed", "tar", "deb", "wheel")
    with tempfile.TemporaryDirectory() as folder:
        print(tabulate(rows(Path(folder), rocm), headers, "github", floatfmt=".1f"))
