"""Finding and replacing the intrinsic calls and instructions that a back end may not manage."""

import re
from collections.abc import Callable
from typing import NamedTuple

from devlibs.llvm.function_writer import FLOAT_SUFFIXES, Prototype, lanes_of
from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Call, Symbol
from devlibs.llvm.ir.syntax import NAME, bracketed, quote, split_at_type, type_at
from devlibs.llvm.math.table import CONVERSIONS, Operation, of_intrinsic

_INSTRUCTION = re.compile(rf"\n  (%{NAME}) = (frem|{'|'.join(CONVERSIONS)}) (.*)")
APPROXIMATELY = "afn"


class MathUse(NamedTuple):
    operation: Operation
    prototype: Prototype
    allows_approximation: bool


# Gives the function to call instead, or APPROXIMATELY to allow that, or None to leave it be.
Replacer = Callable[[MathUse], str | None]


def operations_in(module: Module) -> set[Operation]:
    """Quick, and it may list too many."""
    names = (name for name in module.symbols if name.startswith("llvm."))
    return set(filter(None, map(of_intrinsic, names))).union(
        *map(operations_of, filter(_may_have_instructions, module.functions()))
    )


def operations_of(function: Symbol) -> set[Operation]:
    """As `operations_in`, for one function."""
    found = set(filter(None, map(of_intrinsic, function.uses)))

    def note(use: MathUse) -> None:
        found.add(use.operation)

    if _may_have_instructions(function):
        _with_instructions_replaced(function, note)
    return found


def _may_have_instructions(function: Symbol) -> bool:
    return " frem " in function.text or " i128" in function.text


def replaced(function: Symbol, replace: Replacer) -> Symbol:
    def call(found: Call) -> str | None:
        if not (operation := of_intrinsic(found.callee)):
            return None
        if operation.function == "powi" and re.search(r" -?\d+$", found.arguments[1]):
            return None  # Every back end multiplies it out.
        flags, rest = split_at_type(found.returned)
        prototype = Prototype(type_at(rest), tuple(map(type_at, found.arguments)))
        if not (callee := replace(MathUse(operation, prototype, _allows(flags)))):
            return None
        opening = f"{found.result} = call " if found.result else "call "
        if callee == APPROXIMATELY:
            return f"{opening}afn {found.returned}@{found.callee}{found.rest}"
        return f"{opening}{found.returned}@{quote(callee)}{found.rest}"

    if any(map(of_intrinsic, function.uses)):
        function = function.with_calls(call)
    if _may_have_instructions(function):
        function = _with_instructions_replaced(function, replace)
    return function


def _with_instructions_replaced(function: Symbol, replace: Replacer) -> Symbol:
    def instruction(found: re.Match[str]) -> str:
        result, name, operands = found.groups()
        flags, rest = split_at_type(operands)
        items = bracketed(f"({rest})", 0)[0]
        given = type_at(items[0])
        if name == "frem":
            arguments, made, name = [items[0], f"{given} {items[1]}"], given, "fmod"
        else:
            value, _, made = items[0].rpartition(" to ")
            arguments = [value]
        elements = {lanes_of(kind)[1] for kind in (given, made)}
        if name != "fmod" and "i128" not in elements:
            return found[0]
        kind = next(kind for kind in FLOAT_SUFFIXES if kind in elements)
        prototype = Prototype(made, (given,) * len(arguments))
        if not (callee := replace(MathUse(Operation(name, kind), prototype, _allows(flags)))):
            return found[0]
        if callee == APPROXIMATELY:
            return f"\n  {result} = frem afn {operands}"
        location = "".join(f", {item}" for item in items if item.startswith("!dbg "))
        return f"\n  {result} = call {made} @{quote(callee)}({', '.join(arguments)}){location}"

    return Symbol(_INSTRUCTION.sub(instruction, function.text))


def _allows(flags: list[str]) -> bool:
    return "afn" in flags or "fast" in flags
