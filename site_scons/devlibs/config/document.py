"""A YAML file as a tree of values that each know their line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from devlibs.errors import ConfigError, DevlibsError, InputError
from devlibs.files import read_input

MAX_BYTES = 256 * 2**10
MAX_VALUES = 100_000  # once aliases are expanded
_MAX_MERGE_DEPTH = 32
_SEPARATING_SPACE = re.compile(r"(?:^|(?<=[:,-]))[ \xa0]+", re.M)
_BLANK_REST = re.compile(r"[ \t]*[#\r\n\0]")


@dataclass
class _Document:
    name: str
    values_read: int = 0


@dataclass(frozen=True, eq=False)
class YamlValue:
    """Scalars stay text until a field reads them, so YAML's guesses about types never matter."""

    _document: _Document
    _node: yaml.Node

    def __post_init__(self) -> None:
        self._document.values_read += 1
        if self._document.values_read > MAX_VALUES:
            raise self.error(f"its aliases expand past the limit of {MAX_VALUES:,} values")

    @property
    def place(self) -> str:
        mark = self._node.start_mark
        return f"{self._document.name}:{mark.line + 1}" if mark else self._document.name

    def error(self, cause: str) -> ConfigError:
        return ConfigError(f"{self.place}: {cause}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Give this value's line to a refusal raised inside."""
        try:
            yield
        except ConfigError:
            raise
        except DevlibsError as error:
            raise self.error(str(error)) from None

    @property
    def is_empty(self) -> bool:
        return self._node.tag == "tag:yaml.org,2002:null"

    @property
    def is_list(self) -> bool:
        return isinstance(self._node, yaml.SequenceNode)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self._node, yaml.MappingNode)

    def text(self) -> str:
        if self.is_list or self.is_mapping or self.is_empty:
            found = "a list" if self.is_list else "a mapping" if self.is_mapping else "nothing"
            raise self.error(f"expected a single value, found {found}")
        if "\0" in self._node.value:
            raise self.error("a value cannot hold a NUL character")
        return str(self._node.value).strip()

    def items(self) -> list["YamlValue"]:
        """A single value counts as a list of one."""
        if self.is_list:
            return [YamlValue(self._document, node) for node in self._node.value]
        return [] if self.is_empty else [self]

    def entries(self, depth: int = 0) -> list[tuple["YamlValue", "YamlValue"]]:
        if self.is_empty:
            return []
        if not self.is_mapping:
            raise self.error(
                "expected `key: value` lines here (is there a space after each colon?)"
            )
        if depth > _MAX_MERGE_DEPTH:
            raise self.error("`<<` merges this mapping into itself, or nests too deeply")
        own: dict[str, tuple[YamlValue, YamlValue]] = {}
        merged: dict[str, tuple[YamlValue, YamlValue]] = {}
        for key, value in (map(self._child, pair) for pair in self._node.value):
            if key.text() == "<<":
                for other in reversed(value.items()):
                    merged |= {k.text(): (k, v) for k, v in other.entries(depth + 1)}
            elif key.text() in own:
                raise key.error(f"{key.text()} is given twice; first at {own[key.text()][0].place}")
            else:
                own[key.text()] = key, value
        return list((merged | own).values())

    def _child(self, node: yaml.Node) -> "YamlValue":
        return YamlValue(self._document, node)


class _Loader(yaml.SafeLoader):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        # Text that is pasted from a web page has no-break spaces where YAML needs plain ones.
        self.buffer = _SEPARATING_SPACE.sub(lambda gap: " " * len(gap[0]), str(self.buffer))

    def scan_to_next_token(self) -> None:
        """YAML allows a tab wherever it does not indent anything, but PyYAML allows none."""
        super().scan_to_next_token()
        while self.peek() == "\t":
            text, at = str(self.buffer), self.pointer
            if not text[at - self.column : at].strip() and not _BLANK_REST.match(text, at):
                return
            self.forward()
            super().scan_to_next_token()


def load(path: Path) -> YamlValue:
    try:
        data = read_input(path, MAX_BYTES)
        root = yaml.compose(data, _Loader)
    except InputError as error:
        raise ConfigError(str(error)) from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise ConfigError(f"{path}:{mark.line + 1 if mark else 1}: {_cause(error)}") from None
    except yaml.reader.ReaderError as error:
        line = data.count(b"\n", 0, error.position) + 1
        raise ConfigError(
            f"{path}:{line}: this is not UTF-8 text; save the file as UTF-8"
        ) from None
    except RecursionError:
        raise ConfigError(f"{path}:1: its brackets nest too deeply") from None
    if root is None:
        raise ConfigError(f"{path}:1: the file is empty")
    return YamlValue(_Document(str(path)), root)


def of(data: object, place: str) -> YamlValue:
    """Python's own dictionaries, lists and scalars, as if they had been read from a file."""
    try:
        node = yaml.SafeDumper(None, sort_keys=False).represent_data(data)  # type: ignore[arg-type]
        return YamlValue(_Document(place), node)
    except yaml.representer.RepresenterError as error:
        raise ConfigError(f"{place}: cannot use {error.args[-1]!r} as a value") from None


def _cause(error: yaml.MarkedYAMLError) -> str:
    said = ", ".join(filter(None, (error.context, error.problem)))
    if "'\\t'" in said:
        return "YAML does not allow a tab here; use spaces"
    if re.search(r"scanning an alias|undefined alias", said):
        return f"{said}; a pattern that starts with * needs quotes"
    return said
