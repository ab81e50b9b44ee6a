"""One function, variable or alias of a module, as text."""

import re
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import NamedTuple

from devlibs.llvm.ir.syntax import (
    NAME,
    STRING,
    UP_TO_A_GLOBAL,
    bracketed,
    not_understood,
    quote,
    tokens,
    type_at,
    unquote,
)
from devlibs.targets.architectures import AddressSpaces

_LINKAGES = (
    "private|internal|available_externally|linkonce_odr|linkonce|weak_odr|weak|common|appending"
    "|extern_weak|external"
)
_OPENING = re.compile(
    rf"(define |declare (?:!\S+ !\d+ )*|@{NAME} = )(?:({_LINKAGES}) )?"
    r"(?:dso_local |dso_preemptable )?(?:(hidden|protected) )?"
)
_NAME = re.compile(rf"{UP_TO_A_GLOBAL}(@{NAME})")
_COMDAT = re.compile(rf"{STRING}|(,? comdat(?:\((\${NAME})\))?)(?=[, ]|$)")
_CALL = re.compile(
    rf"\n  (?:(%{NAME}) = )?(?:\w*tail )?(call|invoke|callbr) ({UP_TO_A_GLOBAL})@({NAME})(\(.*)"
)
_LOCAL_MEMORY = AddressSpaces().local
_VARIABLE = re.compile(r"((?:[\w()]+ )*?)(global|constant|alias|ifunc) ")
_GROUP = re.compile(r"(?: (?:local_)?unnamed_addr)?(?: addrspace\(\d+\))?( #\d+)?")
# Strings are matched only so that nothing inside one is taken for a reference.
_REFERENCE = re.compile(rf"[@$]{NAME}|[#!]\d+|%(?:[-a-zA-Z$._][-\w$.]*|{STRING})|{STRING}")
_GLOBAL = re.compile(rf"@({NAME})")
_GLOBAL_OR_STRING = re.compile(rf"@({NAME})|{STRING}")


def references_in(text: str) -> list[str]:
    """The `@global`, `$comdat`, `%type`, `#attributes` and `!metadata` that the text mentions."""
    return list(dict.fromkeys(_REFERENCE.findall(text)))


@lru_cache(4096)
def _parameters(from_bracket: str) -> tuple[list[str], int]:
    return bracketed(from_bracket, 0)


class Call(NamedTuple):
    """A direct call or invoke."""

    result: str  # such as `%3`, or nothing
    instruction: str
    returned: str  # the calling convention, return attributes and type
    callee: str
    rest: str  # of the line, from the opening bracket

    @classmethod
    def of(cls, found: re.Match[str]) -> "Call":
        return cls(found[1] or "", found[2], found[3], unquote(found[4]), found[5])

    @property
    def arguments(self) -> list[str]:
        return _parameters(self.rest)[0]


