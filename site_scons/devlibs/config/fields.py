"""The kinds of value in our YAML files. Each both reads a value and describes it in JSON Schema."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from devlibs.config.document import YamlValue
from devlibs.errors import suggestion

_T = TypeVar("_T")
_K = TypeVar("_K")
FORMAT = 1
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclass(frozen=True)
class Field(Generic[_T]):
    read: Callable[[YamlValue], _T]
    schema: dict[str, Any]

    def described(self, description: str) -> "Field[_T]":
        return replace(self, schema={"description": description, **self.schema})


def scalar(parse: Callable[[str], _T], **schema: Any) -> Field[_T]:
    def read(value: YamlValue) -> _T:
        with value.blamed():
            return parse(value.text())

    return Field(read, schema or {"type": "string"})


def located(field: Field[_T]) -> Field[tuple[_T, YamlValue]]:
    """Keep the value's place, for faults that only show later."""
    return Field(lambda value: (field.read(value), value), field.schema)


def integer(low: int, high: int) -> Field[int]:
    def read(value: YamlValue) -> int:
        text = value.text().lower()
        if not re.fullmatch(r"[-+]?([0-9]{1,20}|0x[0-9a-f]{1,16})", text):
            raise value.error(f"expected a whole number, found {value.text()!r}")
        number = int(text, 16 if "x" in text else 10)
        if not low <= number <= high:
            raise value.error(f"{number} is not between {low} and {high}")
        return number

    return Field(read, {"type": "integer", "minimum": low, "maximum": high})


def is_boolean(value: YamlValue) -> bool:
    return value.text().lower() in _BOOLEANS


def _boolean(value: YamlValue) -> bool:
    if not is_boolean(value):
        raise value.error(f"expected true or false, found {value.text()!r}")
    return _BOOLEANS[value.text().lower()]


def _format(value: YamlValue) -> int:
    number = integer(1, 10**9).read(value)
    if number > FORMAT:
        raise value.error(
            f"format {number} is newer than this devlibs reads ({FORMAT}); upgrade it"
        )
    return number


TEXT = scalar(str)
BOOLEAN = Field(_boolean, {"type": "boolean"})
FORMAT_NUMBER = Field(
    _format, {"description": "The version of this file's format.", "const": FORMAT}
)


def list_of(item: Field[_T]) -> Field[list[_T]]:
    schema = {"anyOf": [{"type": ["array", "null"], "items": item.schema}, item.schema]}
    return Field(lambda value: [item.read(each) for each in value.items()], schema)


def mapping(keys: Field[_K], values: Field[_T]) -> Field[dict[_K, _T]]:
    def read(value: YamlValue) -> dict[_K, _T]:
        result: dict[_K, _T] = {}
        for key, entry in value.entries():
            if (name := keys.read(key)) in result:
                raise key.error(f"{key.text()} is given twice, in different spellings")
            result[name] = values.read(entry)
        return result

    return Field(read, {"type": ["object", "null"], "additionalProperties": values.schema})


def record(
    fields: Mapping[str, Field[Any]], required: tuple[str, ...] = ()
) -> Field[dict[str, Any]]:
    """A mapping with fixed keys. Those that start with `x-` are free, to hold anchors."""

    def read(value: YamlValue) -> dict[str, Any]:
        result = {}
        # A newer format may well have keys that we do not know, so it is the first thing to say.
        for key, entry in sorted(value.entries(), key=lambda pair: pair[0].text() != "format"):
            name = key.text()
            if name in fields:
                result[name] = fields[name].read(entry)
            elif not name.startswith("x-"):
                hint = (
                    suggestion(name.lower(), fields) or f"; the keys here are {', '.join(fields)}"
                )
                raise key.error(f"unknown key {name}{hint}")
        for name in required:
            if name not in result:
                raise value.error(f"the key {name} is missing")
        return result

    schema: dict[str, Any] = {
        "type": "object" if required else ["object", "null"],
        "properties": {name: field.schema for name, field in fields.items()},
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
    }
    return Field(read, schema | ({"required": list(required)} if required else {}))
