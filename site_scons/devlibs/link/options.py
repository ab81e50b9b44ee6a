"""Settling the link-time options, on which request, variant and kernels must agree."""

from collections.abc import Sequence
from typing import Any

from devlibs.errors import LinkError, about
from devlibs.link.job import LinkJob
from devlibs.link.kernels import InputModule, entry_points
from devlibs.llvm.ir import denormals, questions, targeting
from devlibs.store.catalogue import Selection
from devlibs.targets import Variant
from devlibs.targets.controls import OPTION_CONTROLS, Options, safe_options

_FLAGS = {"nvvm-reflect-ftz": "flush_denormals", "nvvm-reflect-prec-sqrt": "rounded_sqrt"}


def settle(job: LinkJob, kernels: Sequence[InputModule], selection: Selection) -> Options:
    """Every option has a value but `flush_denormals`, which is None where the kernels differ."""
    variant = selection.request
    said = [("the request", job.options.given())]
    for manifest in selection.manifests:
        pinned = dict(manifest.pinned)
        if not variant.architecture.code_object_versions:  # A matrix pins it for all its targets.
            pinned.pop("code_object_version", None)
        said.append((f"{manifest.directory}", pinned))
    said += [(kernel.name, _stated(kernel, variant)) for kernel in kernels]
    flushing = {bool(denormals.flushes(k.module.attributes(f))) for k, f in entry_points(kernels)}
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
    version = variant.processor.code_object_version(defaults.code_object_version)
    if "code_object_version" in chosen:
        with about(first["code_object_version"]):
            variant.processor.check_code_object_version(chosen["code_object_version"])
    return Options(**chosen).over(defaults._replace(code_object_version=version))


def _stated(kernel: InputModule, variant: Variant) -> dict[str, int]:
    defined = questions.defined_controls(kernel.module)
    stated = {
        name: defined[control] for name, control in OPTION_CONTROLS.items() if control in defined
    }
    if "code_object_version" in stated:
        stated["code_object_version"] //= 100
    # clang writes 0 where it was told nothing, so only 1 is a request.
    flags = kernel.module.flags()
    stated |= {name: 1 for flag, name in _FLAGS.items() if flags.get(flag) == "i32 1"}
    version = variant.architecture.code_object_versions and targeting.code_object_version(
        kernel.module
    )
    if version and stated.setdefault("code_object_version", version) != version:
        raise LinkError(f"{kernel.name}: __oclc_ABI_version contradicts its code object version")
    return stated


def _shown(name: str, value: int) -> str:
    return str(value) if name == "code_object_version" else "on" if value else "off"


def _refuse_other_denormal_modes(kernels: Sequence[InputModule], flush: bool, who: str) -> None:
    for kernel in kernels:
        for function in kernel.entry_points:
            if denormals.flushes(kernel.module.attributes(function)) == (not flush):
                raise LinkError(
                    f"{who} has flush denormals {_shown('', flush)}, but {function.name} in "
                    f"{kernel.name} {'keeps' if flush else 'flushes'} them"
                )
