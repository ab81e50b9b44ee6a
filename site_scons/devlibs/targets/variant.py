"""A variant: one processor, its xnack and sramecc pins, and one wave size."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from devlibs.errors import TargetError
from devlibs.targets.architectures import (
    ARCHITECTURES,
    Architecture,
    architecture_of_processor,
    triple_of,
)
from devlibs.targets.processors import (
    PROCESSORS,
    PTX_VERSIONS,
    Processor,
    processor_in_triple,
    unknown_processor,
)

Pins = tuple[tuple[str, bool], ...]  # sorted by feature


def spelled_pin(pin: tuple[str, bool]) -> str:
    """As in a target ID: xnack+."""
    name, on = pin
    return name + ("+" if on else "-")


def target_id(cpu: str, pins: Pins) -> str:
    return ":".join([cpu, *map(spelled_pin, pins)])


class Variant(NamedTuple):
    processor: Processor
    wave: int
    pins: Pins = ()

    def __str__(self) -> str:
        return f"{self.target_id} wave{self.wave}"

    @property
    def cpu(self) -> str:
        return self.processor.name

    @property
    def architecture(self) -> Architecture:
        return self.processor.architecture

    @property
    def triple(self) -> str:
        return self.processor.triple

    @property
    def target_id(self) -> str:
        return target_id(self.cpu, self.pins)

    @property
    def folder(self) -> str:
        """Its place in a build. A colon would break search paths, make and CMake."""
        return f"{self.triple}/{self.target_id.replace(':', '-')}/wave{self.wave}"

    @property
    def features(self) -> tuple[str, ...]:
        """The LLVM features that every function of this variant carries."""
        architecture, features = self.architecture, []
        if architecture.isa_feature:
            version = PTX_VERSIONS[self.processor.like or self.cpu]
            features.append(f"+{architecture.isa_feature}{version}")
        if not architecture.fixed_wave:
            features.append(f"+wavefrontsize{self.wave}")
        return (*features, *(f"{'+' if on else '-'}{name}" for name, on in self.pins))

    @property
    def order(self) -> tuple[str, int, bool, str, int]:
        processor = self.processor
        # A family comes just before its members.
        version = processor.isa_version - (
            processor.isa_version % 100 if processor.is_family else 0
        )
        return self.triple, version, not processor.is_family, self.target_id, self.wave

    def checked(self) -> "Variant":
        """Return this variant if the processor can be it."""
        processor = self.processor
        if self.wave not in processor.waves:
            sizes = " and ".join(f"wave{wave}" for wave in sorted(processor.waves))
            raise TargetError(f"{self.cpu} has no wave{self.wave} mode; it runs {sizes} only")
        for name, _ in self.pins:
            if name not in processor.id_features:
                has = " and ".join(processor.id_features) or "none"
                raise TargetError(f"{self.cpu} has no {name!r} feature to pin; it has {has}")
        return self


def target_id_of_folder(name: str) -> str:
    """Undo the spelling of a target ID in `Variant.folder`."""
    return re.sub(r"-(?=sramecc|xnack)", ":", name)


def parse_target_id(
    text: str, known: Mapping[str, Processor] = PROCESSORS
) -> tuple[Processor, Pins]:
    """Read `gfx90a:xnack+`, in any case or feature order, with or without a triple in front."""
    spelled, *features = (part.strip() for part in text.lower().split(":"))
    processor = _processor(spelled, known)
    pins: dict[str, bool] = {}
    for feature in features:
        name = feature.rstrip("+-")
        if len(feature) != len(name) + 1 or not name.isalpha():
            raise TargetError(f"{text}: write each feature with its sign last, as in :xnack+")
        if name in pins:
            raise TargetError(f"{text} names {name} twice")
        pins[name] = feature.endswith("+")
    checked = Variant(processor, processor.waves[0], tuple(sorted(pins.items()))).checked()
    return processor, checked.pins


def split_triple(text: str) -> tuple[str, str]:
    """Part `amdgcn-amd-amdhsa--gfx90a` into its triple and its processor. Either may be empty."""
    # A triple has at least three parts, and a family's name starts as a processor's does.
    if text.count("-") < 2 or architecture_of_processor(text):
        return "", text
    prefixes = "|".join(each.processor_prefix for each in ARCHITECTURES.values())
    triple, *rest = re.split(rf"--?(?={prefixes})", text, maxsplit=1)
    return triple, "".join(rest)


def versioned_triple_in(text: str, processor: Processor) -> str | None:
    """The one of the processor's versioned triples with which its target ID was spelled."""
    triple = split_triple(text.lower().partition(":")[0].strip())[0].partition("-")[0]
    return next((t for t in processor.versioned_triples if t.partition("-")[0] == triple), None)


def _processor(spelled: str, known: Mapping[str, Processor]) -> Processor:
    triple, name = split_triple(spelled)
    if triple:
        if not triple_of(triple):
            raise TargetError(f"{triple} is not a triple that devlibs builds for")
        implied = processor_in_triple(triple)
        name = name or implied or ""
        if name in known and (
            known[name].triple != triple_of(triple)
            or (implied and not known[name].runs_code_for(implied))
        ):
            raise TargetError(f"{spelled}: the triple does not cover {name}")
    if name in ("", "generic", "generic-hsa"):
        raise TargetError(
            f"{spelled or 'an empty name'} is no processor, and there is no GPU code without one; "
            "name a processor such as gfx1100 or a family such as gfx11-generic"
        )
    if name not in known:
        raise unknown_processor(name, known)
    return known[name]


def parse_wave(value: object) -> int:
    """Read 32, "32" or "wave32"."""
    digits = str(value).strip().lower().removeprefix("wave").strip()
    if digits not in ("32", "64"):
        raise TargetError(f"{value!r} is not a wave size; write 32 or 64")
    return int(digits)
