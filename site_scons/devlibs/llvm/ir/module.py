"""A module as its top-level entities, which can be edited, taken apart and printed again."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from devlibs.llvm.ir.symbol import Symbol, references_in
from devlibs.llvm.ir.syntax import (
    NAME,
    Attributes,
    bracketed,
    parse_attributes,
    print_attributes,
    quote,
    replace_names,
    type_at,
    unquote,
)

_FLAGS = "llvm.module.flags"
_USED_LISTS = ("llvm.used", "llvm.compiler.used")
_UNKNOWN_INTRINSIC = re.compile(r"; Unknown intrinsic\ndeclare .*?@([^(]+)")
_DEFINITION = re.compile(rf"(?:attributes )?([%$]{NAME}|[#!]\d+) = ")


@dataclass
class Module:
    triple: str = ""
    data_layout: str = ""
    assembly: list[str] = field(default_factory=list)
    symbols: dict[str, Symbol] = field(default_factory=dict)
    # The lines that define types, comdats, attribute groups and metadata, by their reference.
    lines: dict[str, str] = field(default_factory=dict)
    named_metadata: dict[str, list[str]] = field(default_factory=dict)
    # The elements of llvm.used and llvm.compiler.used, by the symbol that each keeps.
    used: dict[str, dict[str, str]] = field(default_factory=dict)
    # LLVM would take these for ordinary functions, and emit calls to nothing.
    unknown_intrinsics: list[str] = field(default_factory=list)
    _next_number: int = 0

    @classmethod
    def parse(cls, text: str) -> "Module":
        module = cls(unknown_intrinsics=_UNKNOWN_INTRINSIC.findall(text))
        for entity in _entities(text):
            if entity[0] in "@d":
                module._read_symbol(Symbol(entity))
            elif found := _DEFINITION.match(entity):
                module.lines[found[1]] = entity
            elif entity[0] == "!":
                name, _, operands = entity[1:].partition(" = !")
                module.named_metadata[name] = bracketed(operands, 0)[0]
            elif entity.startswith("target triple"):
                module.triple = entity.split('"')[1]
            elif entity.startswith("target datalayout"):
                module.data_layout = entity.split('"')[1]
            elif entity.startswith("module asm"):
                module.assembly.append(entity)
        module._next_number = len(module.lines)
        return module

    def _read_symbol(self, symbol: Symbol) -> None:
        if symbol.name not in _USED_LISTS:
            self.add(symbol)
        elif symbol.initializer.startswith("["):
            elements = bracketed(symbol.initializer, 0)[0]
            self.used[symbol.name] = {
                unquote(name[1]): element
                for element in elements
                if (name := re.search(rf"@({NAME})", element))
            }

    def __str__(self) -> str:
        # The parser must know a struct's body before it meets a use that needs its size.
        early = [line for key, line in self.lines.items() if key[0] in "%$"]
        late = [line for key, line in self.lines.items() if key[0] not in "%$"]
        named = (
            f"!{name} = !{{{', '.join(to)}}}" for name, to in self.named_metadata.items() if to
        )
        head = [f'target datalayout = "{self.data_layout}"', f'target triple = "{self.triple}"']
        symbols = (symbol.text for symbol in self.symbols.values())
        return "\n".join(
            [*head, *self.assembly, *early, *symbols, *self._used_lists(), *late, *named, ""]
        )

    def _used_lists(self) -> Iterator[str]:
        for name, elements in self.used.items():
            if kept := [text for symbol, text in elements.items() if symbol in self.symbols]:
                array = f"[{len(kept)} x {type_at(kept[0])}] [{', '.join(kept)}]"
                space = "addrspace(1) " if "-G1" in self.data_layout else ""
                yield f'@{name} = appending {space}global {array}, section "llvm.metadata"'

    def copy(self) -> "Module":
        named = {name: list(operands) for name, operands in self.named_metadata.items()}
        return replace(
            self, symbols=dict(self.symbols), lines=dict(self.lines), named_metadata=named
        )

    def add(self, symbol: Symbol) -> None:
        """Add a symbol, or replace the one of its name."""
        self.symbols[symbol.name] = symbol

    @property
    def has_numbered_formats(self) -> bool:
        """The optimiser numbers the formats of OpenCL's printf, in each module from 1."""
        return bool(self.named_metadata.get("llvm.printf.fmts"))

    def definitions(self) -> list[Symbol]:
        return [symbol for symbol in self.symbols.values() if symbol.is_defined]

    def functions(self) -> list[Symbol]:
        return [symbol for symbol in self.definitions() if symbol.is_function]

    def aliasee(self, symbol: Symbol) -> Symbol:
        while symbol.is_alias:
            symbol = self.symbols[symbol.uses[0]]
        return symbol

    def comdat(self, symbol: Symbol) -> str | None:
        keys = [token for token in symbol.references if token[0] == "$"] + [
            f"${quote(symbol.name)}"
        ]
        return next((key for key in keys if key in self.lines), None)

    def attributes(self, function: Symbol) -> Attributes:
        return parse_attributes(self.lines.get(function.group, "").partition("{")[2])

    def edit_attributes(
        self, edit: Callable[[Attributes], object], functions: Iterable[Symbol] | None = None
    ) -> None:
        """Let `edit` change the functions' attributes in place. Calls may share the old groups."""
        edited: dict[str, str] = {}
        for function in self.functions() if functions is None else functions:
            if function.group not in edited:
                attributes = self.attributes(function)
                edit(attributes)
                key = edited[function.group] = self._new_key("#")
                # An empty group does not parse, and no GPU function unwinds.
                printed = print_attributes(attributes) or "nounwind"
                self.lines[key] = f"attributes {key} = {{ {printed} }}"
            self.add(function.with_group(edited[function.group]))

    def _new_key(self, sigil: str) -> str:
        while f"{sigil}{self._next_number}" in self.lines:
            self._next_number += 1
        return f"{sigil}{self._next_number}"

    def _flags(self) -> Iterator[tuple[str, str, str]]:
        for key in self.named_metadata.get(_FLAGS, ()):
            line = self.lines[key]
            _, name, value = bracketed(line, line.index("{"))[0]
            yield key, name[2:-1], value

    def flag(self, name: str) -> str | None:
        """Return a module flag's value, such as `i32 500`."""
        return next((value for _, found, value in self._flags() if found == name), None)

    def set_flag(self, name: str, value: str | None) -> None:
        """Remove a module flag, or set it so that linking with another value is an error."""
        keys = [key for key, found, _ in self._flags() if found != name]
        if value is not None:
            keys.append(key := self._new_key("!"))
            self.lines[key] = f'{key} = !{{i32 1, !"{name}", {value}}}'
        self.named_metadata[_FLAGS] = keys

    def rename(self, names: dict[str, str]) -> None:
        """Rename symbols, wherever they are mentioned."""

        def renamed(text: str) -> str:
            return replace_names(text, "@", lambda name: names.get(name, name))

        old, self.symbols = self.symbols, {}
        for symbol in old.values():
            text = symbol.text
            if symbol.name in names and (comdat := f"${quote(symbol.name)}") in self.lines:
                # A bare `comdat` means the one of the symbol's own name.
                text = re.sub(r" comdat(?=[, ]|$)", lambda _: f" comdat({comdat})", text, count=1)
            touched = symbol.name in names or not names.keys().isdisjoint(symbol.uses)
            self.add(Symbol(renamed(text)) if touched else symbol)
        self.lines = {
            key: renamed(line) if "@" in line else line for key, line in self.lines.items()
        }
        self.used = {
            name: {names.get(symbol, symbol): renamed(text) for symbol, text in elements.items()}
            for name, elements in self.used.items()
        }

    def extract(self, names: Collection[str]) -> "Module":
        """Return a module that defines just these symbols, and declares what they use."""
        part = Module(self.triple, self.data_layout, self.assembly, _next_number=self._next_number)
        part.symbols = {name: self.symbols[name] for name in names}
        part.used = {
            name: {symbol: elements[symbol] for symbol in names if symbol in elements}
            for name, elements in self.used.items()
        }
        for name, operands in self.named_metadata.items():
            part.named_metadata[name] = [key for key in operands if self._is_about(key, part)]
        # A numbered type cannot be told from a numbered value, so all of those come along.
        pending = [f"%{number}" for number in range(self._numbered_types())]
        pending += [key for operands in part.named_metadata.values() for key in operands]
        for symbol in part.symbols.values():
            pending += [*symbol.references, f"${quote(symbol.name)}"]
        for token in pending:  # The list grows as we go.
            if token[0] == "@" and (name := unquote(token[1:])) not in part.symbols:
                part.add(declared := self.declaration(name))
                pending += declared.references
            elif token in self.lines and token not in part.lines:
                part.lines[token] = line = self.lines[token]
                pending += references_in(line) if token[0] != "#" else ()
        return part

    def declaration(self, name: str) -> Symbol:
        symbol = self.symbols[name]
        if symbol.is_alias:
            return self.aliasee(symbol).declaration(name)
        return symbol.declaration() if symbol.is_defined else symbol

    def _numbered_types(self) -> int:
        count = 0
        while f"%{count}" in self.lines:
            count += 1
        return count

    def _is_about(self, key: str, part: "Module") -> bool:
        """An annotation of a symbol belongs with that symbol's definition."""
        line = self.lines.get(key, "")
        about = [token for token in references_in(line) if token[0] == "@"] if "@" in line else []
        return not about or unquote(about[0][1:]) in part.symbols


def _entities(text: str) -> Iterator[str]:
    start = 0
    while (end := text.find("\n", start)) >= 0:
        if text.startswith("define ", start):
            end = text.index("\n}", start) + 2
        if end > start and text[start] != ";":
            yield text[start:end]
        start = end + 1
