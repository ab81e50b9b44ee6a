"""Give a function's values their registers, and collect its steps."""

from __future__ import annotations

from collections.abc import Sequence

from devlibs.simulate.machine.code import (
    BasicBlock,
    Branch,
    Edge,
    Exit,
    Function,
    Step,
    WholeWaveRole,
)
from devlibs.simulate.machine.scope import Operation, Scope
from devlibs.simulate.reading.datatypes import VOID, Scalar, Type, Vector
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.reading.reader import Operand
from devlibs.simulate.values import Value

ERROR_BOUND = ", !fpmath"  # All that is kept of an instruction's metadata.


def copy(scope: Scope, *values: Value) -> Sequence[Value]:
    return values


class Builder:
    def __init__(self, kernel: Kernel, name: str) -> None:
        self.kernel = kernel
        self.function = Function(name)
        self.flushed = kernel.flushed_types(name)
        self.text = ""  # Of the instruction in hand,
        self.result_name = ""  # and the name that it defines.
        self.flags: Sequence[str] = ()  # Its fast-math flags, among other words.
        self._named: dict[str, list[int]] = {}

    @property
    def allows_approximation(self) -> bool:
        return "afn" in self.flags or "fast" in self.flags

    def is_relaxed(self, leaf: Scalar) -> bool:
        """Whether the back end may leave this division or square root incorrectly rounded."""
        is_narrow = leaf.spelling in ("half", "float")
        return is_narrow and (self.allows_approximation or self.text.endswith(ERROR_BOUND))

    def registers(self, operand: Operand) -> list[int]:
        """One register for each leaf."""
        leaves = operand.type.leaves
        if operand.constant is not None:
            pairs = zip(leaves, operand.constant, strict=True)
            return [self.constant(leaf, bits) for (_, leaf), bits in pairs]
        if not leaves or operand.name is None:
            return []
        if operand.name not in self._named:
            self._named[operand.name] = [self._new_register() for _ in leaves]
        return self._named[operand.name]

    def all_registers(self, operands: Sequence[Operand]) -> list[int]:
        return [register for operand in operands for register in self.registers(operand)]

    def constant(self, type_: Scalar, bits: int) -> int:
        constants = self.function.constants
        if (type_, bits) not in constants:
            constants[type_, bits] = self._new_register()
        return constants[type_, bits]

    def results(self, type_: Type) -> list[int]:
        return self.registers(Operand(type_, self.result_name))

    def emit(
        self,
        operation: Operation,
        operands: Sequence[Operand],
        result: Type = VOID,
        role: WholeWaveRole = WholeWaveRole.PURE,
    ) -> None:
        """One step that sees every leaf of the operands."""
        self.add_step(operation, self.all_registers(operands), self.results(result), role)

    def emit_elementwise(
        self,
        operation: Operation,
        operands: Sequence[Operand],
        result: Type,
        role: WholeWaveRole = WholeWaveRole.PURE,
    ) -> None:
        """One step for each element of the vectors involved."""
        types = (result, *(operand.type for operand in operands))
        count = next((each.count for each in types if isinstance(each, Vector)), 1)
        if count == 1 or not result.leaves:
            self.emit(operation, operands, result, role)
            return
        sources = [self.registers(operand) for operand in operands]
        for element in range(count):
            inputs = [registers[element % len(registers)] for registers in sources]
            self.add_step(operation, inputs, self.results(result)[element::count], role)

    def add_step(
        self,
        operation: Operation,
        inputs: list[int],
        outputs: list[int],
        role: WholeWaveRole = WholeWaveRole.PURE,
    ) -> None:
        self.function.blocks[-1].steps.append(Step(operation, inputs, outputs, self.text, role))

    def start_block(self) -> None:
        self.function.blocks.append(BasicBlock())

    def end_block(self, exit_: Exit) -> None:
        block = self.function.blocks[-1]
        block.exit, block.exit_text = exit_, self.text

    def split_block(self, exit_: Exit | None = None) -> None:
        """Hands control to the scheduler in the middle of an IR block."""
        self.end_block(exit_ or Branch(Edge(len(self.function.blocks))))
        self.start_block()

    def _new_register(self) -> int:
        self.function.register_count += 1
        return self.function.register_count - 1