class Symbol:
    """Immutable: each edit returns another symbol."""

    def __init__(self, text: str) -> None:
        opening, name = _OPENING.match(text), _NAME.match(text)
        if not opening or not name:
            raise not_understood(text)
        self.text = text
        self.name = unquote(name[1][1:])
        self.linkage = opening[2] or "external"
        self.visibility = opening[3] or ""
        self.is_function = not text.startswith("@")
        is_external = opening[2] in ("external", "extern_weak")
        self.is_defined = not text.startswith("declare") and not is_external
        self._opening, self._name_span = opening, name.span(1)

    @property
    def is_local(self) -> bool:
        return self.linkage in ("internal", "private")

    @property
    def is_kernel(self) -> bool:
        if not self.is_function or "_kernel " not in self.result:
            return False
        return not {"amdgpu_kernel", "ptx_kernel", "spir_kernel"}.isdisjoint(tokens(self.result))

    @property
    def is_for_the_host(self) -> bool:
        """Kernels, and the variables that a code object exports for the runtime to look up."""
        if self.is_function:
            return self.is_kernel
        if self.is_local or self.visibility == "hidden" or self.linkage == "appending":
            return False
        if self.is_alias:  # A function's type ends in its parameters.
            return not self.initializer.startswith("(")
        return self.address_space != _LOCAL_MEMORY

    @property
    def is_interposable(self) -> bool:
        """Whether a different definition may take its place at the link."""
        return self.linkage in ("weak", "linkonce", "common")

    @property
    def is_alias(self) -> bool:
        return not self.is_function and self._variable[2] in ("alias", "ifunc")

    @property
    def is_ifunc(self) -> bool:
        return not self.is_function and self._variable[2] == "ifunc"

    @property
    def is_mutable(self) -> bool:
        return not self.is_function and self._variable[2] == "global"

    @property
    def may_stay_undefined(self) -> bool:
        """Intrinsics, weak references and local memory that is sized at launch."""
        if self.name.startswith("llvm.") or self.linkage == "extern_weak":
            return True
        is_local_memory = not self.is_function and self.address_space == _LOCAL_MEMORY
        return is_local_memory and self.value_type.startswith("[0 ")

    @cached_property
    def references(self) -> list[str]:
        return references_in(self.text)

    @property
    def mentions(self) -> list[str]:
        """The name in each `@global`, with repeats. The first is its own."""
        if '"' in self.text:
            return [unquote(name) for name in _GLOBAL_OR_STRING.findall(self.text) if name]
        return [*map(unquote, _GLOBAL.findall(self.text))]  # Many times quicker.

    @cached_property
    def uses(self) -> list[str]:
        """The other symbols that it mentions."""
        return [name for name in dict.fromkeys(self.mentions) if name != self.name]

    @property
    def calls(self) -> list[Call]:
        return [Call.of(found) for found in _CALL.finditer(self.text)]

    def with_calls(self, replace: Callable[[Call], str | None]) -> "Symbol":
        """Put other instructions, one to a line, in place of each call that `replace` answers."""

        def replaced(found: re.Match[str]) -> str:
            if (lines := replace(call := Call.of(found))) is None:
                return found[0]
            if call.instruction != "call":  # It ends its block, which the new lines would not.
                raise not_understood(found[0].strip())
            return "".join(f"\n  {line}" for line in lines.split("\n"))

        return Symbol(_CALL.sub(replaced, self.text))

    @cached_property
    def _comdat(self) -> re.Match[str] | None:
        line = self.text.partition("\n")[0]
        return next((m for m in _COMDAT.finditer(line) if m[1]), None) if "comdat" in line else None

    @property
    def comdat(self) -> str | None:
        """Such as `$name`. A bare `comdat` means the one of the symbol's own name."""
        return (self._comdat[2] or f"${quote(self.name)}") if self._comdat else None

    def with_comdat(self, comdat: str | None) -> "Symbol":
        """Spell out, change or remove the comdat, if it has one."""
        if not (found := self._comdat):
            return self
        clause = f"{found[0].partition('comdat')[0]}comdat({comdat})" if comdat else ""
        return Symbol(self.text[: found.start()] + clause + self.text[found.end() :])

    @property
    def result(self) -> str:
        """A function's calling convention, return attributes and return type."""
        return self.text[self._opening.end() : self._name_span[0]]

    @property
    def parameters(self) -> list[str]:
        return self._header[0]

    @property
    def unread_parameters(self) -> int:
        """How many of a definition's parameters, counted from the last, its body never mentions."""
        count, body = 0, self.text.find("\n")
        for parameter in reversed(self.parameters):
            name = parameter[parameter.rfind(" %") + 1 :]
            if name[0] != "%" or '"' in name or self.text.find(name, body) >= 0:
                break
            count += 1
        return count

    @property
    def group(self) -> str:
        """A function's attribute group, such as `#3`, or nothing."""
        return (self._header[1][1] or "").strip()

    @cached_property
    def _header(self) -> tuple[list[str], re.Match[str]]:
        start = self._name_span[1]
        end = self.text.find("\n")
        parameters, length = _parameters(self.text[start:end] if end > 0 else self.text[start:])
        group = _GROUP.match(self.text, start + length)
        assert group
        return parameters, group

    @cached_property
    def _variable(self) -> re.Match[str]:
        found = _VARIABLE.match(self.text, self._opening.end())
        if not found:
            raise not_understood(self.text)
        return found

    @property
    def value_type(self) -> str:
        return type_at(self.text, self._variable.end())

    @property
    def initializer(self) -> str:
        """A variable's value, followed by its section, alignment and the like."""
        return self.text[self._variable.end() + len(self.value_type) :].strip()

    @property
    def address_space(self) -> int:
        found = re.search(r"addrspace\((\d+)\)", self._variable[1])
        return int(found[1]) if found else 0

    @property
    def alignment(self) -> int | None:
        """A variable's, if it states one."""
        found = re.search(r", align (\d+)", self.initializer.rpartition('"')[2])
        return int(found[1]) if found else None

    def with_alignment(self, alignment: int) -> "Symbol":
        """Change the alignment that a variable states."""
        before, quoted, after = self.text.rpartition('"')
        return Symbol(before + quoted + re.sub(r", align \d+", f", align {alignment}", after))

    def with_linkage(self, linkage: str, visibility: str = "") -> "Symbol":
        # On a variable, `external` is what makes it a declaration.
        implied = "external" if self.is_defined or self.is_function else ""
        words = "".join(f"{word} " for word in (linkage, visibility) if word not in ("", implied))
        return self._using_the_same(self._opening[1] + words + self.text[self._opening.end() :])

    def with_name(self, name: str) -> "Symbol":
        """Rename the definition alone. What it mentions stays, even itself."""
        start, end = self._name_span
        text = self.with_comdat(self.comdat).text
        return Symbol(f"{text[:start]}@{quote(name)}{text[end:]}")

    def with_group(self, group: str) -> "Symbol":
        found = self._header[1]
        start = found.start(1) if found[1] else found.end()
        return self._using_the_same(f"{self.text[:start]} {group}{self.text[found.end() :]}", group)

    def _using_the_same(self, text: str, *also: str) -> "Symbol":
        """An edit that need not be searched for references again."""
        edited = Symbol(text)
        if "references" in self.__dict__:
            edited.references = [*self.references, *also]
        if "uses" in self.__dict__:
            edited.uses = self.uses
        return edited

    def declaration(self, alias: "Symbol | None" = None) -> "Symbol":
        """Declare this function or variable, or an alias of it."""
        named = alias or self
        spelled, visibility = quote(named.name), named.visibility and f"{named.visibility} "
        if self.is_function:
            rest = self.text[self._name_span[1] : self._header[1].end()]
            return Symbol(f"declare {visibility}{self.result}@{spelled}{rest}")
        align = f", align {self.alignment}" if self.alignment and not alias else ""
        kind = self._variable[0] + named.value_type + align
        return Symbol(f"@{spelled} = external {visibility}{kind}")
