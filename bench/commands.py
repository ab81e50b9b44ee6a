"""The other commands, each beside the plainest way to do its work with LLVM's own tools."""

from collections.abc import Iterator
from pathlib import Path

from bench.harness import DEVLIBS, Row, command, medians, on_all_cores, race

from devlibs import Multilib

FOLD = "-passes=ipsccp,simplifycfg"


def rows(work: Path, rocm: Path, dist: Path, notes: list[str]) -> Iterator[Row]:
    """Leaves the ROCm build in `dist`."""

    def by_hand(cpus: list[str]) -> None:
        """Link in the controls and fold them: no archives, guards or omissions."""

        def one(cpu: str) -> None:
            controls = [
                rocm / f"oclc_{name}.bc" for name in (f"isa_version_{cpu}", "wavefrontsize64_on")
            ]
            for library in ("opencl", "ockl", "ocml"):
                linked = work / f"{library}-{cpu}.bc"
                # Without --override, llvm-link drops every function as unused.
                whole = (f"--override={path}" for path in (rocm / f"{library}.bc", *controls))
                command("llvm-link-22", controls[0], *whole, "-o", linked)
                command("opt-22", FOLD, linked, "-o", linked)

        on_all_cores(one, cpus)

    ours = command(DEVLIBS, "build", "--from-rocm", rocm, "--out", dist)
    (sample,) = medians(
        1, lambda: by_hand(["900", "906", "90a", "942", "1010", "1030", "1100", "1201"])
    )
    yield Row(
        "--from-rocm, 64 variants",
        ours.seconds,
        "llvm-link and opt: 8 variants, times 8",
        sample * 8,
    )
    notes.append(f"--from-rocm: the largest process has {ours.largest_process_mib:.0f} MiB")

    selection = Multilib(dist).select("gfx1100")
    verify = (DEVLIBS, "verify", "--dist", dist, "--target", "gfx1100", "--wave", 32)
    largest_first = sorted(selection.bitcode, key=lambda path: -path.stat().st_size)
    llc = [
        ("llc-22", "-mcpu=gfx1100", f"-O{level}", path, "-o", "/dev/null")
        for path in largest_first
        for level in (2, 0)
    ]
    ours_seconds, theirs = medians(
        1, lambda: command(*verify), lambda: on_all_cores(lambda words: command(*words), llc)
    )
    yield Row("verify, one variant", ours_seconds, "llc at -O0 and -O2, all cores", theirs)

    path = selection.directory / "opencl.bc"
    check, read = (DEVLIBS, "check", path), ("llvm-dis-22", path, "-o", "-")
    yield race("check, 12,000 functions", check, "llvm-dis, which checks nothing", read)
