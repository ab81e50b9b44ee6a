"""Translate calls: of functions, of intrinsics and of inline assembly."""

import re
from collections.abc import Sequence

from devlibs.llvm.ir.syntax import string_bytes, unquote
from devlibs.simulate import intrinsics
from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics.inexact import relaxed_root
from devlibs.simulate.intrinsics.registry import IntrinsicCall, IrTemplate, PythonModel
from devlibs.simulate.machine import native
from devlibs.simulate.machine.code import Invoke
from devlibs.simulate.machine.operations import compiled
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.reading.datatypes import Struct, Type, Vector, scalar_of
from devlibs.simulate.reading.reader import Operand, Reader
from devlibs.simulate.translation import ptx
from devlibs.simulate.translation.builder import Builder, copy
from devlibs.simulate.values import Value

_HARMLESS_ASSEMBLY = re.compile(r"\s*(;.*|//.*|[sv]_nop\b[ \d]*|s_waitcnt\b[\w() ]*)?")
# libdevice spells these two intrinsics as PTX.
_PTX_INTRINSICS = {
    "rcp.approx.ftz.f32$0,$1;": "llvm.nvvm.rcp.approx.ftz.f",
    "rsqrt.approx.ftz.f64$0,$1;": "llvm.nvvm.rsqrt.approx.ftz.d",
}


def translate_call(builder: Builder, opcode: str, reader: Reader) -> None:
    builder.flags = reader.keywords()
    result = reader.type()
    if reader.peek() == "(":
        raise SimulationError("the simulator does not model calls with variable arguments")
    if reader.accept("asm"):
        _assembly(builder, result, reader)
    elif (name := unquote(reader.peek()[1:])).startswith("llvm.") and reader.peek()[0] == "@":
        _intrinsic(builder, name, result, _arguments(reader))
    else:
        (callee,) = builder.registers(reader.value(builder.kernel.program.pointer_type(0)))
        arguments = builder.all_registers(_arguments(reader))
        returns = [leaf for _, leaf in result.leaves]
        builder.split_block(Invoke(callee, arguments, builder.results(result), returns))


def _arguments(reader: Reader) -> list[Operand]:
    reader.skip_past("(")
    return [reader.operand() for _ in reader.items(")")]


def _assembly(builder: Builder, result: Type, reader: Reader) -> None:
    while not reader.peek().startswith('"'):
        reader.take()
    text, _, constraints = (string_bytes(reader.take()).decode(errors="replace") for _ in range(3))
    arguments = _arguments(reader)
    if name := _PTX_INTRINSICS.get(text.replace(" ", "")):
        _intrinsic(builder, name, result, arguments)
        return
    # Empty assembly is an optimisation barrier, whose outputs are the inputs tied to them.
    inputs = [each for each in constraints.split(",") if each and each[0] not in "=~"]
    tied = {int(c): value for c, value in zip(inputs, arguments, strict=False) if c.isdigit()}
    passed = builder.all_registers([tied[output] for output in sorted(tied)])
    is_harmless = all(map(_HARMLESS_ASSEMBLY.fullmatch, text.splitlines()))
    if is_harmless and len(passed) == len(result.leaves):
        builder.add_step(copy, passed, builder.results(result))
    elif builder.kernel.architecture.isa_feature == "ptx" and arguments and not tied:
        types = [argument.type for argument in arguments]
        flushed = frozenset({"float"} if ".ftz" in text else ())
        body = ptx.body_of(text.replace(".ftz", ""), types, result)
        builder.emit(compiled(body, types, result, flushed), arguments, result)
    else:
        raise SimulationError(ptx.NOT_MODELLED)


def _intrinsic(builder: Builder, name: str, result: Type, arguments: list[Operand]) -> None:
    model, match = intrinsics.find(name, builder.kernel)
    call = IntrinsicCall(
        name,
        match,
        arguments,
        result,
        builder.kernel,
        builder.flushed,
        builder.allows_approximation,
    )
    if name.startswith("llvm.sqrt.") and builder.is_relaxed(leaf := scalar_of(result)):
        builder.emit_elementwise(relaxed_root(leaf.spelling in call.flushed), arguments, result)
    elif isinstance(model, IrTemplate):
        _compiled_intrinsic(builder, call, model)
    else:
        _modelled_intrinsic(builder, call, model)


def _compiled_intrinsic(builder: Builder, call: IntrinsicCall, model: IrTemplate) -> None:
    arguments = call.arguments[: model.operands]
    operands, result = [argument.type for argument in arguments], call.result
    if model.elementwise:
        operands = [scalar_of(operand) for operand in operands]
        if isinstance(result, Struct):
            result = Struct(tuple(scalar_of(field) for field in result.fields))
        elif isinstance(result, Vector):
            result = result.element
    kinds = [native.spelling(operand) for operand in operands]
    body = model.template.format(
        *call.match.groups(),
        result=native.spelling(result),
        first=kinds[0],
        operands=", ".join(f"{kind} %{name}" for kind, name in zip(kinds, "abcd", strict=False)),
        immediate=call.arguments[-1].constant and call.arguments[-1].number,
    )
    operation = compiled(body, operands, result, model.flushes(call))
    emit = builder.emit_elementwise if model.elementwise else builder.emit
    emit(operation, arguments, call.result)


def _modelled_intrinsic(builder: Builder, call: IntrinsicCall, model: PythonModel) -> None:
    def operation(scope: Scope, *values: Value) -> Sequence[Value]:
        results = model.function(call, scope, *values)
        return (results,) if isinstance(results, Value) else results or ()

    builder.emit_elementwise(operation, call.arguments, call.result, model.role)
    if model.waits:
        builder.split_block()
