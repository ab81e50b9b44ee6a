"""Turn the text of a function into blocks of steps."""

import re
from collections.abc import Sequence
from functools import partial

from devlibs.llvm.ir.symbol import Symbol
from devlibs.llvm.ir.syntax import NAME, STRING
from devlibs.simulate.errors import LaneError, SimulationError
from devlibs.simulate.machine.code import Branch, Edge, Function, Return, WholeWaveRole
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.reading.kernel import Kernel
from devlibs.simulate.reading.reader import Operand, Reader
from devlibs.simulate.translation import accesses, arithmetic
from devlibs.simulate.translation.builder import ERROR_BOUND, Builder
from devlibs.simulate.translation.calls import translate_call
from devlibs.simulate.translation.flow import Latch, order_blocks
from devlibs.simulate.translation.whole_wave import mark_whole_wave_steps
from devlibs.simulate.values import Value

_ENTRY = ""
_LABEL = re.compile(rf"({NAME}):")
_TARGET = re.compile(rf"\blabel (%{NAME})|{STRING}")
_ATTACHMENTS = re.compile(r"( #\d+)?(, ![\w.]+ !\d+)*$")
_TRANSLATORS = {**arithmetic.TRANSLATORS, **accesses.TRANSLATORS, "call": translate_call}


class TranslatedKernel:
    """A kernel and the functions that it has called. Each is translated at its first call."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self._functions: dict[int, Function] = {}

    def function_at(self, address: int) -> Function:
        if address not in self._functions:
            symbol = self.kernel.program.symbols_by_address.get(address)
            if symbol is None or not symbol.is_function:
                raise SimulationError(f"there is no function at the address {address:#x}")
            function = _Translation(self.kernel, symbol).run()
            mark_whole_wave_steps(function)
            _note_escaping_results(function)
            self._functions[address] = function
        return self._functions[address]


class _Translation:
    def __init__(self, kernel: Kernel, symbol: Symbol) -> None:
        self._builder = Builder(kernel, symbol.name)
        self._symbol = symbol
        self._lines = _split_into_blocks(symbol.text)
        self._starts: dict[str | Latch, int] = {}
        self._edges: list[tuple[Edge, str, str | Latch]] = []
        self._phis: dict[tuple[str, str], list[tuple[list[int], Operand]]] = {}
        self._label = _ENTRY

    def run(self) -> Function:
        builder = self._builder
        successors = {
            label: [target for target in _TARGET.findall(lines[-1]) if target]
            for label, lines in self._lines.items()
        }
        for label in order_blocks(_ENTRY, successors):
            self._starts[label] = len(builder.function.blocks)
            builder.start_block()
            if isinstance(label, Latch):
                builder.end_block(Branch(Edge(self._starts[label.header], repeats=True)))
                continue
            self._label = label
            if label == _ENTRY:
                self._parameters()
            for line in self._lines[label]:
                self._instruction(line)
        self._connect_edges()
        return builder.function

    def _parameters(self) -> None:
        builder = self._builder
        for parameter in builder.kernel.program.parameters(self._symbol):
            builder.function.parameters += builder.registers(parameter)
            builder.function.signature += [leaf for _, leaf in parameter.type.leaves]
            if copied := parameter.type_attributes.get("byval"):
                builder.result_name = builder.text = str(parameter.name)
                accesses.copy_on_entry(builder, parameter, copied.size)

    def _instruction(self, line: str) -> None:
        builder = self._builder
        builder.text = line
        reader = Reader(line, builder.kernel.program)
        builder.result_name = reader.take() if reader.peek(1) == "=" else ""
        reader.accept("=")
        opcode = reader.take()
        if opcode.endswith("tail"):
            opcode = reader.take()
        try:
            if opcode in _TRANSLATORS:
                _TRANSLATORS[opcode](builder, opcode, reader)
            else:
                self._control(opcode, reader)
        except SimulationError as error:
            # Libraries hold rare paths, such as a failed assertion, that should not stop the rest.
            builder.add_step(partial(_refuse, str(error)), [], [], WholeWaveRole.EFFECT)

    def _control(self, opcode: str, reader: Reader) -> None:
        builder = self._builder
        if opcode == "phi":
            self._phi(reader)
        elif opcode == "ret":
            returned = [] if reader.accept("void") else builder.registers(reader.operand())
            builder.end_block(Return(returned))
        elif opcode == "br" and reader.peek() == "label":
            builder.end_block(Branch(self._edge(reader)))
        elif opcode in ("br", "switch"):
            (selector,) = builder.registers(reader.operand())
            first = self._edge(reader)
            if opcode == "br":
                builder.end_block(Branch(self._edge(reader), selector, [(1, first)]))
                return
            reader.take()
            cases = [(reader.operand().number, self._edge(reader)) for _ in reader.items("]")]
            builder.end_block(Branch(first, selector, cases))
        elif opcode == "unreachable":
            builder.add_step(_unreachable, [], [], WholeWaveRole.EFFECT)
        else:
            raise SimulationError(f"the simulator does not model the instruction {opcode}")

    def _phi(self, reader: Reader) -> None:
        reader.keywords()
        type_ = reader.type()
        results = self._builder.results(type_)
        while reader.accept("["):
            value, _, source, _ = reader.value(type_), reader.take(), reader.take(), reader.take()
            edge = (source if source in self._lines else _ENTRY, self._label)
            self._phis.setdefault(edge, []).append((results, value))
            reader.accept(",")

    def _edge(self, reader: Reader) -> Edge:
        reader.skip_past("label")
        target, edge = reader.take(), Edge(-1)
        self._edges.append((edge, self._label, Latch(target) if target in self._starts else target))
        return edge

    def _connect_edges(self) -> None:
        for edge, source, target in self._edges:
            edge.target = self._starts[target]
            label = target.header if isinstance(target, Latch) else target
            for results, value in self._phis.get((source, label), ()):
                edge.destinations += results
                edge.sources += self._builder.registers(value)


def _split_into_blocks(text: str) -> dict[str, list[str]]:
    """Each block's instructions, one to a line, by its label."""
    blocks: dict[str, list[str]] = {_ENTRY: []}
    lines = blocks[_ENTRY]
    for line in text.split("\n")[1:-1]:
        if label := _LABEL.match(line):
            if lines:
                lines = blocks[f"%{label[1]}"] = []
        elif line.lstrip().startswith("#dbg_") or not line:
            continue
        elif line.startswith(("    ", "  ]")):  # The cases of a switch.
            lines[-1] += f" {line.strip()}"
        else:
            bound = ERROR_BOUND if f"{ERROR_BOUND} !" in line else ""
            lines.append(_ATTACHMENTS.sub("", line, count=1).strip() + bound)
    return blocks


def _note_escaping_results(function: Function) -> None:
    home = {
        output: block
        for block in function.blocks
        for step in block.steps
        for output in step.outputs
    }
    for block in function.blocks:
        for inputs in (*(step.inputs for step in block.steps), block.exit.inputs):
            for register in inputs:
                if register in home and home[register] is not block:
                    home.pop(register).escaping.append(register)


def _refuse(reason: str, scope: Scope) -> Sequence[Value]:
    raise SimulationError(reason)


def _unreachable(scope: Scope) -> Sequence[Value]:
    raise LaneError(int(scope.lanes[0]), "reaches code that was compiled as unreachable")
