"""Settling the target from the request and the kernels, and fitting the kernels to it."""

from collections.abc import Sequence

from devlibs.errors import LinkError, TargetError, about
from devlibs.link.job import LinkJob
from devlibs.link.kernels import InputModule
from devlibs.llvm import pipeline
from devlibs.llvm.engine import Machine, refuse_unknown_processor
from devlibs.llvm.ir import guards, questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.stack import with_private_allocas
from devlibs.llvm.ir.targeting import Claim
from devlibs.store.catalogue import Catalogue
from devlibs.targets import ARCHITECTURES, PROCESSORS, Variant, triple_of
from devlibs.targets.controls import contradiction, fixed_controls
from devlibs.targets.features import first_unmet, parse_features
from devlibs.targets.processors import processor_in_triple


def _claims(kernels: Sequence[InputModule]) -> list[Claim]:
    claims = (targeting.claim(k.module, function) for k in kernels for function in k.entry_points)
    return list(dict.fromkeys(claims))


def requested(job: LinkJob, catalogue: Catalogue, cpu: str | None = None) -> Variant | None:
    cpu = job.mcpu or cpu
    return catalogue.request(cpu, job.wave, job.mattr, job.toolchain) if cpu else None


def settle(job: LinkJob, kernels: Sequence[InputModule], catalogue: Catalogue) -> Variant:
    """What the request leaves out comes from the kernels, else from the processor's default."""
    claims = _claims(kernels)
    cpus = [claim.cpu for claim in claims if claim.cpu]
    cpus.sort(key=lambda cpu: cpu in PROCESSORS and PROCESSORS[cpu].is_family)
    if not (asked := requested(job, catalogue, cpus[0] if cpus else None)):
        raise TargetError(
            f"{job.inputs[0].name} names no processor, and there is no GPU code without one; "
            "give one, as in --mcpu gfx1100"
        )
    refuse_unknown_processor(asked.processor, job.toolchain.major)
    wave, pins = asked.wave, dict(asked.pins)
    # A claim for another processor is refused for that, later, which says more.
    claims = [c for c in claims if not c.cpu or asked.processor.runs_code_for(c.cpu)]
    if job.wave is None and not parse_features(job.mattr or "").wave:
        wave = next((claim.wave for claim in claims if claim.wave), wave)
    for claim in claims:
        pins = dict(claim.pins) | pins
    with about(job.inputs[0].name):
        return Variant(asked.processor, wave, tuple(sorted(pins.items()))).checked()


def fitted(kernel: InputModule, variant: Variant) -> InputModule:
    """Answer the kernel's own questions, and refuse it if it was built for anything else."""
    _refuse_other_triples_and_controls(kernel, variant)
    _refuse_other_conventions(kernel, variant)
    kernel = _answered(kernel, variant)  # First, since a dead branch may hold anything at all.
    for function in kernel.module.functions():
        if reason := first_unmet(targeting.requirements(kernel.module, function), variant):
            raise LinkError(
                f"{kernel.name}: {function.name} {reason}, and this link is for {variant}; "
                "compile every input for the target that you link for"
            )
    return kernel


def _refuse_other_triples_and_controls(kernel: InputModule, variant: Variant) -> None:
    name, module = kernel.name, kernel.module
    if (triple := triple_of(module.triple)) not in (None, variant.triple):
        raise LinkError(f"{name} is built for {triple}, and {variant.cpu} is {variant.triple}")
    if (cpu := processor_in_triple(module.triple)) and not variant.processor.runs_code_for(cpu):
        raise LinkError(f"{name} is built for {cpu}, by its triple, and this link is for {variant}")
    for control, value in questions.defined_controls(module).items():
        if reason := contradiction(control, value, variant):
            raise LinkError(f"{name} {reason}")


def _refuse_other_conventions(kernel: InputModule, variant: Variant) -> None:
    """IR with no triple tells its vendor only by these."""
    wanted = variant.architecture.kernel_convention
    others = {each.kernel_convention for each in ARCHITECTURES.values()} - {wanted}
    for function in kernel.module.functions():
        for convention in others.intersection(function.result.split()):
            raise LinkError(
                f"{kernel.name}: {function.name} has the calling convention {convention}, and a "
                f"kernel for {variant.cpu} needs {wanted}"
            )


def _answered(kernel: InputModule, variant: Variant) -> InputModule:
    name, code, module, _ = kernel
    answers, header = fixed_controls(variant), (variant.triple, code.data_layout(variant.triple))
    asks = any(question in module.symbols for question in (*answers, *questions.QUERIES))
    # An unused declaration would load a member.
    used = {used for symbol in module.definitions() for used in symbol.uses} | module.kept()
    has_unused = any(not s.is_defined and s.name not in used for s in module.symbols.values())
    was_edited = guards.remove(module) | module.drop_mangling_escapes() | kernel.is_edited
    is_ready = (module.triple, module.data_layout) == header and not was_edited
    if is_ready and not asks and not has_unused:
        return kernel
    module.triple, module.data_layout = header
    with about(name):
        questions.queries_to_loads(module)
        questions.answer(module, answers)
        code.replace(text := with_private_allocas(str(module)))
        code.verify()
    if asks:
        pipeline.fold(code, Machine.of(variant), text=text)
    elif has_unused:
        code.run("strip-dead-prototypes", Machine.of(variant))
    return InputModule(name, code, Module.parse(code.text()))
