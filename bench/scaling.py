"""How time and memory grow with ten times the input."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bench import tree
from bench.harness import DEVLIBS, Cost, command

from devlibs import Multilib

KERNEL = """
declare float @__ocml_exp_f32(float)
define amdgpu_kernel void @k{0}(ptr addrspace(1) %p, float %x) "target-cpu"="gfx1100" {{
  %y = call float @__ocml_exp_f32(float %x)
  %z = fadd float %y, {0}.0
  store float %z, ptr addrspace(1) %p
  ret void
}}"""
LINKS = 10_000


def notes(work: Path, dist: Path) -> Iterator[str]:
    def build(scale: float) -> Cost:
        tree.generate(project := work / "scaled", scale, seed=1)
        cost = command(DEVLIBS, "build", project, "--preset", "families")
        shutil.rmtree(project)
        return cost

    def link(count: int, output: str) -> Cost:
        paths = [work / f"k{number}.ll" for number in range(count)]
        for number, path in enumerate(paths):
            path.write_text(KERNEL.format(number))
        return command(
            DEVLIBS, "link", "--dist", dist, "--emit=object", *paths, "-o", f"{work}/{output}"
        )

    for what, small, large in (
        ("files and functions (180 to 1,800 files)", build(0.3), build(3)),
        ("kernels, each alone (100 to 1,000)", link(100, "each/"), link(1000, "each/")),
        ("kernels, linked together (100 to 1,000)", link(100, "all.o"), link(1000, "all.o")),
    ):
        time, memory = (after / before for before, after in zip(small, large, strict=True))
        yield f"Ten times the {what}: {time:.1f}x the time, {memory:.1f}x the memory"

    libraries, sizes = Multilib(dist), []
    for number in range(LINKS):
        libraries.link(KERNEL.format(number), emit="object")
        sizes += [_resident_mib()] if number % 50 == 0 else []
    early, late = max(sizes[: len(sizes) // 2]), max(sizes[len(sizes) // 2 :])
    yield (
        f"{LINKS:,} links in one process, with its workers: at most {early:.0f} MiB in the first "
        f"half and {late:.0f} MiB in the second"
    )


def _resident_mib() -> float:
    children = " ".join(path.read_text() for path in Path("/proc/self/task").glob("*/children"))
    pages = (
        Path(f"/proc/{pid}/statm").read_text().split()[1] for pid in ("self", *children.split())
    )
    return sum(map(int, pages)) * 4096 / 2**20
