"""Translate the instructions that compute a value within each lane."""

from collections.abc import Callable, Sequence

import numpy as np

from devlibs.simulate.intrinsics.inexact import relaxed_quotient
from devlibs.simulate.machine import native
from devlibs.simulate.machine.operations import NONE_FLUSHED, comparison, compiled
from devlibs.simulate.machine.scope import Operation, Scope
from devlibs.simulate.reading.datatypes import (
    I1,
    Scalar,
    SequenceType,
    Struct,
    Type,
    Vector,
    scalar_of,
)
from devlibs.simulate.reading.reader import Operand, Reader, null_of
from devlibs.simulate.translation.builder import Builder, copy
from devlibs.simulate.values import Value, choose, joint_taint

Translator = Callable[[Builder, str, Reader], None]

_DIVISIONS = ("udiv", "sdiv", "urem", "srem")
# An operand with this value decides the result alone, so the other may be undefined.
_ABSORBING = {"and": 0, "mul": 0, "or": -1}


def shaped_like(model: Type, element: Scalar) -> Type:
    return Vector(element, model.count) if isinstance(model, Vector) else element


def _two_operands(reader: Reader) -> tuple[Operand, Operand]:
    left = reader.operand()
    reader.take()
    return left, reader.value(left.type)


def _binary(builder: Builder, opcode: str, reader: Reader) -> None:
    builder.flags = reader.keywords()
    left, right = _two_operands(reader)
    leaf = scalar_of(left.type)
    kind = leaf.spelling
    if opcode == "fdiv" and builder.is_relaxed(leaf):
        divide = relaxed_quotient(kind in builder.flushed, not builder.allows_approximation)
        builder.emit_elementwise(divide, (left, right), left.type)
        return
    body = f"%result = {opcode} {kind} %a, %b"
    if opcode == "frem" and builder.allows_approximation:
        body = f"""%quotient = fdiv {kind} %a, %b
            %whole = call {kind} @llvm.trunc({kind} %quotient)
            %negated = fneg {kind} %whole
            %result = call {kind} @llvm.fma({kind} %negated, {kind} %b, {kind} %a)"""
    if opcode in _DIVISIONS:
        # The host traps where a GPU does not, and inactive lanes divide too.
        overflowing = -1 << leaf.bits - 1
        body = f"""%zero = icmp eq {kind} %b, 0
            %least = icmp eq {kind} %a, {overflowing}
            %negates = icmp eq {kind} %b, {-1 if opcode[0] == "s" else 0}
            %overflows = and i1 %least, %negates
            %traps = or i1 %zero, %overflows
            %divisor = select i1 %traps, {kind} 1, {kind} %b
            %result = {opcode} {kind} %a, %divisor"""
    operation = compiled(
        body, (leaf, leaf), leaf, builder.flushed if leaf.is_float else NONE_FLUSHED
    )
    if opcode in _DIVISIONS:
        operation = _undefined_for_zero_divisor(operation)
    elif opcode in _ABSORBING and leaf.size <= 8:
        operation = _absorbing(operation, leaf.wrap(_ABSORBING[opcode]))
    builder.emit_elementwise(operation, (left, right), left.type)


def _undefined_for_zero_divisor(divide: Operation) -> Operation:
    def checked(scope: Scope, left: Value, right: Value) -> Sequence[Value]:
        (quotient,) = divide(scope, left, right)
        by_zero = right.data == right.zeros().data
        return [scope.undefine(quotient, by_zero, "the result of a division by zero")]

    return checked


def _absorbing(combine: Operation, decisive: int) -> Operation:
    def absorb(scope: Scope, *operands: Value) -> Sequence[Value]:
        (result,) = combine(scope, *operands)
        if result.taint is not None:
            for data, taint in operands:
                decides = data == decisive if taint is None else (data == decisive) & (taint == 0)
                result = choose(decides, Value(data), result)
        return [result]

    return absorb


def _negate(builder: Builder, opcode: str, reader: Reader) -> None:
    reader.keywords()
    operand = reader.operand()
    leaf = scalar_of(operand.type)
    operation = compiled(f"%result = fneg {leaf.spelling} %a", (leaf,), leaf)
    builder.emit_elementwise(operation, (operand,), operand.type)


def _compare(builder: Builder, opcode: str, reader: Reader) -> None:
    predicate = reader.keywords()[-1]
    left, right = _two_operands(reader)
    operation = comparison(opcode, predicate, scalar_of(left.type), builder.flushed)
    builder.emit_elementwise(operation, (left, right), shaped_like(left.type, I1))


