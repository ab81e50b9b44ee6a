"""Count the wave library's instructions and registers beside ROCm's.

    python -m bench.instructions --dist dist --rocm-dist DIR [--every]

DIR is made by `devlibs build --from-rocm BITCODE_DIR --out DIR`, so both sides go through the same
optimiser and back end. Each function is inlined into a kernel that loads its argument and stores
its result. The instructions of a kernel that only copies are taken off; registers are the whole
kernel's. Waits and hints count as instructions. The status is 1 if a count is over its limit.
"""

import argparse
import re
import sys
import tempfile
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from tabulate import tabulate

from devlibs import DevlibsError, Multilib

VARIANTS = [
    ("gfx942", 64),
    *((cpu, n) for cpu in ("gfx1030", "gfx1100", "gfx1201") for n in (32, 64)),
]
C_TYPES = {
    "i32": "int",
    "u32": "unsigned",
    "i64": "long",
    "u64": "unsigned long",
    "f32": "float",
    "f64": "double",
}
SHOWN = ("reduce_add_i32", "scan_add_i32", "exscan_add_i32", "reduce_max_f32", "scan_add_f64")
# For the instructions that a whole wave runs, as multiples of ockl's count.
FULL_LIMIT, ANY_MASK_LIMIT = 1, 2

_KERNEL = """__attribute__((amdgpu_kernel)) void {name}(__attribute__((address_space(1))) {T} *p) {{
  p += __builtin_amdgcn_workitem_id_x();
  p[1] = {value};
}}"""


class Call(NamedTuple):
    function: str
    type: str
    flag: bool | None = None  # ockl's scans take a second argument: whether they are inclusive

    def source(self, kernel: str) -> str:
        c_type = C_TYPES[self.type]
        parameter, flag = ("", "") if self.flag is None else (", _Bool", f", {self.flag:d}")
        declaration = f"{c_type} {self.function}({c_type}{parameter}) __attribute__((convergent));"
        return declaration + _KERNEL.format(
            name=kernel, T=c_type, value=f"{self.function}(*p{flag})"
        )


class Cost(NamedTuple):
    instructions: int
    vgprs: int
    sgprs: int
    scratch: int  # Bytes for each work-item
    full_wave_path: int  # How many of the instructions a whole wave runs in a reduce or scan

    def __str__(self) -> str:
        path = "" if self.full_wave_path == self.instructions else f"{self.full_wave_path} of "
        return f"{path}{self.instructions} ({self.vgprs}v {self.sgprs}s)"

    def less(self, copying: "Cost") -> "Cost":
        return self._replace(
            instructions=self.instructions - copying.instructions,
            full_wave_path=self.full_wave_path - copying.instructions,
        )


class Comparison(NamedTuple):
    ockl: Cost
    full: Cost
    any_mask: Cost

    @property
    def ratios(self) -> tuple[float, float]:
        theirs = self.ockl.instructions
        return self.full.instructions / theirs, self.any_mask.full_wave_path / theirs

    @property
    def is_within_limits(self) -> bool:
        full, any_mask = self.ratios
        return full <= FULL_LIMIT and any_mask <= ANY_MASK_LIMIT


def ockl_folds() -> Iterator[tuple[str, Call]]:
    """Every reduce and scan, by the middle of its name in the wave library."""
    for kind in C_TYPES:
        for op in ("add", "min", "max", *(() if kind[0] == "f" else ("and", "or", "xor"))):
            yield f"reduce_{op}_{kind}", Call(f"__ockl_wfred_{op}_{kind}", kind)
            yield f"scan_{op}_{kind}", Call(f"__ockl_wfscan_{op}_{kind}", kind, True)
            yield f"exscan_{op}_{kind}", Call(f"__ockl_wfscan_{op}_{kind}", kind, False)


def costs(libs: Multilib, cpu: str, wave: int, calls: Mapping[str, Call]) -> dict[str, Cost]:
    kernels = [_KERNEL.format(name=f"k_{n}", T=c_type, value="*p") for n, c_type in C_TYPES.items()]
    kernels += [call.source(f"k_{name}") for name, call in calls.items()]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "kernels.c")
        source.write_text("\n".join(kernels))
        whole = kernel_costs(libs.link(source, cpu, wave, emit="asm").decode())
    return {name: whole[name].less(whole[call.type]) for name, call in calls.items()}


