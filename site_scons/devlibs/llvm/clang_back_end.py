"""Using clang as a back end alone, for what llvmlite's cannot do."""

from collections.abc import Callable, Sequence

from devlibs.llvm import commands
from devlibs.llvm.engine import Machine, atomics_option


def generate(
    driver: Callable[[], Sequence[str]],
    bitcode: bytes,
    machine: Machine,
    level: int,
    assembly: bool,
    atomics: str,
) -> bytes:
    inner = [
        *machine.cc1_arguments,
        "-disable-llvm-passes",
        "-mllvm",
        atomics_option(atomics),
    ]
    command = [*driver(), f"--target={machine.triple}", "-nogpulib", "-w", "-fno-addrsig"]
    command += [f"-Xclang={argument}" for argument in inner]
    command += ["-fno-crash-diagnostics", f"-O{level}", "-S" if assembly else "-c"]
    done = commands.attempt([*command, "-x", "ir", "-", "-o", "-"], bitcode)
    if done.returncode:
        raise commands.failure("LLVM", done.returncode, done.stderr)
    return done.stdout
