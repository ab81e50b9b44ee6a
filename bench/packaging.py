"""`install` and `package`, each beside the plain tool for its format, with that tool's defaults."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.harness import DEVLIBS, Row, command

CONTROL = "Package: peer\nVersion: 1\nArchitecture: all\nMaintainer: peer\nDescription: peer\n"


def rows(work: Path, dist: Path) -> Iterator[Row]:
    stage, out = work / "stage", work / "packages"
    command(DEVLIBS, "install", "--dist", dist, "--prefix", "/usr", "--destdir", stage)
    (stage / "DEBIAN").mkdir()
    (stage / "DEBIAN/control").write_text(CONTROL)

    def seconds(*words: object) -> float:
        out.mkdir()
        cost = command(*words)
        shutil.rmtree(out)
        return cost.seconds

    install = seconds(DEVLIBS, "install", "--dist", dist, "--prefix", out)
    yield Row("install", install, "cp -a, which checks nothing", seconds("cp", "-a", dist, out))
    zipfile = (sys.executable, "-m", "zipfile", "-c")
    for kind, peer, words in (
        ("tar", "tar -cJ", ("tar", "-cJf", out / "peer.tar.xz", "-C", stage, "usr")),
        ("deb", "dpkg-deb --build", ("dpkg-deb", "--build", stage, out)),
        ("wheel", "python -m zipfile -c", (*zipfile, out / "peer.zip", stage)),
    ):
        ours = seconds(DEVLIBS, "package", "--dist", dist, "--out", out, "--format", kind)
        yield Row(f"package --format {kind}", ours, peer, seconds(*words))
