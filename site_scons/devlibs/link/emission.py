"""The second stage of a link: code generation, and what comes after it."""

import re

from devlibs.errors import LinkError
from devlibs.link.job import Job
from devlibs.llvm import commands
from devlibs.llvm.engine import Engine, Machine
from devlibs.llvm.ir import targeting
from devlibs.llvm.ir.module import Module
from devlibs.targets import NVPTX, Variant

_INLINE_ASSEMBLY = re.compile(r' asm (?:\w+ )*"[^"]')


def checked_output(emit: str | None, variant: Variant) -> str:
    """Left open, it is what the vendor's runtime loads."""
    if variant.triple == NVPTX and emit in ("hsaco", "object"):
        raise LinkError(
            f"LLVM makes no {emit} for {variant.cpu}; emit asm, and give that PTX to ptxas"
        )
    return emit or ("asm" if variant.triple == NVPTX else "hsaco")


def emit(
    code: Engine, module: Module, output: str, machine: Machine, variant: Variant, job: Job
) -> bytes:
    """`module` is the code as text, at any point since its kernels and assembly were final."""
    if output == "bitcode":
        return code.bitcode()
    if output == "ir":
        return code.text().encode()
    level = job.pipeline.tuning.opt if job.pipeline.tuning else 0
    functions = module.functions()
    # llvmlite has no assembly parser, and aborts when an object needs one.
    needs_parser = module.assembly or any(_INLINE_ASSEMBLY.search(f.text) for f in functions)
    as_text = output == "asm" or bool(needs_parser and not job.toolchain.prefix)
    result = code.emit(machine, level, as_text, job.atomic_optimizer)
    if as_text and output != "asm":
        result = _assembled(result, variant, targeting.code_object_version(module), job)
    for kernel in (
        f.name for f in functions if f.is_kernel and f.linkage in ("external", "weak_odr", "weak")
    ):
        mark = f".entry {kernel}(" if variant.triple == NVPTX else f"{kernel}.kd"
        if mark.encode() not in result and (output != "asm" or kernel.isidentifier()):
            raise LinkError(f"LLVM's back end dropped the kernel {kernel}")
    if output == "hsaco":
        return commands.output_of(
            [*job.toolchain.linker(), "-shared", "/dev/stdin", "-o", "-"], result
        )
    return result


def _assembled(assembly: bytes, variant: Variant, version: int | None, job: Job) -> bytes:
    target = [f"--target={variant.triple}", f"-mcpu={variant.target_id}"]
    target += [
        f"-m{'' if variant.wave == 64 else 'no-'}wavefrontsize64",
        f"-mcode-object-version={version}",
    ]
    command = [
        *job.toolchain.compiler().driver,
        *target,
        "-w",
        "-c",
        "-x",
        "assembler",
        "-",
        "-o",
        "-",
    ]
    return commands.output_of(command, assembly)
