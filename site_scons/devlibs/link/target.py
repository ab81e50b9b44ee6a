"""Settling the target from the request and the kernels, and fitting the kernels to it."""

from collections.abc import Sequence

from devlibs.errors import LinkError, TargetError, about
from devlibs.link.job import Job
from devlibs.link.kernels import Kernel
from devlibs.llvm import pipeline
from devlibs.llvm.engine import Machine
from devlibs.llvm.ir import guards, questions, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.stack import with_private_allocas
from devlibs.llvm.ir.targeting import Claim
from devlibs.store.catalogue import Catalogue
from devlibs.targets import PROCESSORS, Variant, triple_of
from devlibs.targets.controls import contradiction, fixed_controls
from devlibs.targets.features import MODES, first_unmet, parse_features
from devlibs.targets.processors import processor_in_triple


def _claims(kernels: Sequence[Kernel]) -> list[Claim]:
    claims = (targeting.claim(k.module, function) for k in kernels for function in k.entry_points)
    return list(dict.fromkeys(claims))


def settle(job: Job, kernels: Sequence[Kernel], catalogue: Catalogue) -> Variant:
    """What the request leaves out comes from the kernels, else from the processor's default."""
    claims = _claims(kernels)
    cpus = [claim.cpu for claim in claims if claim.cpu]
    cpus.sort(key=lambda cpu: cpu in PROCESSORS and PROCESSORS[cpu].is_family)
    if not job.mcpu and not cpus:
        raise TargetError(
            f"{job.inputs[0].name} names no processor, and there is no GPU code without one; "
            "give one, as in --mcpu gfx1100"
        )
    asked = catalogue.request(job.mcpu or cpus[0], job.wave, job.mattr)
    wave, pins = asked.wave, dict(asked.pins)
    # A claim for another processor is refused for that, later, which says more.
    claims = [c for c in claims if not c.cpu or asked.processor.runs_code_for(c.cpu)]
    if job.wave is None and not parse_features(job.mattr or "").wave:
        wave = next((claim.wave for claim in claims if claim.wave), wave)
    for claim in claims:
        pins = dict(claim.pins) | pins
    with about(job.inputs[0].name):
        return Variant(asked.processor, wave, tuple(sorted(pins.items()))).checked()


def machine(job: Job, kernels: Sequence[Kernel], variant: Variant) -> Machine:
    """Every function gets these features, so that all of it inlines."""
    claims = _claims(kernels)
    claimed = [feature for claim in claims for feature in claim.features]
    asked = parse_features(job.mattr or "").others
    for feature in asked:
        if ("-" if feature[0] == "+" else "+") + feature[1:] in claimed and feature[1:] in MODES:
            raise LinkError(f"{feature} contradicts the features of {job.inputs[0].name}")
    modes = [f for f in claimed if f[1:] in MODES and all(f in claim.features for claim in claims)]
    features = dict.fromkeys([*variant.features, *modes, *asked])
    versions = [feature for feature in (*features, *claimed) if feature.startswith("+ptx")]
    newest = sorted(versions, key=lambda feature: (len(feature), feature))[-1:]
    others = [feature for feature in features if feature not in versions]
    return Machine(variant.triple, variant.cpu, ",".join(others + newest))


def fitted(kernel: Kernel, variant: Variant) -> Kernel:
    """Answer the kernel's own questions, and refuse it if it was built for anything else."""
    _refuse_other_triples_and_controls(kernel, variant)
    kernel = _answered(kernel, variant)  # First, since a dead branch may hold anything at all.
    for function in kernel.module.functions():
        if reason := first_unmet(targeting.requirements(kernel.module, function), variant):
            raise LinkError(
                f"{kernel.name}: {function.name} {reason}, and this link is for {variant}; "
                "compile every input for the target that you link for"
            )
    return kernel


def _refuse_other_triples_and_controls(kernel: Kernel, variant: Variant) -> None:
    name, _, module = kernel
    if (triple := triple_of(module.triple)) not in (None, variant.triple):
        raise LinkError(f"{name} is built for {triple}, and {variant.cpu} is {variant.triple}")
    if (cpu := processor_in_triple(module.triple)) and not variant.processor.runs_code_for(cpu):
        raise LinkError(f"{name} is built for {cpu}, by its triple, and this link is for {variant}")
    for control, value in questions.defined_controls(module).items():
        if reason := contradiction(control, value, variant):
            raise LinkError(f"{name} {reason}")


def _answered(kernel: Kernel, variant: Variant) -> Kernel:
    name, code, module = kernel
    answers, header = fixed_controls(variant), (variant.triple, code.data_layout(variant.triple))
    asks = any(question in module.symbols for question in (*answers, *questions.QUERIES))
    # An unused declaration would load a member.
    used = {used for symbol in module.definitions() for used in symbol.uses}
    has_unused = any(not s.is_defined and s.name not in used for s in module.symbols.values())
    was_edited = guards.remove(module) | module.drop_mangling_escapes()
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
    return kernel._replace(module=Module.parse(code.text()))
