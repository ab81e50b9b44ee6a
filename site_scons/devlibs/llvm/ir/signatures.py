"""Signatures in one spelling, so that a call can be held against a definition."""

import re
from collections.abc import Iterator
from functools import lru_cache

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import NAME, bracketed, split_at_type, type_at, unquote

_CALL = re.compile(rf"^  (?:%{NAME} = )?(?:\w*tail )?call ([^@\n]*)@({NAME})\(", re.M)
_CONVENTION = re.compile(r"\w*cc\d*|(amdgpu|spir|ptx)_\w+")
_PASSED_DIFFERENTLY = re.compile(r" (?:byval|byref|inreg)\b")


def signature(module: Module, symbol: Symbol) -> str:
    """Such as `float (float, i32)` for a function, or `addrspace(4) i32` for a variable."""
    symbol = module.aliasee(symbol)
    if symbol.is_function:
        return _resolved(module, _spelled(symbol.result, tuple(symbol.parameters)))
    return _resolved(module, f"addrspace({symbol.address_space}) {symbol.value_type}")


def uses_of_declarations(module: Module) -> Iterator[tuple[str, str, str]]:
    """Yield the user, the name and the signature for each call or variable that is not defined."""
    declared = {s.name: s for s in module.symbols.values() if not s.is_defined}
    for user in module.definitions():
        for name in user.uses:
            if name in declared and not declared[name].is_function:
                yield user.name, name, signature(module, declared[name])
        for call in _CALL.finditer(user.text):
            if (name := unquote(call[2])) in declared and not name.startswith("llvm."):
                arguments = tuple(bracketed(user.text, call.end() - 1)[0])
                yield user.name, name, _resolved(module, _spelled(call[1], arguments))


def agree(used_as: str, actual: str) -> bool:
    """An array or struct may be declared incompletely, so only its address space has to match."""
    if used_as.startswith("addrspace") and used_as.partition(" ")[2][0] in "[{<o":
        return used_as.partition(" ")[0] == actual.partition(" ")[0]
    return used_as == actual


@lru_cache(4096)
def _spelled(result: str, parameters: tuple[str, ...]) -> str:
    words, rest = split_at_type(result)
    returned = type_at(rest)
    if rest.startswith(" (", len(returned)):  # A variadic call states the callee's type.
        parameters = tuple(bracketed(rest, len(returned) + 1)[0])
    types = (type_at(text) + "".join(_PASSED_DIFFERENTLY.findall(text)) for text in parameters)
    convention = [word for word in words if _CONVENTION.fullmatch(word)]
    return " ".join([*convention, returned, f"({', '.join(types)})"])


def _resolved(module: Module, text: str) -> str:
    """Spell structs by their members: their names differ from module to module."""

    def body(name: re.Match[str]) -> str:
        return _resolved(module, module.lines[name[0]].rpartition(" = type ")[2])

    return re.sub(rf"%{NAME}", body, text) if "%" in text else text
