"""Settling the target and the options from the request and the kernels, which must agree."""

from collections.abc import Iterator, Sequence
from typing import Any

from devlibs.catalogue import Catalogue, Selection
from devlibs.errors import LinkError, TargetError, about
from devlibs.link.job import Job
from devlibs.link.kernels import Kernel
from devlibs.llvm.ir import denormals, questions, targeting
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.targeting import Claim
from devlibs.targets import AMDGCN, PROCESSORS, Variant, triple_of
from devlibs.targets.controls import OPTION_CONTROLS, Options, contradiction, safe_options
from devlibs.targets.features import MODES, first_unmet, parse_features
from devlibs.targets.processors import processor_in_triple


def _entry_points(kernel: Kernel) -> list[Symbol]:
    """The functions that speak for a module. A local one may yet prove to be dead code."""
    functions = kernel.module.functions()
    return [f for f in functions if f.is_kernel] or [f for f in functions if not f.is_local]


def _claims(kernels: Sequence[Kernel]) -> Iterator[Claim]:
    for kernel in kernels:
        yield from (targeting.claim(kernel.module, entry) for entry in _entry_points(kernel))


def target(job: Job, kernels: Sequence[Kernel], catalogue: Catalogue) -> Variant:
    """What the request leaves out comes from the kernels, else from the processor's default."""
    claims = list(dict.fromkeys(_claims(kernels)))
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


def modes(job: Job, kernels: Sequence[Kernel], variant: Variant) -> list[str]:
    """The features that every function gets besides the variant's, so that all of it inlines."""
    claimed = [feature for claim in _claims(kernels) for feature in claim.features]
    asked = parse_features(job.mattr or "").others
    for feature in asked:
        if ("-" if feature[0] == "+" else "+") + feature[1:] in claimed and feature[1:] in MODES:
            raise LinkError(f"{feature} contradicts the features of {job.inputs[0].name}")
    shared = [
        f for f in claimed if f[1:] in MODES and all(f in c.features for c in _claims(kernels))
    ]
    versions = [f for f in (*variant.features, *claimed, *asked) if f.startswith("+ptx")]
    newest = sorted(versions, key=lambda feature: (len(feature), feature))[-1:]
    return list(dict.fromkeys([*shared, *(f for f in asked if f not in versions), *newest]))


def refuse_other_targets(kernel: Kernel, variant: Variant) -> None:
    for function in kernel.module.functions():
        if reason := first_unmet(targeting.requirements(kernel.module, function), variant):
            raise LinkError(
                f"{kernel.name}: {function.name} {reason}, and this link is for {variant}; "
                "compile every input for the target that you link for"
            )


def refuse_other_triples_and_controls(kernel: Kernel, variant: Variant) -> None:
    if (triple := triple_of(kernel.module.triple)) not in (None, variant.triple):
        raise LinkError(
            f"{kernel.name} is built for {triple}, and {variant.cpu} is {variant.triple}"
        )
    if (cpu := processor_in_triple(kernel.module.triple)) and not variant.processor.runs_code_for(
        cpu
    ):
        raise LinkError(
            f"{kernel.name} is built for {cpu}, by its triple, and this link is for {variant}"
        )
    for name, value in questions.defined_controls(kernel.module).items():
        if reason := contradiction(name, value, variant):
            raise LinkError(f"{kernel.name} {reason}")


def options(job: Job, kernels: Sequence[Kernel], selection: Selection) -> Options:
    """Every option has a value but `flush_denormals`, which is None where the kernels differ."""
    variant = selection.request
    said = [
        ("the request", job.options.given()),
        (f"{selection.directory}", selection.manifest.pinned),
    ]
    said += [(kernel.name, _stated(kernel, variant)) for kernel in kernels]
    flushing = {
        bool(denormals.flushes(k.module.attributes(f))) for k in kernels for f in _entry_points(k)
    }
    chosen: dict[str, Any] = {}
    first: dict[str, str] = {}
    for who, values in said:
        for name, value in values.items():
            if chosen.setdefault(name, value) != value:
                raise LinkError(
                    f"{first[name]} has {name.replace('_', ' ')} {_shown(name, chosen[name])}, "
                    f"but {who} has {_shown(name, value)}"
                )
            first.setdefault(name, who)
    if "flush_denormals" in chosen:
        _refuse_other_denormal_modes(
            kernels, bool(chosen["flush_denormals"]), first["flush_denormals"]
        )
    defaults = safe_options(job.toolchain.major)
    defaults = defaults._replace(flush_denormals=None if len(flushing) > 1 else any(flushing))
    if variant.processor.is_family:
        defaults = defaults._replace(code_object_version=6)
    settled = Options(**chosen).over(defaults)
    settled.controls()  # Refuses a version that does not exist.
    if variant.processor.is_family and settled.code_object_version != 6:
        raise LinkError(
            f"{first['code_object_version']} has code object version "
            f"{settled.code_object_version}, and a family such as {variant.cpu} needs 6; "
            "use 6, or link for one processor"
        )
    return settled


def _stated(kernel: Kernel, variant: Variant) -> dict[str, int]:
    defined = questions.defined_controls(kernel.module)
    stated = {
        name: defined[control] for name, control in OPTION_CONTROLS.items() if control in defined
    }
    if "code_object_version" in stated:
        stated["code_object_version"] //= 100
    version = variant.triple == AMDGCN and targeting.code_object_version(kernel.module)
    if version and stated.setdefault("code_object_version", version) != version:
        raise LinkError(f"{kernel.name}: __oclc_ABI_version contradicts its code object version")
    return stated


def _shown(name: str, value: int) -> str:
    return str(value) if name == "code_object_version" else "on" if value else "off"


def _refuse_other_denormal_modes(kernels: Sequence[Kernel], flush: bool, who: str) -> None:
    for kernel in kernels:
        for function in _entry_points(kernel):
            if denormals.flushes(kernel.module.attributes(function)) == (not flush):
                raise LinkError(
                    f"{who} has flush denormals {_shown('', flush)}, but {function.name} in "
                    f"{kernel.name} {'keeps' if flush else 'flushes'} them"
                )
