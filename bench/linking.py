"""Linking kernels against ROCm's libraries: devlibs against clang 22 with the stock ones."""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.harness import DEVLIBS, Row, command, medians, on_all_cores

from devlibs import Multilib

PEER = "clang 22 with the stock libraries"
BY_NAME = "clang 22, calling ocml by name"
CLANG = ("clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-O2")
CONTROLS = (
    "isa_version_1100 abi_version_600 wavefrontsize64_off correctly_rounded_sqrt_on daz_opt_off "
    "finite_only_off unsafe_math_off"
)
UNARY = (
    "acos acosh asin asinh atan atanh cbrt ceil cos cosh cospi erf erfc erfinv exp exp10 exp2 "
    "expm1 fabs floor log log10 log1p log2 logb ncdf rcbrt rint round rsqrt sin sinh sinpi sqrt"
)
MANY = 200


def kernel(work: Path, name: str, calls: list[tuple[str, str]]) -> Path:
    declared = "".join(f"{kind} {function}({kind});\n" for function, kind in calls)
    body = "".join(
        f"  p[i + {n}] = {function}(p[i + {n}]);\n" for n, (function, _) in enumerate(calls)
    )
    (source := work / f"{name}.c").write_text(
        f"{declared}__attribute__((amdgpu_kernel)) void {name}(float *p) {{\n"
        f"  int i = __builtin_amdgcn_workitem_id_x();\n{body}}}\n"
    )
    return unoptimised(source)


def unoptimised(source: Path) -> Path:
    """Bitcode as a front end leaves it, so that neither side is timed parsing C."""
    flags = ("-nogpulib", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c")
    command(*CLANG, *flags, source, "-o", bitcode := source.with_suffix(".bc"))
    return bitcode


def rows(work: Path, rocm: Path, dist: Path, bundled: Path) -> Iterator[Row]:
    # What the driver links for OpenCL and HIP, less the large opencl library.
    names = ["ocml", "ockl", *(f"oclc_{name}" for name in CONTROLS.split())]
    stock = [
        w for n in names for w in ("-Xclang", "-mlink-builtin-bitcode", "-Xclang", rocm / f"{n}.bc")
    ]

    def clang(path: Path) -> None:
        command(*CLANG, "-nogpulib", *stock, "-c", path, "-o", path.with_suffix(".stock.o"))

    kinds = {"f16": "_Float16", "f32": "float", "f64": "double"}
    functions = [
        (f"__ocml_{name}_{suffix}", kind)
        for suffix, kind in kinds.items()
        for name in UNARY.split()
    ]
    small = kernel(work, "small", [("__ocml_exp_f32", "float")])
    for label, path, repeats in (
        ("small kernel", small, 51),
        ("small kernel with sine", kernel(work, "sine", [("__ocml_sin_f32", "float")]), 51),
        ("100 library calls", kernel(work, "large", functions[:100]), 9),
    ):
        links = [
            partial(Multilib(dist, system_llvm=system).link, path.read_bytes(), emit="object")
            for system in (True, False)
        ]
        medians(2, *links)  # To warm up.
        ours, in_llvmlite, theirs = medians(repeats, *links, partial(clang, path))
        yield Row(f"Warm Multilib.link, {label}", ours, PEER, theirs)
        yield Row(f"Warm Multilib.link, {label}, llvmlite only", in_llvmlite, PEER, theirs)

    plain = kernel(work, "plain", [("sin", "double")])
    lowered = partial(Multilib(dist).link, plain.read_bytes(), emit="object")
    direct = kernel(work, "direct", [("__ocml_sin_f64", "double")])
    ours, theirs = medians(31, lowered, partial(clang, direct))
    yield Row("Warm Multilib.link, plain sin in f64", ours, BY_NAME, theirs)

    both = partial(Multilib([dist, bundled]).link, small.read_bytes(), emit="object")
    ours, theirs = medians(31, both, partial(clang, small))
    yield Row("Warm Multilib.link, small kernel, two sets", ours, PEER, theirs)

    first = (DEVLIBS, "link", "--dist", dist, "--emit", "object")
    once = partial(command, *first, small, "-o", work / "small.o")
    check = partial(command, DEVLIBS, "check", small)
    ours, checking, theirs = medians(15, once, check, partial(clang, small))
    yield Row("One small kernel through devlibs link", ours, PEER, theirs)
    yield Row("check, one small kernel", checking, "one devlibs link", ours)

    twice = (*first, "--dist", bundled, plain, "-o", work / "plain.o")
    ours, theirs = medians(15, partial(command, *twice), partial(clang, direct))
    yield Row("Plain sin through devlibs link, two sets", ours, BY_NAME, theirs)

    many = [kernel(work, f"k{n}", [functions[n % len(functions)]]) for n in range(MANY)]

    clang_each = partial(on_all_cores, clang, many)
    ours, theirs = medians(3, lambda: command(*first, *many, "-o", f"{work}/many/"), clang_each)
    yield Row(f"{MANY} kernels through one devlibs link", ours, "one clang each, all cores", theirs)

    select = (DEVLIBS, "select", "--dist", dist, "--mcpu", "gfx1100")
    ours, theirs = medians(
        51, lambda: command(*select), lambda: command(sys.executable, "-c", "pass")
    )
    yield Row("devlibs select", ours, "python -c pass", theirs)
