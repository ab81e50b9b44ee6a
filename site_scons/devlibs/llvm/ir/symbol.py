"""One function, variable or alias of a module, as text."""

import re
from functools import cached_property, lru_cache

from devlibs.llvm.ir.syntax import NAME, STRING, bracketed, quote, type_at, unquote

_LINKAGES = (
    "private|internal|available_externally|linkonce_odr|linkonce|weak_odr|weak|common|appending"
    "|extern_weak|external"
)
_OPENING = re.compile(
    rf"(define |declare (?:!\S+ !\d+ )*|@{NAME} = )(?:({_LINKAGES}) )?"
    r"(?:dso_local |dso_preemptable )?(?:(hidden|protected) )?"
)
_NAME = re.compile(rf"@({NAME})")
_VARIABLE = re.compile(r"((?:[\w()]+ )*?)(global|constant|alias|ifunc) ")
_GROUP = re.compile(r"(?: (?:local_)?unnamed_addr)?(?: addrspace\(\d+\))?( #\d+)?")
# Strings are matched only so that nothing inside one is taken for a reference.
_REFERENCE = re.compile(rf"[@$]{NAME}|[#!]\d+|%(?:[-a-zA-Z$._][-\w$.]*|{STRING})|{STRING}")


def references_in(text: str) -> list[str]:
    """The `@global`, `$comdat`, `%type`, `#attributes` and `!metadata` that the text mentions."""
    return list(dict.fromkeys(_REFERENCE.findall(text)))


@lru_cache(4096)
def _parameters(from_bracket: str) -> tuple[list[str], int]:
    return bracketed(from_bracket, 0)


class Symbol:
    """Immutable: each edit returns another symbol."""

    def __init__(self, text: str) -> None:
        opening, name = _OPENING.match(text), _NAME.search(text)
        assert opening and name
        self.text = text
        self.name = unquote(name[1])
        self.linkage = opening[2] or "external"
        self.visibility = opening[3] or ""
        self.is_function = not text.startswith("@")
        self.is_defined = (text.startswith("define") or not self.is_function) and opening[
            2
        ] not in ("external", "extern_weak")
        self._opening, self._name_span = opening, name.span()

    @property
    def is_local(self) -> bool:
        return self.linkage in ("internal", "private")

    @property
    def is_kernel(self) -> bool:
        return self.is_function and bool(re.search(r"\b(amdgpu|ptx|spir)_kernel ", self.result))

    @property
    def is_for_the_host(self) -> bool:
        """Kernels, and the variables that the runtime looks up by name."""
        if self.is_function or self.is_alias:
            return self.is_kernel
        return self.visibility == "protected" and self.address_space != 3

    @property
    def is_alias(self) -> bool:
        return not self.is_function and self._variable[2] in ("alias", "ifunc")

    @property
    def is_mutable(self) -> bool:
        return not self.is_function and self._variable[2] == "global"

    @property
    def may_stay_undefined(self) -> bool:
        """Intrinsics, weak references and local memory that is sized at launch."""
        if self.name.startswith("llvm.") or self.linkage == "extern_weak":
            return True
        return not self.is_function and self.address_space == 3 and self.value_type[:3] == "[0 "

    @cached_property
    def references(self) -> list[str]:
        return references_in(self.text)

    @cached_property
    def uses(self) -> list[str]:
        """The other symbols that it mentions."""
        names = (unquote(token[1:]) for token in self.references if token[0] == "@")
        return [name for name in names if name != self.name]

    @property
    def result(self) -> str:
        """A function's calling convention, return attributes and return type."""
        return self.text[self._opening.end() : self._name_span[0]]

    @property
    def parameters(self) -> list[str]:
        return self._header[0]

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
        assert found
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

    def with_linkage(self, linkage: str, visibility: str = "") -> "Symbol":
        words = "".join(
            f"{word} " for word in (linkage, visibility) if word not in ("", "external")
        )
        return self._using_the_same(self._opening[1] + words + self.text[self._opening.end() :])

    def with_group(self, group: str) -> "Symbol":
        found = self._header[1]
        start = found.start(1) if found[1] else found.end()
        return self._using_the_same(f"{self.text[:start]} {group}{self.text[found.end() :]}", group)

    def _using_the_same(self, text: str, *also: str) -> "Symbol":
        """An edit that need not be searched for references again."""
        edited = Symbol(text)
        if "references" in self.__dict__:
            edited.references, edited.uses = [*self.references, *also], self.uses
        return edited

    def declaration(self, name: str | None = None) -> "Symbol":
        """Declare this function or variable, or an alias of it called `name`."""
        spelled = quote(name or self.name)
        visibility = self.visibility and f"{self.visibility} "
        if self.is_function:
            rest = self.text[self._name_span[1] : self._header[1].end()]
            return Symbol(f"declare {visibility}{self.result}@{spelled}{rest}")
        align = re.search(r", align \d+", self.initializer.rpartition('"')[2])
        kind = self._variable[0] + self.value_type + (align[0] if align and not name else "")
        return Symbol(f"@{spelled} = external {visibility}{kind}")
