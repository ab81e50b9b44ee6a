"""Straight-line PTX as IR that the host can compute: enough for libdevice's inline assembly."""

import re
from collections.abc import Sequence

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.machine import native
from devlibs.simulate.reading.datatypes import Type

NOT_MODELLED = "the simulator does not model this inline assembly"
_TYPES = {"f32": "float", "f64": "double"} | {
    f"{kind}{bits}": f"i{bits}" for kind in "bu" for bits in (32, 64)
}
_OPERAND = re.compile(r"\{[^}]*\}|[^,\s]+")
_ORDERED = {"eq": "oeq", "ne": "one", "lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}
_PREDICATES = _ORDERED | {f"{name}u": f"u{ordered[1:]}" for name, ordered in _ORDERED.items()}


def body_of(assembly: str, operands: Sequence[Type], result: Type) -> str:
    """The outputs are $0 and up, and the inputs follow them."""
    outputs = [leaf.spelling for _, leaf in result.leaves]
    inputs = enumerate(native.OPERAND_NAMES[: len(operands)], len(outputs))
    program = _Program({f"${number}": f"%{name}" for number, name in inputs})
    try:
        for statement in map(str.strip, assembly.strip("{}\n\t ").split(";")):
            if statement and not statement.startswith(".reg"):
                opcode, rest = statement.split(maxsplit=1)
                program.run(opcode.split("."), *_OPERAND.findall(rest))
        values = [program.registers[f"${number}"] for number in range(len(outputs))]
        kind, whole = native.spelling(result), values[0]
    except (LookupError, ValueError):
        raise SimulationError(NOT_MODELLED) from None
    if len(values) > 1:
        whole = "poison"
        for number, (leaf, value) in enumerate(zip(outputs, values, strict=True)):
            whole = program.emit(f"insertvalue {kind} {whole}, {leaf} {value}, {number}")
    return "\n".join([*program.lines, f"%result = freeze {kind} {whole}"])


class _Program:
    """Raises LookupError or ValueError for whatever it does not know."""

    def __init__(self, registers: dict[str, str]) -> None:
        self.registers = registers
        self.lines: list[str] = []

    def emit(self, instruction: str) -> str:
        self.lines.append(f"%ptx{len(self.lines)} = {instruction}")
        return f"%ptx{len(self.lines) - 1}"

    def run(self, opcode: list[str], destination: str, *sources: str) -> None:
        *words, kind = *opcode[:-1], _TYPES[opcode[-1]]
        if opcode == ["mov", "b64"]:
            self._move(destination, *sources)
            return
        values = [self._read(source) for source in sources]
        match words, values:
            case ["add" | "sub" | "mul" as name, "rn"], [a, b]:
                value = self.emit(f"f{name} {kind} {a}, {b}")
            case ["setp", predicate], [a, b] if opcode[-1][0] == "f":
                value = self.emit(f"fcmp {_PREDICATES[predicate]} {kind} {a}, {b}")
            case ["selp"], [a, b, condition]:
                value = self.emit(f"select i1 {condition}, {kind} {a}, {kind} {b}")
            case ["mul", half], [a, b] if kind == "i32":
                value = self._product(half, a, b)
            case ["mad" | "madc" as name, half, *flags], [a, b, c] if kind == "i32":
                value = self._sum("add", self._product(half, a, b), c, name == "madc", flags)
            case ["add" | "addc" | "sub" | "subc" as name, *flags], [a, b] if kind == "i32":
                value = self._sum(name[:3], a, b, len(name) > 3, flags)
            case _:
                raise ValueError(opcode)
        self.registers[destination] = value

    def _read(self, operand: str) -> str:
        return operand if operand.isdigit() else self.registers[operand]

    def _wide(self, value: str) -> str:
        return self.emit(f"zext i32 {value} to i64")

    def _half(self, wide: str, half: str) -> str:
        shifted = self.emit(f"lshr i64 {wide}, {32 * ['lo', 'hi'].index(half)}")
        return self.emit(f"trunc i64 {shifted} to i32")

    def _move(self, destination: str, *sources: str) -> None:
        """Between one 64-bit register and a pair of halves."""
        (source,) = sources
        if destination.startswith("{"):
            for name, half in zip(_OPERAND.findall(destination[1:-1]), ("lo", "hi"), strict=True):
                self.registers[name] = self._half(self._read(source), half)
        else:
            low, high = (self._wide(self._read(name)) for name in _OPERAND.findall(source[1:-1]))
            raised = self.emit(f"shl i64 {high}, 32")
            self.registers[destination] = self.emit(f"or i64 {low}, {raised}")

    def _product(self, half: str, a: str, b: str) -> str:
        return self._half(self.emit(f"mul i64 {self._wide(a)}, {self._wide(b)}"), half)

    def _sum(self, operator: str, a: str, b: str, takes_carry: bool, flags: list[str]) -> str:
        if flags not in ([], ["cc"]):
            raise ValueError(flags)
        total = self.emit(f"{operator} i64 {self._wide(a)}, {self._wide(b)}")
        if takes_carry:
            total = self.emit(f"{operator} i64 {total}, {self._wide(self.registers['carry'])}")
        if flags:
            self.registers["carry"] = self.emit(f"and i32 {self._half(total, 'hi')}, 1")
        return self._half(total, "lo")
