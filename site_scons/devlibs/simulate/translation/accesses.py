"""Translate the instructions that address, read and write memory."""

from collections.abc import Sequence

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.machine import native
from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.machine.memory import Bytes
from devlibs.simulate.machine.scope import Operation, Scope
from devlibs.simulate.reading.datatypes import (
    I1,
    I64,
    Struct,
    Type,
    Vector,
    item_of,
    scalar_of,
    stored_size,
)
from devlibs.simulate.reading.reader import Operand, Reader, split_offset
from devlibs.simulate.translation.arithmetic import Translator, shaped_like
from devlibs.simulate.translation.builder import Builder
from devlibs.simulate.values import Array, Value, derived, signed


def _address(builder: Builder, opcode: str, reader: Reader) -> None:
    reader.keywords()
    indexed, _ = reader.type(), reader.take()
    base, *indices = reader.operands()
    fixed, scaled = split_offset(indexed, indices)
    strides = [stride for _, stride in scaled]

    def offset(scope: Scope, pointer: Value, *variables: Value) -> Sequence[Value]:
        address = pointer.data.astype(np.int64) + fixed
        for variable, stride in zip(variables, strides, strict=True):
            address += signed(variable.data).astype(np.int64, copy=False) * stride
        return [derived(address.astype(pointer.data.dtype), pointer, *variables)]

    operands = [base, *(index for index, _ in scaled)]
    shape = next((each.type for each in operands if isinstance(each.type, Vector)), base.type)
    builder.emit_elementwise(offset, operands, shaped_like(shape, scalar_of(base.type)))


def _allocate(builder: Builder, opcode: str, reader: Reader) -> None:
    reader.keywords()
    size, address_space = reader.type().size, 0
    while reader.more():
        if reader.accept("align"):
            reader.take()
        elif reader.peek() == "addrspace":
            address_space = reader.address_space()
        else:
            size *= reader.operand().number
    pointer = builder.kernel.program.pointer_type(address_space)
    builder.emit(_private_variable(builder, pointer, size), (), pointer)


def _private_variable(builder: Builder, pointer: Type, size: int) -> Operation:
    name = f"the private variable {builder.result_name} of @{builder.function.name}"

    def allocate(scope: Scope) -> Sequence[Value]:
        address = scope.memory.private((name, scope.recursion), name, size)
        return [scope.batch.constant(scalar_of(pointer), address)]

    return allocate


def copy_on_entry(builder: Builder, parameter: Operand, size: int) -> None:
    """A byval parameter points at the callee's own copy."""
    allocate = _private_variable(builder, parameter.type, size)

    def duplicate(scope: Scope, original: Value) -> Sequence[Value]:
        (own,) = allocate(scope)
        if size:
            scope.memory.write(scope, own, scope.memory.read(scope, original, size))
        return [own]

    builder.emit(duplicate, (parameter,), parameter.type, WholeWaveRole.EFFECT)


def _size_in_memory(type_: Type) -> int:
    if not type_.leaves or (isinstance(type_, Vector) and type_.element.bits % 8):
        raise SimulationError("the simulator does not model this type in memory")
    return stored_size(type_)


def _field(rows: Array, part: slice) -> Array:
    """Some bytes of each row as one item, which NumPy copies much faster than byte by byte."""
    return rows[:, part].view(item_of(part.stop - part.start))


def _load(builder: Builder, opcode: str, reader: Reader) -> None:
    atomic = bool(reader.keywords())  # Volatile accesses are exempt from races as well.
    type_, _, pointer = reader.type(), reader.take(), reader.operand()
    size = _size_in_memory(type_)

    def load(scope: Scope, address: Value) -> Sequence[Value]:
        rows, taints = scope.memory.read(scope, address, size, atomic=atomic)
        values = []
        for offset, leaf in type_.leaves:
            part = slice(offset, offset + leaf.stored_size)
            raw = _field(rows, part).copy().view(np.uint8).reshape(len(rows), -1)
            if leaf.bits < leaf.size * 8:
                keep = np.frombuffer(leaf.wrap(-1).to_bytes(leaf.size, "little"), np.uint8)
                raw = np.pad(raw, ((0, 0), (0, leaf.size - leaf.stored_size))) & keep
            taint = None if taints is None else scope.unpack(taints[:, part].max(axis=1))
            values.append(Value(scope.unpack(raw.view(leaf.dtype).ravel()), taint))
        return values

    builder.emit(load, (pointer,), type_, WholeWaveRole.EFFECT)


def _store(builder: Builder, opcode: str, reader: Reader) -> None:
    atomic = bool(reader.keywords())
    stored, _, pointer = reader.operand(), reader.take(), reader.operand()
    size = _size_in_memory(stored.type)

    def store(scope: Scope, address: Value, *values: Value) -> Sequence[Value]:
        rows = np.zeros((len(scope.lanes), size), np.uint8)
        taints = None
        for (offset, leaf), (data, taint) in zip(stored.type.leaves, values, strict=True):
            part = slice(offset, offset + leaf.stored_size)
            raw = scope.pack(data).view(np.uint8).reshape(-1, leaf.size)
            _field(rows, part)[...] = _field(raw, slice(0, leaf.stored_size))
            if taint is not None:
                taints = np.zeros_like(rows) if taints is None else taints
                taints[:, part] = scope.pack(taint)[:, None]
        scope.memory.write(scope, address, Bytes(rows, taints), atomic=atomic)
        return ()

    builder.emit(store, (pointer, stored), role=WholeWaveRole.EFFECT)


def _atomic(builder: Builder, opcode: str, reader: Reader) -> None:
    words = reader.keywords()
    pointer, *values = reader.operands()
    type_ = values[0].type
    kind, size = native.spelling(type_), _size_in_memory(type_)
    if opcode == "cmpxchg":
        result: Type = Struct((type_, I1))
        update = f"cmpxchg ptr %host, {kind} %b, {kind} %c monotonic monotonic"
    else:
        result, update = type_, f"atomicrmw {words[-1]} ptr %host, {kind} %b monotonic"
    # The loop takes the lanes in turn, which settles the order of those that share an address.
    body = f"%host = inttoptr i64 %a to ptr\n%result = {update}"
    loop = native.loop(body, (I64, *(value.type for value in values)), result)

    def modify(scope: Scope, address: Value, *operands: Value) -> Sequence[Value]:
        memory = scope.memory
        old, taint = memory.read(scope, address, size, atomic=True)
        if taint is not None:
            scope.use("atomically updates", Value(old, scope.unpack(taint.max(axis=1))))
        scope.use("atomically stores", *operands)
        hosts = memory.host_addresses(scope, address, size)
        packed = [scope.pack(operand.data) for operand in operands]
        return [Value(scope.unpack(data)) for data in loop([hosts, *packed])]

    builder.emit(modify, (pointer, *values), result, WholeWaveRole.EFFECT)


def _fence(builder: Builder, opcode: str, reader: Reader) -> None:
    """Simulated memory is sequentially consistent already."""


TRANSLATORS: dict[str, Translator] = {
    "getelementptr": _address,
    "alloca": _allocate,
    "load": _load,
    "store": _store,
    "atomicrmw": _atomic,
    "cmpxchg": _atomic,
    "fence": _fence,
}
