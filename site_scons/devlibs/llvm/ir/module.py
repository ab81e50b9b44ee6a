"""A module as its top-level entities, which can be edited, taken apart and printed again."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping

from devlibs.errors import InputError
from devlibs.llvm.ir.symbol import Symbol, references_in
from devlibs.llvm.ir.syntax import (
    NAME,
    STRING,
    Attributes,
    bracketed,
    identifier,
    is_unnamed,
    not_understood,
    parse_attributes,
    print_attributes,
    quote,
    replace_names,
    string,
    string_bytes,
    tokens,
    unquote,
)

_FLAGS = "llvm.module.flags"
_USED_LISTS = ("llvm.used", "llvm.compiler.used")
STRUCTOR_LISTS = ("llvm.global_ctors", "llvm.global_dtors")
_UNKNOWN_INTRINSIC = re.compile(rf"\n; Unknown intrinsic\ndeclare .*?@({NAME})\(")
# Lines that say nothing about what the code does.
_IGNORED = ("source_filename = ", "uselistorder", "^")
_DEFINITION = re.compile(rf"(?:attributes )?([%$]{NAME}|[#!]\d+) = ")


class Module:
    def __init__(self, triple: str = "", data_layout: str = "") -> None:
        self.triple, self.data_layout = triple, data_layout
        self.assembly: list[str] = []
        self.symbols: dict[str, Symbol] = {}
        # The lines that define types, comdats, attribute groups and metadata, by their reference.
        self.lines: dict[str, str] = {}
        self.named_metadata: dict[str, list[str]] = {}
        # The symbols that llvm.used and llvm.compiler.used keep, as ordered sets.
        self.used: dict[str, dict[str, None]] = {}
        # LLVM would take these for ordinary functions, and emit calls to nothing.
        self.unknown_intrinsics: list[str] = []
        self._next_number = 0

    @classmethod
    def parse(cls, text: str) -> "Module":
        if "/* " in text:  # LLVM 23 names some operands in comments.
            text = re.sub(rf"({STRING})|/\* .*? \*/ ", r"\1", text)
        module = cls()
        module.unknown_intrinsics = [*map(unquote, _UNKNOWN_INTRINSIC.findall(text))]
        for entity in _entities(text):
            if entity.startswith(("@", "define ", "declare ")):
                module._read_symbol(Symbol(entity))
            elif found := _DEFINITION.match(entity):
                if module.lines.setdefault(found[1], entity) is not entity:
                    raise InputError(f"{found[1]} is defined twice")
            elif entity[0] == "!" and " = !{" in entity:
                name, _, operands = entity[1:].partition(" = !")
                module.named_metadata[name] = bracketed(operands, 0)[0]
            elif entity.startswith("target triple"):
                module.triple = entity.split('"')[1]
            elif entity.startswith("target datalayout"):
                module.data_layout = entity.split('"')[1]
            elif entity.startswith("module asm"):
                module.assembly.append(entity)
            elif not entity.startswith(_IGNORED):
                raise not_understood(entity)
        module._next_number = len(module.lines)
        return module

    def _read_symbol(self, symbol: Symbol) -> None:
        if symbol.name in _USED_LISTS:
            self.used[symbol.name] = dict.fromkeys(symbol.uses)
        else:
            self.insert(symbol)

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
        """Linkers join two lists only if both have the type that clang gives them."""
        for name, names in self.used.items():
            if kept := [self.flat_pointer(each) for each in names if each in self.symbols]:
                array = f"[{len(kept)} x ptr] [{', '.join(kept)}]"
                space = "addrspace(1) " if "-G1" in self.data_layout else ""
                yield f'@{name} = appending {space}global {array}, section "llvm.metadata"'

    def flat_pointer(self, name: str) -> str:
        """A symbol's address as a constant operand of type `ptr`."""
        symbol = self.aliasee(self.symbols[name])
        if symbol.is_function or not (space := symbol.address_space):
            return f"ptr @{quote(name)}"
        return f"ptr addrspacecast (ptr addrspace({space}) @{quote(name)} to ptr)"

    def copy(self) -> "Module":
        other = self._without_contents()
        other.symbols, other.lines = dict(self.symbols), dict(self.lines)
        other.named_metadata = {name: list(keys) for name, keys in self.named_metadata.items()}
        other.used = {name: dict(names) for name, names in self.used.items()}
        return other

    def _without_contents(self) -> "Module":
        other = Module(self.triple, self.data_layout)
        other.assembly, other.unknown_intrinsics = list(self.assembly), self.unknown_intrinsics
        other._next_number = self._next_number
        return other

    def insert(self, symbol: Symbol) -> None:
        """Add a symbol under a name that is free."""
        if self.symbols.setdefault(symbol.name, symbol) is not symbol:
            raise InputError(f"two symbols would be named @{quote(symbol.name)}")

    def replace(self, symbol: Symbol) -> None:
        """Put a symbol in place of the one of its name."""
        if symbol.name not in self.symbols:
            raise KeyError(symbol.name)
        self.symbols[symbol.name] = symbol

    def free_name(self, wanted: str) -> str:
        name, number = wanted, len(self.symbols)
        while name in self.symbols:
            name, number = f"{wanted}.{number}", number + 1
        return name

    def external(self, name: str) -> Symbol | None:
        """The symbol that other modules know by this name. A local one merely shares it."""
        symbol = self.symbols.get(name)
        return symbol if symbol and not symbol.is_local else None

    def keep(self, name: str, list_name: str = "llvm.compiler.used") -> None:
        self.used.setdefault(list_name, {})[name] = None

    def release(self, name: str) -> None:
        for names in self.used.values():
            names.pop(name, None)

    def kept(self) -> set[str]:
        return {name for names in self.used.values() for name in names if name in self.symbols}

    def type_body(self, spelled: str) -> str:
        """Such as `{ i32, float }` for `%struct.S`."""
        return self.lines[spelled].removeprefix(f"{spelled} = type ")

    def structors(self, list_name: str) -> list[list[str]]:
        """The priority, function and key of each constructor or destructor, as operands."""
        listed = self.symbols.get(list_name)
        if not listed or not listed.initializer.startswith("["):
            return []
        entries = bracketed(listed.initializer, 0)[0]
        return [bracketed(e, e.rindex("{ i32 "))[0] for e in entries if "{ i32 " in e]

    def constructors(self) -> list[str]:
        """Their names, in the order in which they run."""
        entries = sorted(
            self.structors(STRUCTOR_LISTS[0]), key=lambda entry: int(entry[0].split()[1])
        )
        return [unquote(t[1:]) for entry in entries for t in tokens(entry[1]) if t[0] == "@"]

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
            if not symbol.uses:  # Such as an alias of a fixed address.
                raise not_understood(symbol.text)
            symbol = self.symbols[symbol.uses[0]]
        return symbol

    def attributes(self, function: Symbol) -> Attributes:
        return parse_attributes(self.lines.get(function.group, "").partition("{")[2][:-1])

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
            self.replace(function.with_group(edited[function.group]))

    def _new_key(self, sigil: str) -> str:
        while f"{sigil}{self._next_number}" in self.lines:
            self._next_number += 1
        return f"{sigil}{self._next_number}"

    def _flags(self) -> Iterator[tuple[str, str, str]]:
        for key in self.named_metadata.get(_FLAGS, ()):
            line = self.lines[key]
            _, name, value = bracketed(line, line.index("{"))[0]
            yield key, string_bytes(name[1:]).decode(errors="surrogateescape"), value

    def flags(self) -> dict[str, str]:
        return {name: value for _, name, value in self._flags()}

    def flag(self, name: str) -> str | None:
        """Return a module flag's value, such as `i32 500`."""
        return self.flags().get(name)

    def set_flag(self, name: str, value: str | None, overrides: bool = False) -> None:
        """Remove a module flag, or set it so that linking with another value is an error.

        One that `overrides` wins instead, over the modules that are linked in after it.
        """
        keys = [key for key, found, _ in self._flags() if found != name]
        if value is not None:
            keys.append(key := self._new_key("!"))
            self.lines[key] = f"{key} = !{{i32 {4 if overrides else 1}, !{string(name)}, {value}}}"
        self.named_metadata[_FLAGS] = keys

    def rename(self, names: Mapping[str, str]) -> None:
        """Rename symbols, wherever they are mentioned. Comdats keep their names."""
        if not names:
            return

        def renamed(text: str) -> str:
            return replace_names(text, "@", lambda name: names.get(name, name))

        old, self.symbols = self.symbols, {}
        for symbol in old.values():
            if symbol.name in names or not names.keys().isdisjoint(symbol.uses):
                symbol = Symbol(renamed(symbol.with_comdat(symbol.comdat).text))
            self.insert(symbol)
        self.lines = {
            key: renamed(line) if "@" in line else line for key, line in self.lines.items()
        }
        self.used = {
            list_name: {names.get(name, name): None for name in kept}
            for list_name, kept in self.used.items()
        }

    def name_unnamed(self) -> None:
        """The parser wants `@0` and `@1` in order, which a part of a module does not keep."""
        unnamed = filter(is_unnamed, self.symbols)
        self.rename({name: self.free_name(f"unnamed.{identifier(name)}.") for name in unnamed})

    def drop_mangling_escapes(self) -> bool:
        """`\\01name` and `name` are one symbol in an object file, but two to LLVM's linker.

        Returns whether there were any.
        """
        escaped = [name for name in self.symbols if name[0] == "\1" and self.external(name)]
        names = {name: name[1:] for name in escaped if not name.startswith("\1llvm.")}
        for name, plain in list(names.items()):
            if (other := self.symbols.get(plain)) is None:
                continue
            if other.is_local:
                names[plain] = self.free_name(plain)
            elif not self.symbols[name].is_defined:
                del self.symbols[name]
            elif not other.is_defined:
                del self.symbols[plain]
        self.rename(names)
        return bool(names)

    def extract(self, names: Collection[str]) -> "Module":
        """Return a module that defines just these symbols, and declares what they use."""
        part = self._without_contents()
        part.symbols = {name: self.symbols[name] for name in names}
        part.used = {
            list_name: {name: None for name in names if name in kept}
            for list_name, kept in self.used.items()
        }
        for name, operands in self.named_metadata.items():
            part.named_metadata[name] = [key for key in operands if self._is_about(key, part)]
        # A numbered type cannot be told from a numbered value, so all of those come along.
        pending = [f"%{number}" for number in range(self._numbered_types())]
        pending += [key for operands in part.named_metadata.values() for key in operands]
        for symbol in part.symbols.values():
            pending += [*symbol.references, symbol.comdat] if symbol.comdat else symbol.references
        for token in pending:  # The list grows as we go.
            if token[0] == "@" and (name := unquote(token[1:])) not in part.symbols:
                part.insert(declared := self.declaration(name))
                pending += declared.references
            elif token in self.lines and token not in part.lines:
                part.lines[token] = line = self.lines[token]
                pending += references_in(line) if token[0] != "#" else ()
        return part

    def declaration(self, name: str) -> Symbol:
        symbol = self.symbols[name]
        if symbol.is_alias:
            return self.aliasee(symbol).declaration(symbol)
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
    start, text = 0, text if text.endswith("\n") else f"{text}\n"
    while (end := text.find("\n", start)) >= 0:
        if text.startswith("define ", start):
            if (end := text.find("\n}", start) + 2) < start + 2:
                raise not_understood(text[start:])
        elif text.startswith("module asm", start):
            while text.startswith(" ", end + 1):  # LLVM 23 gives each string a line.
                end = text.index("\n", end + 1)
        if end > start and text[start] != ";":
            yield text[start:end]
        start = end + 1