def kernel_costs(assembly: str) -> dict[str, Cost]:
    """By each kernel's name, less its `k_`."""
    if "s_swappc" in assembly:
        raise DevlibsError("a function was not inlined, so its instructions would go uncounted")
    bodies = (piece.split("\n", 1) for piece in assembly.split("-- Begin function k_")[1:])
    return {name: _cost_of(body) for name, body in bodies}


def _cost_of(assembly: str) -> Cost:
    vgprs, sgprs = (
        int(re.findall(rf"^; (?:Total)?Num{kind}gprs: (\d+)$", assembly, re.M)[0]) for kind in "VS"
    )
    count = len(re.findall(r"^\t[a-z]", assembly, re.M))
    scratch = int(re.findall(r"^; ScratchSize: (\d+)$", assembly, re.M)[0])
    return Cost(count, vgprs, sgprs, scratch, _path_through_dpp(assembly) or count)


def _path_through_dpp(assembly: str) -> int | None:
    """The length of the shortest way through a kernel that takes the whole-wave (DPP) steps."""
    code: list[list[str]] = []
    labels = {}
    for label, instruction in re.findall(r"^(?:(\.LBB\w+):|\t([a-z].*))", assembly, re.M):
        if label:
            labels[label] = len(code)
        else:
            code.append(instruction.split())
    queue, seen = deque([(0, False, 1)]), set()
    while queue:
        place, has_dpp, length = queue.popleft()
        if (place, has_dpp) in seen:
            continue
        seen.add((place, has_dpp))
        opcode, *operands = code[place]
        if opcode == "s_endpgm" and has_dpp:
            return length
        following = [] if opcode in ("s_branch", "s_endpgm") else [place + 1]
        following += [labels[operands[0]]] if "branch" in opcode else []
        queue += [(each, has_dpp or "_dpp" in opcode, length + 1) for each in following]
    return None


def compare_folds(ours: Multilib, rocm: Multilib, cpu: str, wave: int) -> dict[str, Comparison]:
    folds = dict(ockl_folds())
    twins = {
        name + suffix: Call(f"dl_wave_{name}{suffix}", call.type)
        for name, call in folds.items()
        for suffix in ("", "_full")
    }
    theirs, mine = costs(rocm, cpu, wave, folds), costs(ours, cpu, wave, twins)
    return {name: Comparison(theirs[name], mine[f"{name}_full"], mine[name]) for name in folds}


def _summary_row(variant: str, folds: Mapping[str, Comparison]) -> list[object]:
    totals = [sum(c.full_wave_path for c in side) for side in zip(*folds.values(), strict=True)]
    totals.append(sum(comparison.any_mask.instructions for comparison in folds.values()))
    worst = [f"{max(side):.2f}" for side in zip(*(c.ratios for c in folds.values()), strict=True)]
    return [variant, len(folds), *totals, *worst]


def _print_table(rows: Iterator[list[object]], *headers: str) -> None:
    print(tabulate(list(rows), headers, tablefmt="github", disable_numparse=True), end="\n\n")


def report(ours: Multilib, rocm: Multilib, every: bool) -> list[str]:
    """Print the tables, and return the functions that are over their limit."""
    compared = {f"{cpu} wave{n}": compare_folds(ours, rocm, cpu, n) for cpu, n in VARIANTS}
    _print_table(
        (_summary_row(variant, folds) for variant, folds in compared.items()),
        *("variant", "functions", "ockl", "`_full`", "any mask, full wave", "any mask, all code"),
        *("worst `_full`", "worst any mask"),
    )
    names = dict(ockl_folds()) if every else SHOWN
    _print_table(
        ([name, variant, *compared[variant][name]] for name in names for variant in compared),
        *("function", "variant", "ockl", "`_full`", "any mask"),
    )
    return [
        f"{name} on {variant}"
        for variant, folds in compared.items()
        for name, comparison in folds.items()
        if not comparison.is_within_limits
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dist", default="dist", help="a build of the bundled library")
    parser.add_argument("--rocm-dist", required=True, help="a build of ROCm's libraries")
    parser.add_argument("--every", action="store_true", help="list every reduce and scan")
    arguments = parser.parse_args()
    try:
        over = report(Multilib(arguments.dist), Multilib(arguments.rocm_dist), arguments.every)
    except DevlibsError as error:
        sys.exit(str(error))
    if over:
        sys.exit(f"over the limit: {', '.join(over)}")


if __name__ == "__main__":
    main()
