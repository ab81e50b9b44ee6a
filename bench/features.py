"""Math at the link, several sets and generated sources: each interface, small and large."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

from bench.harness import DEVLIBS, SCONS, command, medians
from bench.linking import unoptimised
from tabulate import tabulate

from devlibs import Multilib

MATH = ("sin", "cos", "tan", "exp", "log", "cbrt", "erf", "asinh", "tgamma", "atan")
PRELUDE = """from devlibs import tool
DefaultEnvironment(tools=[])
env = Environment(tools=[tool.generate])
"""
MATRIX = {"targets": {"gfx1100": [32, 64], "gfx942": [64]}}
Times = dict[str, float]  # by what was timed


def _through_scons(folder: Path, script: str) -> Times:
    (folder / "SConstruct").write_text(PRELUDE + script)
    cold = command(SCONS, cwd=folder).seconds
    (null,) = medians(3, partial(command, SCONS, cwd=folder))
    return {"scons": cold, "scons with nothing to do": null}


def _linking(folder: Path, source: str, dists: list[Path]) -> Times:
    (folder / "k.c").write_text(source)
    unoptimised(folder / "k.c")
    named = [word for dist in dists for word in ("--dist", dist)]
    once = partial(command, DEVLIBS, "link", *named, "k.bc", "-o", "k.o", cwd=folder)
    (warm := partial(Multilib(dists).link, folder / "k.bc", emit="object"))()
    times = dict(zip(("devlibs link", "warm Multilib.link"), medians(3, once, warm), strict=True))
    own = 'env.DeviceLibrary("own", ["own.c"])'
    (folder / "own.c").write_text("int own;")
    script = f"built = env.DeviceLibraries('dist', {MATRIX}, libraries=[{own}])\n"
    others = ", ".join(repr(str(dist)) for dist in dists)
    script += f"env.DeviceKernel('s.o', 'k.bc', libraries=[built, {others}], emit='object')"
    return times | _through_scons(folder, script)


def _math(bundled: Path, folder: Path, count: int) -> Times:
    kernels = (
        f"double {name}(double);\n__attribute__((amdgpu_kernel))\n"
        f"void k{number}(double *p) {{ *p = {name}(*p + {number}); }}\n"
        for number, name in zip(range(count), cycle(MATH))
    )
    return _linking(folder, "".join(kernels), [bundled])


def _sets(folder: Path, count: int) -> Times:
    for number in range(count):
        (library := folder / f"set{number}/libs/lib{number}").mkdir(parents=True)
        functions = (f"int f{number}_{n}(int x) {{ return x * {n}; }}\n" for n in range(500))
        (library / "a.c").write_text("".join(functions))
        (library / "library.yaml").write_text("sources: a.c")
        (library.parents[1] / "variants.yaml").write_text(f"targets: {MATRIX['targets']}")
        command(DEVLIBS, "build", library.parents[1])
    declared = "".join(f"int f{number}_7(int);\n" for number in range(count))
    calls = " + ".join(f"f{number}_7(*p)" for number in range(count))
    source = f"{declared}__attribute__((amdgpu_kernel)) void k(int *p) {{ *p = {calls}; }}"
    return _linking(folder, source, [folder / f"set{number}/dist" for number in range(count)])


def _generated(folder: Path, count: int) -> Times:
    script = f"""
def write(target, source, env):
    open(str(target[0]), "w").write(source[0].read())
for n in range({count}):
    env.Command(f"src/t{{n}}.h", Value(f"#define VALUE {{n}}"), write)
    code = f'#include "t{{n}}.h"\\nint f{{n}}(int x) {{{{ return x * VALUE; }}}}'
    env.Command(f"src/f{{n}}.c", Value(code), write)
env.DeviceLibraries("dist", {MATRIX}, libraries=[env.DeviceLibrary("made", ["src/*.c"])])
"""
    return _through_scons(folder, script)


def table(work: Path, bundled: Path) -> str:
    def rows(what: str, small: int, measure: Callable[[Path, int], Times]) -> Iterator[list[str]]:
        sizes = []
        for count in (small, 10 * small):
            (folder := work / "feature").mkdir()
            sizes.append(measure(folder, count))
            shutil.rmtree(folder)
        for name, before in sizes[0].items():
            after = sizes[1][name]
            label = f"{small} and {10 * small} {what}"
            yield [label, name, f"{before:.3f} s", f"{after:.3f} s", f"{after / before:.1f}x"]

    found = [
        *rows("kernels that call C's math", 20, partial(_math, bundled)),
        *rows("sets of 500 functions", 2, _sets),
        *rows("generated sources, each with a header", 50, _generated),
    ]
    return tabulate(found, ("input", "through", "small", "large", "growth"), "github")
