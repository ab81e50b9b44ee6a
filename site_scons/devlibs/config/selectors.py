"""Names for sets of variants, as used by override folders and control constants."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple, TypeVar

from devlibs.config import fields
from devlibs.config.document import YamlValue
from devlibs.config.fields import Field
from devlibs.errors import TargetError, suggestion
from devlibs.targets import Processor, Variant
from devlibs.targets.controls import FIXED_CONTROLS, OPTION_CONTROLS

_T = TypeVar("_T")


class Selector(NamedTuple):
    """An architecture, generation, family or processor, a wave size, or one of each."""

    group: str | None = None
    wave: int | None = None

    def covers(self, variant: Variant) -> bool:
        return self.group in (None, *variant.processor.groups) and self.wave in (None, variant.wave)

    def specificity(self, variant: Variant) -> tuple[int, bool, bool]:
        depth = variant.processor.groups.index(self.group) if self.group else 0
        return depth, self.wave is not None, self.group is not None


def matching(choices: Mapping[Selector, _T], variant: Variant) -> list[_T]:
    """The choices that apply to a variant, the most specific first."""
    covering = (selector for selector in choices if selector.covers(variant))
    return [
        choices[s] for s in sorted(covering, key=lambda s: s.specificity(variant), reverse=True)
    ]


def selector_field(processors: Collection[Processor]) -> Field[Selector]:
    groups = {group for processor in processors for group in processor.groups}

    def parse(text: str) -> Selector:
        words = [word for word in re.split(r"[\s/]+", text.lower()) if word != "default"]
        waves = [int(word[4:]) for word in words if word in ("wave32", "wave64")]
        names = [word for word in words if word not in ("wave32", "wave64")]
        for name in set(names) - groups:
            known = [*groups, "wave32", "wave64", "default"]
            raise TargetError(
                f"{name} names no processor, family or wave size{suggestion(name, known)}"
            )
        if len(names) > 1 or len(waves) > 1:
            raise TargetError(f"{text}: name at most one processor or family, and one wave size")
        return Selector(names[0] if names else None, waves[0] if waves else None)

    return fields.scalar(parse)


def by_selector(item: Field[_T], processors: Collection[Processor]) -> Field[dict[Selector, _T]]:
    """One value for every variant, or a mapping from selectors to values."""
    several = fields.mapping(selector_field(processors), item)

    def read(value: YamlValue) -> dict[Selector, _T]:
        return several.read(value) if value.is_mapping else {Selector(): item.read(value)}

    return Field(read, {"anyOf": [item.schema, several.schema]})


class Control(NamedTuple):
    """A constant of the project's own, fixed in each variant."""

    values: dict[Selector, int]
    place: str


def controls_field(processors: Collection[Processor]) -> Field[dict[str, Control]]:
    whole = fields.integer(-(2**63), 2**64 - 1)
    number = Field(
        lambda value: int((fields.BOOLEAN if fields.is_boolean(value) else whole).read(value)),
        {"type": ["integer", "boolean"]},
    )
    named = fields.mapping(Field(_control_name, {}), by_selector(number, processors))

    def read_all(value: YamlValue) -> dict[str, Control]:
        places = {key.text(): key.place for key, _ in value.entries()}
        return {name: Control(values, places[name]) for name, values in named.read(value).items()}

    return Field(read_all, named.schema).described(
        "Constants that each variant fixes: one value, or values by selector."
    )


def _control_name(value: YamlValue) -> str:
    name = value.text()
    if not re.fullmatch(r"[A-Za-z_][\w.$]*", name, re.ASCII):
        raise value.error(f"{name!r} is not a name that a control can have")
    if name in FIXED_CONTROLS:
        raise value.error(f"{name} is set by each variant, and cannot be set here")
    for option, control in OPTION_CONTROLS.items():
        if name == control:
            raise value.error(
                f"{name} is a link-time option; to pin it, set {option} under options"
            )
    if name.startswith("__oclc_") and (
        hint := suggestion(
            name[7:], (c[7:] for c in (*FIXED_CONTROLS[1:], *OPTION_CONTROLS.values()))
        )
    ):
        raise value.error(f"unknown control {name}{hint.replace('mean ', 'mean __oclc_')}")
    return name