def _cast(builder: Builder, opcode: str, reader: Reader) -> None:
    reader.keywords()
    operand, _, result = reader.operand(), reader.take(), reader.type()
    if opcode == "bitcast":
        body = f"%result = bitcast {native.spelling(operand.type)} %a to {native.spelling(result)}"
        builder.emit(compiled(body, (operand.type,), result), (operand,), result)
        return
    source, target = scalar_of(operand.type), scalar_of(result)
    old, new = source.spelling, target.spelling
    resize = "bitcast" if old == new else "zext" if source.bits < target.bits else "trunc"
    if opcode == "addrspacecast":
        body = f"""%resized = {resize} {old} %a to {new}
            %null = icmp eq {old} %a, {source.signed(null_of(source))}
            %result = select i1 %null, {new} {target.signed(null_of(target))}, {new} %resized"""
    elif opcode in ("fptosi", "fptoui"):  # GPUs saturate.
        body = f"%result = call {new} @llvm.{opcode}.sat({old} %a)"
    elif opcode in ("ptrtoint", "ptrtoaddr", "inttoptr"):
        body = f"%result = {resize} {old} %a to {new}"
    else:
        body = f"%result = {opcode} {old} %a to {new}"
    flushed = builder.flushed if opcode in ("fpext", "fptrunc") else NONE_FLUSHED
    builder.emit_elementwise(compiled(body, (source,), target, flushed), (operand,), result)


def _choose(scope: Scope, condition: Value, *arms: Value) -> Sequence[Value]:
    half = len(arms) // 2
    chosen = (choose(condition.data, *pair) for pair in zip(arms[:half], arms[half:], strict=True))
    return [Value(value.data, joint_taint((value, condition))) for value in chosen]


def _select(builder: Builder, opcode: str, reader: Reader) -> None:
    reader.keywords()
    operands = reader.operands()
    builder.emit_elementwise(_choose, operands, operands[1].type)


def _freeze(builder: Builder, opcode: str, reader: Reader) -> None:
    # The taint stays: a frozen value is fixed, but no more meaningful.
    operand = reader.operand()
    builder.emit(copy, (operand,), operand.type)


def _pick_element(scope: Scope, index: Value, *elements: Value) -> Sequence[Value]:
    picked = scope.undefine(elements[0], index.data >= len(elements), "an element out of range")
    for position, element in enumerate(elements):
        picked = choose(index.data == position, element, picked)
    return [Value(picked.data, joint_taint((picked, index)))]


def _replace_element(scope: Scope, index: Value, new: Value, *elements: Value) -> Sequence[Value]:
    return [
        _choose(scope, Value(np.equal(index.data, position), index.taint), new, element)[0]
        for position, element in enumerate(elements)
    ]


def _extract_element(builder: Builder, opcode: str, reader: Reader) -> None:
    vector, index = reader.operands()
    element = scalar_of(vector.type)
    if index.constant is None or index.number >= len(vector.type.leaves):
        builder.emit(_pick_element, (index, vector), element)
    else:
        builder.add_step(copy, [builder.registers(vector)[index.number]], builder.results(element))


def _insert_element(builder: Builder, opcode: str, reader: Reader) -> None:
    vector, new, index = reader.operands()
    builder.emit(_replace_element, (index, new, vector), vector.type)


def _shuffle(builder: Builder, opcode: str, reader: Reader) -> None:
    left, right, selection = reader.operands()
    assert selection.constant is not None
    pool = builder.all_registers((left, right))
    picked = [pool[index % len(pool)] for index in selection.constant]  # Poison may pick any.
    builder.add_step(copy, picked, builder.results(Vector(scalar_of(left.type), len(picked))))


def _member(aggregate: Type, reader: Reader) -> tuple[Type, slice]:
    """The type that the remaining indices lead to, and its place among the leaves."""
    start = 0
    while reader.more():
        index = int(reader.take())
        if isinstance(aggregate, Struct):
            start += sum(len(field.leaves) for field in aggregate.fields[:index])
            aggregate = aggregate.fields[index]
        elif isinstance(aggregate, SequenceType):
            aggregate = aggregate.element
            start += index * len(aggregate.leaves)
    return aggregate, slice(start, start + len(aggregate.leaves))


def _extract_value(builder: Builder, opcode: str, reader: Reader) -> None:
    aggregate = reader.operand()
    member, place = _member(aggregate.type, reader)
    builder.add_step(copy, builder.registers(aggregate)[place], builder.results(member))


def _insert_value(builder: Builder, opcode: str, reader: Reader) -> None:
    aggregate, _, new = reader.operand(), reader.take(), reader.operand()
    leaves = builder.registers(aggregate).copy()
    leaves[_member(aggregate.type, reader)[1]] = builder.registers(new)
    builder.add_step(copy, leaves, builder.results(aggregate.type))


_BINARY = "add sub mul udiv sdiv urem srem shl lshr ashr and or xor fadd fsub fmul fdiv frem"
_CASTS = (
    "trunc zext sext fptrunc fpext fptoui fptosi uitofp sitofp ptrtoint ptrtoaddr inttoptr "
    "bitcast addrspacecast"
)
TRANSLATORS: dict[str, Translator] = {
    **dict.fromkeys(_BINARY.split(), _binary),
    **dict.fromkeys(_CASTS.split(), _cast),
    "fneg": _negate,
    "icmp": _compare,
    "fcmp": _compare,
    "select": _select,
    "freeze": _freeze,
    "extractelement": _extract_element,
    "insertelement": _insert_element,
    "shufflevector": _shuffle,
    "extractvalue": _extract_value,
    "insertvalue": _insert_value,
}
