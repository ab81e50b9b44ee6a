"""The modes that a kernel runs in, which every function that it calls must be compiled for."""

from collections.abc import Sequence
from typing import NamedTuple

from devlibs.errors import LinkError
from devlibs.link.job import LinkJob
from devlibs.link.kernels import InputModule, entry_points
from devlibs.llvm.engine import Machine
from devlibs.llvm.ir import denormals, targeting
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import Attributes
from devlibs.targets import Variant
from devlibs.targets.features import HARDWARE, MODES, features_of, parse_features
from devlibs.targets.llvm_versions import llvm_version

_TG_SPLIT = "amdgpu-tg-split"
# The hardware takes these from the kernel, and LLVM will not inline across a difference.
_MODE_ATTRIBUTES = ("amdgpu-ieee", "amdgpu-dx10-clamp")
_DENORMAL_ATTRIBUTES = ("denormal-fp-math", "denormal_fpenv(")


class Modes(NamedTuple):
    machine: Machine
    features: list[str]  # For every function: the machine's, and those that all kernels choose.
    attributes: Attributes  # For every function.
    denormals: Attributes  # For every function but the entry points.
    flush: bool | None
    entry_points: frozenset[str]
    llvm_major: int

    def apply(self, module: Module) -> None:
        def retarget(attributes: Attributes) -> None:
            targeting.set_features(attributes, targeting.own_features(attributes, dropped))
            targeting.stamp(attributes, self.machine.cpu, self.features)
            attributes |= self.attributes
            # As clang assumes. The optimiser takes it off whatever has no cross-lane operation.
            attributes["convergent"] = None

        def as_entry_point(attributes: Attributes) -> None:
            retarget(attributes)
            if self.flush is not None:
                denormals.settle(attributes, self.flush, self.llvm_major)

        def as_callee(attributes: Attributes) -> None:
            # A library that was built for a weaker fence than the kernel needs must not keep it.
            targeting.set_features(attributes, targeting.own_features(attributes, ["+cumode"]))
            retarget(attributes)
            for key in _denormal_mode(attributes):
                del attributes[key]
            attributes |= self.denormals

        # The attribute stands for it, and the feature would only get a warning.
        dropped = (
            ["+tgsplit", "-tgsplit"] if llvm_version(self.llvm_major).tg_split_is_attribute else []
        )
        functions = module.functions()
        leads = {f.name for f in functions if f.is_kernel or f.name in self.entry_points}
        module.edit_attributes(as_entry_point, [f for f in functions if f.name in leads])
        module.edit_attributes(as_callee, [f for f in functions if f.name not in leads])


def settle(
    job: LinkJob, inputs: Sequence[InputModule], variant: Variant, flush: bool | None
) -> Modes:
    major = job.toolchain.major
    leads = entry_points(inputs)
    own = [kernel.module.attributes(function) for kernel, function in leads]
    features = _features(job, inputs, variant)
    attributes = {
        key: own[0][key]
        for key in _MODE_ATTRIBUTES
        if own and all(key in each and each[key] == own[0][key] for each in own)
    }
    if llvm_version(major).tg_split_is_attribute:
        attributes |= {_TG_SPLIT: ""} if "+tgsplit" in features else {}
        features = [feature for feature in features if feature[1:] != "tgsplit"]
    for each in own if flush is not None else ():
        denormals.settle(each, bool(flush), major)
    modes = list(map(_denormal_mode, own)) or [{}]
    if any(mode != modes[0] for mode in modes):  # Such code inlines into any kernel.
        has_fpenv = llvm_version(major).has_denormal_fpenv
        modes = [
            {"denormal_fpenv(dynamic)": None}
            if has_fpenv
            else {"denormal-fp-math": "dynamic,dynamic"}
        ]
    machine = Machine(variant.triple, variant.cpu, ",".join(features))
    switches = [] if variant.architecture.isa_feature else _shared_switches(leads)
    names = frozenset(function.name for _, function in leads)
    return Modes(machine, [*switches, *features], attributes, modes[0], flush, names, major)


def _shared_switches(leads: Sequence[tuple[InputModule, Symbol]]) -> list[str]:
    """Front ends such as Zig turn some of LLVM's defaults off, and then nothing else inlines."""
    claims = list({targeting.claim(k.module, function).features: None for k, function in leads})
    switches = (
        f for claim in claims[:1] for f in claim if f[1:] not in HARDWARE and f[1:] not in MODES
    )
    return [f for f in switches if all(f in claim for claim in claims[1:])]


def _denormal_mode(attributes: Attributes) -> Attributes:
    return {key: value for key, value in attributes.items() if key.startswith(_DENORMAL_ATTRIBUTES)}


def _features(job: LinkJob, inputs: Sequence[InputModule], variant: Variant) -> list[str]:
    """Every function gets these, so that all of it inlines."""
    leads = {(id(kernel), function.name) for kernel, function in entry_points(inputs)}
    # What each function that speaks for its input claims, by its name in messages.
    claimed: dict[str, set[str]] = {}
    of_leads: dict[str, set[str]] = {}
    for kernel in inputs:
        for function in kernel.entry_points:
            features = set(targeting.claim(kernel.module, function).features)
            features |= {"+tgsplit"} if _TG_SPLIT in kernel.module.attributes(function) else set()
            claimed[who := f"{function.name} in {kernel.name}"] = features
            if (id(kernel), function.name) in leads:
                of_leads[who] = features
    asked = parse_features(job.mattr or "").others
    modes = []
    for mode in MODES:
        on, off = f"+{mode}", f"-{mode}"
        for feature, opposite in ((on, off), (off, on)):
            for who in (who for who in claimed if feature in asked and opposite in claimed[who]):
                raise LinkError(f"{feature} contradicts the features of {who}")
        having = [who for who in claimed if on in claimed[who]]
        helpers = [who for who in having if who not in of_leads]
        lacking = [who for who in of_leads if on not in of_leads[who] and on not in asked]
        if having and (not lacking or mode == "precise-memory"):  # That one only adds waits.
            modes.append(on)
        elif wrong := {"tgsplit": having, "cumode": helpers}.get(mode):
            raise LinkError(
                f"{wrong[0]} is built with {on}, and {lacking[0]} is not, so the barriers in "
                "the code that they share would be wrong for one; compile both alike"
            )
        elif of_leads and all(off in features for features in of_leads.values()):
            modes.append(off)
    if "+tgsplit" in (*modes, *asked) and "gfx90a-insts" not in features_of(variant.processor):
        raise LinkError(f"{variant.cpu} has no tgsplit mode")
    chosen = list(dict.fromkeys([*variant.features, *modes, *asked]))
    if not (isa := variant.architecture.isa_feature):
        return chosen
    versions = {f for f in set(chosen).union(*claimed.values()) if f.startswith(f"+{isa}")}
    newest = max(versions, key=lambda feature: (len(feature), feature))
    return [*(feature for feature in chosen if feature not in versions), newest]
