"""The second stage of a link: code generation, and what comes after it."""

from devlibs.errors import LinkError
from devlibs.link.job import LinkJob
from devlibs.llvm import commands
from devlibs.llvm.engine import Engine, Machine
from devlibs.llvm.ir.module import Module
from devlibs.targets import ARCHITECTURES, Variant
from devlibs.targets.features import features_of


def checked_output(job: LinkJob, variant: Variant) -> str:
    """Left open, it is what the vendor's runtime loads."""
    outputs = variant.architecture.outputs
    if job.emit not in (None, "bitcode", "ir", *outputs):
        raise LinkError(
            f"LLVM makes no {job.emit} for {variant.cpu}; emit asm, and give that PTX to ptxas"
        )
    if job.atomic_optimizer == "dpp" and "dpp" not in features_of(variant.processor):
        raise LinkError(f"the atomic optimizer dpp needs DPP, which {variant.cpu} lacks")
    return job.emit or outputs[0]


def emit(code: Engine, module: Module, output: str, machine: Machine, job: LinkJob) -> bytes:
    """`module` is the code as text, at any point since its kernels and assembly were final."""
    if output == "bitcode":
        return code.bitcode()
    if output == "ir":
        return code.text().encode()
    functions = module.functions()
    result = code.emit(machine, job.pipeline.level, output == "asm", job.atomic_optimizer)
    for kernel in (f.name for f in functions if f.is_kernel and not f.is_local):
        mark = ARCHITECTURES[machine.triple].kernel_mark.format(kernel)
        # Assembly spells other names with escapes.
        if mark.encode() not in result and (output != "asm" or kernel.isidentifier()):
            raise LinkError(f"LLVM's back end dropped the kernel {kernel}")
    if output != "hsaco":
        return result
    return commands.output_of([*job.toolchain.linker(), "-shared", "/dev/stdin", "-o", "-"], result)
