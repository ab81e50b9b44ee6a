"""What a function says about its target: reading it, and replacing it."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache, partial
from typing import NamedTuple

from devlibs.errors import InputError
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import Attributes
from devlibs.targets import ARCHITECTURES, PROCESSORS, Pins, architecture_of, triple_of
from devlibs.targets.features import (
    HARDWARE,
    PINS,
    dpp_feature,
    intrinsic_feature,
    parse_features,
)
from devlibs.targets.processors import processor_in_triple
from devlibs.targets.variant import spelled_pin

CODE_OBJECT_FLAG = "amdhsa_code_object_version"
_VARIANT_FEATURE = re.compile(rf"[+-](wavefrontsize\d+|{'|'.join(PINS)}|ptx\d+|sm_\w+)")


class Claim(NamedTuple):
    """What one function's attributes say that it was built for."""

    cpu: str | None
    wave: int | None
    pins: Pins
    features: tuple[str, ...]

    def requirements(self) -> list[str]:
        named = [self.cpu, self.wave and f"wave{self.wave}"]
        pins = map(spelled_pin, self.pins)
        hardware = [f[1:] for f in self.features if f[0] == "+" and f[1:] in HARDWARE]
        return [*(name for name in named if name), *pins, *hardware]


def checked_triple(module: Module) -> str | None:
    """Return the module's triple in our spelling, or None if it names none."""
    triple = triple_of(module.triple)
    if not triple and module.triple not in ("", "unknown-unknown-unknown"):
        raise InputError(f"is built for {module.triple}, which is not {' or '.join(ARCHITECTURES)}")
    return triple


def claim(module: Module, function: Symbol) -> Claim:
    attributes = module.attributes(function)
    cpu = attributes.get("target-cpu") or processor_in_triple(module.triple)
    return _claim(cpu, attributes.get("target-features") or "")


@lru_cache(1024)
def _claim(cpu: str | None, spelled: str) -> Claim:
    wave, pins, others = parse_features(spelled)
    cpu = None if cpu in ("generic", "generic-hsa") else cpu
    return Claim(cpu, wave, tuple(sorted(pins.items())), tuple(others))


def wave_in_effect(claimed: Claim) -> int | None:
    """A function that names a processor and no wave size is compiled in the default one."""
    processor = PROCESSORS.get(claimed.cpu or "")
    return claimed.wave or (processor.waves[0] if processor else None)


def names_waves(module: Module) -> bool:
    """Whether each of the module's functions chooses its wave size."""
    architecture = architecture_of(module.triple)
    return not architecture or not architecture.fixed_wave


def claim_explicitly(module: Module) -> None:
    """Write out what the functions' targets leave to the triple and to the processor's default."""
    for function in module.functions():
        claimed = claim(module, function)
        named = module.attributes(function).get("target-cpu")
        if claimed.cpu and (not named or not claimed.wave):
            wave = names_waves(module) and wave_in_effect(claimed)
            edit = partial(_name, claimed.cpu, [f"+wavefrontsize{wave}"] if wave else [])
            module.edit_attributes(edit, [function])


def _name(cpu: str, features: list[str], attributes: Attributes) -> None:
    attributes["target-cpu"] = cpu
    set_features(attributes, [*own_features(attributes), *features])


def assume_wave(module: Module, wave: int) -> None:
    """Name the wave size on each function that names none."""
    module.edit_attributes(
        lambda found: set_features(found, [*own_features(found), f"+wavefrontsize{wave}"]),
        [function for function in module.functions() if not claim(module, function).wave],
    )


def requirements(module: Module, function: Symbol) -> list[str]:
    """All that a function asks of the processor, as `first_unmet` takes it."""
    unknown = [name for name in module.unknown_intrinsics if name in function.uses]
    return unknown + claim(module, function).requirements() + _instruction_requirements(function)


def _instruction_requirements(function: Symbol) -> list[str]:
    """The features that a function's intrinsics need, whether or not it admits to them."""
    if "@llvm.amdgcn." not in function.text:
        return []
    needed = [feature for name in function.uses if (feature := intrinsic_feature(name))]
    if "dpp" in needed:
        for call in function.calls:
            if found := re.match(r"llvm\.amdgcn\.(update|mov)\.dpp\.", call.callee):
                control = call.arguments[2 if found[1] == "update" else 1]
                needed.append(dpp_feature(int(control.split()[-1])))
    return needed


def own_features(attributes: Attributes, without: Collection[str] = ()) -> list[str]:
    features = (attributes.get("target-features") or "").split(",")
    return [feature for feature in features if feature and feature not in without]


def set_features(attributes: Attributes, features: Iterable[str]) -> None:
    attributes.pop("target-features", None)
    if spelled := ",".join(dict.fromkeys(features)):
        attributes["target-features"] = spelled


def stamp(attributes: Attributes, cpu: str | None, features: Iterable[str]) -> None:
    """Replace the processor, wave size and pins, keeping the function's other features."""
    kept = [f for f in own_features(attributes) if not _VARIANT_FEATURE.fullmatch(f)]
    attributes.pop("target-cpu", None)
    attributes |= {"target-cpu": cpu} if cpu else {}
    set_features(attributes, [*kept, *features])


def forget_target(attributes: Attributes, implied: Collection[str] | None = None) -> None:
    """Remove the processor, and the features that it implies or else all of them."""
    attributes.pop("target-cpu", None)
    set_features(attributes, [] if implied is None else own_features(attributes, implied))


def set_code_object_version(module: Module, version: int) -> None:
    module.set_flag(CODE_OBJECT_FLAG, f"i32 {version * 100}")


def code_object_version(module: Module) -> int | None:
    value = module.flag(CODE_OBJECT_FLAG)
    return int(value.split()[-1]) // 100 if value else None
