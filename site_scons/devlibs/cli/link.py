"""devlibs link."""

import argparse
import os
import re
import sys
from itertools import count
from pathlib import Path
from typing import Any

from devlibs.cli import engine_options, options
from devlibs.errors import DevlibsError, InputError, LinkError
from devlibs.files import read_input, write_atomically
from devlibs.link.request import OUTPUTS, SUFFIXES, StageObserver, output_for
from devlibs.llvm import workers
from devlibs.llvm.engine import ATOMIC_STRATEGIES, Tuning
from devlibs.llvm.pipeline import POINTS
from devlibs.llvm.toolchain import Toolchain
from devlibs.targets import architecture_of_processor
from devlibs.targets.controls import CODE_OBJECT_VERSIONS, Options

_SWITCHES = {
    "finite-only": "let math assume no NaN or infinity",
    "unsafe-math": "let math trade accuracy for speed",
    "flush-denormals": "flush f32 denormals to zero (default: as the kernel does)",
    "rounded-sqrt": "round f32 square roots correctly (default: on)",
    "loop-vectorize": "vectorise loops (default: from -O2)",
    "slp-vectorize": "vectorise straight-line code (default: from -O2)",
    "interleave": "interleave loops (default: from -O2)",
    "unroll": "unroll loops (default: from -O2)",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "kernels",
        metavar="KERNEL",
        nargs="+",
        help="bitcode, IR, a source file, an archive or an offload object; - for standard input",
    )
    add(
        "-o",
        "--output",
        metavar="FILE",
        required=True,
        help="the result, or - for standard output; with DIR/, each kernel is linked on its own",
    )
    options.add_request(parser, required=False)
    options.add_dist(parser)
    options.add_choice(parser)
    add(
        "-O",
        dest="opt",
        type=int,
        choices=range(4),
        default=2,
        help="the optimisation level (default: 2)",
    )
    add(
        "--emit",
        choices=OUTPUTS,
        help="what to write (default: by FILE's suffix, else hsaco, or asm for NVIDIA)",
    )
    for name, meaning in _SWITCHES.items():
        add(f"--{name}", action=argparse.BooleanOptionalAction, help=meaning)
    add(
        "--code-object-version",
        type=int,
        choices=CODE_OBJECT_VERSIONS,
        help="default: the kernel's",
    )
    add("--inline-threshold", metavar="N", type=int, help="the inliner's cost limit")
    add(
        "--atomic-optimizer",
        choices=ATOMIC_STRATEGIES,
        default="iterative",
        help="how a wave combines its atomics",
    )
    add("--passes", metavar="PIPELINE", help="passes to run last, as `opt -passes` names them")
    for point in POINTS:
        add(
            f"--{point}",
            metavar="STEP",
            action="append",
            help="passes, or FILE.py:FUNCTION, to run at this point",
        )
    add(
        "--stages",
        metavar="DIR",
        type=Path,
        help="print the stages in order, and save the IR after each",
    )
    for flag, meaning in (("-I", "DIR"), ("-D", "MACRO")):
        add(
            flag,
            metavar=meaning,
            dest="flags",
            action="append",
            type=flag.__add__,
            default=[],
            help="as for clang",
        )
    add(
        "--cflag",
        metavar="FLAG",
        dest="flags",
        action="append",
        help="any other flag for clang, as --cflag=-g",
    )
    engine_options.add(parser)
    options.add_clang(parser)
    options.add_jobs(parser)


def run(arguments: argparse.Namespace) -> None:
    workers.configure(arguments.jobs or workers.all_cores(), may_fork=True)
    toolchain = Toolchain.find(arguments.llvm, arguments.clang, arguments.system_llvm)
    workers.prepare(toolchain.start)
    with engine_options.explained(arguments, toolchain.engine):
        _link_all(arguments)


def _link_all(arguments: argparse.Namespace) -> None:
    from devlibs.multilib import Multilib  # Only now, when the worker is loading LLVM.

    multilib = Multilib(
        arguments.dist,
        llvm=arguments.llvm,
        clang=arguments.clang,
        system_llvm=arguments.system_llvm,
    )
    given = vars(arguments)
    names = (
        "mcpu",
        "wave",
        "mattr",
        "sets",
        "libraries",
        "atomic_optimizer",
        "passes",
        "flags",
        *Options._fields,
        *Tuning._fields,
    )
    settings: dict[str, Any] = {name: given[name] for name in names}
    added = {point: given[point.replace("-", "_")] for point in POINTS}
    settings["extensions"] = {point: steps for point, steps in added.items() if steps}

    def link(output: str, kernels: list[str], stages: Path | None) -> bytes:
        for kernel in kernels:
            if (
                os.path.isfile(output)
                and os.path.isfile(kernel)
                and os.path.samefile(kernel, output)
            ):
                raise InputError(
                    f"{kernel} is an input, and would be overwritten; name another output"
                )
        inputs = [read_input(Path("/dev/stdin")) if k == "-" else Path(k) for k in kernels]
        emit = arguments.emit or output_for(output)
        return multilib.link(inputs, emit=emit, on_stage=_saving_in(stages), **settings)

    if not (arguments.output.endswith("/") or os.path.isdir(arguments.output)):
        linked = link(arguments.output, arguments.kernels, arguments.stages)
        workers.dismiss()
        _write(arguments.output, linked)
        return

    def attempt(output: str) -> DevlibsError | None:
        try:
            stages = arguments.stages and arguments.stages / Path(output).stem
            _write(output, link(output, [outputs[output], *archives], stages))
        except DevlibsError as error:
            return error
        return None

    outputs, archives = _outputs(arguments), _archives(arguments)
    if failures := list(filter(None, workers.each(attempt, outputs))):
        raise engine_options.joined(LinkError, failures)


def _archives(arguments: argparse.Namespace) -> list[str]:
    """They serve every kernel, unless there is nothing else, which the link then refuses."""
    found = [name for name in arguments.kernels if name.endswith(".a")]
    return found if len(found) < len(arguments.kernels) else []


def _outputs(arguments: argparse.Namespace) -> dict[str, str]:
    architecture = architecture_of_processor(str(arguments.mcpu).lower())
    emit = arguments.emit or (architecture.outputs[0] if architecture else "hsaco")
    outputs: dict[str, str] = {}
    archives = _archives(arguments)
    for kernel in (name for name in arguments.kernels if name not in archives):
        output = os.path.join(arguments.output, Path(kernel).stem + SUFFIXES[emit])
        if outputs.setdefault(output, kernel) != kernel:
            raise InputError(f"{outputs[output]} and {kernel} would both be written to {output}")
    return outputs


def _write(output: str, data: bytes) -> None:
    if output == "-":
        sys.stdout.buffer.write(data)
    elif os.path.exists(output) and not os.path.isfile(output):  # Such as /dev/null.
        Path(output).write_bytes(data)
    else:
        write_atomically(Path(os.path.realpath(output)), data)


def _saving_in(folder: Path | None) -> StageObserver | None:
    numbers = count(1)

    def save(stage: str, ir: str) -> None:
        assert folder
        path = (
            folder / f"{next(numbers):02}-{re.sub(r'[<>]+', '-', stage.split()[0]).rstrip('-')}.ll"
        )
        write_atomically(path, ir.encode())
        print(f"{path}: {stage}", file=sys.stderr)

    return save if folder else None
