"""Settling the link-time options, on which request, variant and kernels must agree."""

from collections.abc import Sequence
from typing import Any

from devlibs.errors import LinkError
from devlibs.link.job import Job
from devlibs.link.kernels import Kernel
from devlibs.llvm.ir import denormals, questions, targeting
from devlibs.store.catalogue import Selection
from devlibs.targets import AMDGCN, Variant
from devlibs.targets.controls import OPTION_CONTROLS, Options, safe_options


def settle(job: Job, kernels: Sequence[Kernel], selection: Selection) -> Options:
    """Every option has a value but `flush_denormals`, which is None where the kernels differ."""
    variant = selection.request
    said = [
        ("the request", job.options.given()),
        (f"{selection.directory}", selection.manifest.pinned),
    ]
    said += [(kernel.name, _stated(kernel, variant)) for kernel in kernels]
    flushing = {
        bool(denormals.flushes(k.module.attributes(f))) for k in kernels for f in k.entry_points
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
        for function in kernel.entry_points:
            if denormals.flushes(kernel.module.attributes(function)) == (not flush):
                raise LinkError(
                    f"{who} has flush denormals {_shown('', flush)}, but {function.name} in "
                    f"{kernel.name} {'keeps' if flush else 'flushes'} them"
                )
