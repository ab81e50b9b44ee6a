"""Signatures in one spelling, so that a call can be held against a definition."""

import re
from collections.abc import Iterator
from functools import lru_cache

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import NAME, STRING, bracketed, split_at_type, tokens, type_at

_CONVENTION = re.compile(r"\w*cc\d*|(amdgpu|spir|ptx)_\w+")
_PASSED_DIFFERENTLY = ("byval", "byref", "inreg")


def signature(module: Module, symbol: Symbol) -> str:
    """Such as `float (float, i32)` for a function, or `addrspace(4) i32` for a variable."""
    target = module.aliasee(symbol)
    if target.is_function:
        return _resolved(module, _spelled(target.result, tuple(target.parameters)))
    return _resolved(module, f"addrspace({target.address_space}) {symbol.value_type}")


def is_variable(spelled: str) -> bool:
    return spelled.startswith("addrspace")


def uses_of_declarations(module: Module) -> Iterator[tuple[str, str, str]]:
    """Yield the user, name and signature of each use that another module's symbol may serve."""
    open_ = {
        name: symbol
        for name, symbol in module.symbols.items()
        if (not symbol.is_defined or symbol.is_interposable) and not name.startswith("llvm.")
    }
    for user in module.definitions():
        used = [open_[name] for name in user.uses if name in open_ and not user.is_alias]
        for symbol in used:
            if not module.aliasee(symbol).is_function:
                yield user.name, symbol.name, signature(module, symbol)
        for call in user.calls if used else ():
            if call.callee in open_:
                spelled = _spelled(call.returned, tuple(call.arguments))
                yield user.name, call.callee, _resolved(module, spelled)


def agree(used_as: str, actual: str) -> bool:
    """An array or struct may be declared incompletely, so only its address space has to match."""
    if is_variable(used_as) and used_as.partition(" ")[2][0] in "[{<o":
        return used_as.partition(" ")[0] == actual.partition(" ")[0]
    return used_as == actual


@lru_cache(4096)
def _spelled(result: str, parameters: tuple[str, ...]) -> str:
    words, rest = split_at_type(result)
    returned = type_at(rest)
    if rest.startswith(" (", len(returned)):  # A variadic call states the callee's type.
        parameters = tuple(bracketed(rest, len(returned) + 1)[0])
    types = map(_passed_as, parameters)
    convention = [word for word in words if _CONVENTION.fullmatch(word)]
    return " ".join([*convention, returned, f"({', '.join(types)})"])


@lru_cache(4096)
def _passed_as(parameter: str) -> str:
    ways = (word for word in tokens(parameter) if word in _PASSED_DIFFERENTLY)
    return " ".join([type_at(parameter), *ways])


def _resolved(module: Module, text: str) -> str:
    """Spell structs by their members: their names differ from module to module."""

    def body(name: re.Match[str]) -> str:
        return _resolved(module, module.type_body(name[0])) if name[0][0] == "%" else name[0]

    return re.sub(rf"%{NAME}|{STRING}", body, text) if "%" in text else text
