"""Writing the small functions that stand between a call and what serves it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from devlibs.llvm.ir.module import Module
from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import bracketed, quote, split_at_type, type_at

FLOAT_SUFFIXES = {"half": "f16", "bfloat": "bf16", "float": "f32", "double": "f64", "fp128": "f128"}


class TypedValue(NamedTuple):
    type: str
    name: str  # or a constant

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


class Prototype(NamedTuple):
    result: str
    parameters: tuple[str, ...]
    convention: str = ""

    @classmethod
    def parse(cls, signature: str) -> "Prototype":
        """Read what `signatures.signature` writes for a function."""
        words, rest = split_at_type(signature)
        result = type_at(rest)
        return cls(result, tuple(bracketed(rest, len(result) + 1)[0]), " ".join(words))

    def __str__(self) -> str:
        return f"{self.convention} {self.result} ({', '.join(self.parameters)})".lstrip()

    def declaration(self, name: str) -> Symbol:
        opening = f"declare {self.convention} " if self.convention else "declare "
        return Symbol(f"{opening}{self.result} @{quote(name)}({', '.join(self.parameters)})")


def lanes_of(kind: str) -> tuple[int | None, str]:
    """A vector's length and element type, or None and the type itself."""
    vector = re.fullmatch(r"<(\d+) x (.+)>", kind)
    return (int(vector[1]), vector[2]) if vector else (None, kind)


class FunctionWriter:
    """Nothing reaches the module before `add_to`."""

    def __init__(self, prototype: Prototype) -> None:
        self.prototype = prototype
        self.arguments = [TypedValue(kind, f"%a{n}") for n, kind in enumerate(prototype.parameters)]
        self.callees: dict[str, Prototype] = {}
        self._lines: list[str] = []

    def write(self, *lines: str) -> None:
        self._lines += lines

    def fresh(self) -> str:
        return f"v{len(self._lines)}"

    def emit(self, kind: str, instruction: str) -> TypedValue:
        value = TypedValue(kind, f"%{self.fresh()}")
        self.write(f"  {instruction}" if kind == "void" else f"  {value.name} = {instruction}")
        return value

    def binary(self, operation: str, left: TypedValue, right: TypedValue | str | int) -> TypedValue:
        kind = "i1" if "cmp " in operation else left.type
        return self.emit(kind, f"{operation} {left}, {getattr(right, 'name', right)}")

    def select(
        self, condition: TypedValue, chosen: TypedValue, otherwise: TypedValue
    ) -> TypedValue:
        return self.emit(chosen.type, f"select {condition}, {chosen}, {otherwise}")

    def cast(self, operation: str, value: TypedValue, kind: str) -> TypedValue:
        return value if value.type == kind else self.emit(kind, f"{operation} {value} to {kind}")

    def resized(self, value: TypedValue, kind: str) -> TypedValue:
        """Convert between two float types, or two signed integer types."""
        if kind in FLOAT_SUFFIXES:
            order = list(FLOAT_SUFFIXES)
            widens = order.index(kind) > order.index(value.type)
            return self.cast("fpext" if widens else "fptrunc", value, kind)
        return self.cast("sext" if int(kind[1:]) > int(value.type[1:]) else "trunc", value, kind)

    def call(self, name: str, prototype: Prototype, arguments: Sequence[TypedValue]) -> TypedValue:
        self.callees[name] = prototype
        opening = f"call {prototype.convention} " if prototype.convention else "call "
        listed = ", ".join(map(str, arguments))
        return self.emit(prototype.result, f"{opening}{prototype.result} @{quote(name)}({listed})")

    def intrinsic(self, name: str, result: str, *arguments: TypedValue) -> TypedValue:
        """`name` is without `llvm.`, and each `{}` in it stands for the next argument's type."""
        types = tuple(argument.type for argument in arguments)
        spelled = name.format(*(FLOAT_SUFFIXES.get(kind, kind) for kind in types))
        return self.call(f"llvm.{spelled}", Prototype(result, types), arguments)

    def add_to(self, module: Module, wanted_name: str, result: TypedValue | None) -> str:
        """Finish the function, declare what it calls, and return the name that it got."""
        for callee, prototype in self.callees.items():
            if callee in module.symbols and module.symbols[callee].is_local:
                module.rename({callee: module.free_name(callee)})
            if callee not in module.symbols:
                module.insert(prototype.declaration(callee))
        name = module.free_name(wanted_name)
        returned = "void" if self.prototype.result == "void" else result
        opening = " ".join(filter(None, (self.prototype.convention, self.prototype.result)))
        header = (
            f"define internal {opening} @{quote(name)}({', '.join(map(str, self.arguments))}) {{"
        )
        module.insert(Symbol("\n".join([header, "entry:", *self._lines, f"  ret {returned}", "}"])))
        module.edit_attributes(
            lambda found: found.update(dict.fromkeys(("alwaysinline", "nounwind"))),
            [module.symbols[name]],
        )
        return name
