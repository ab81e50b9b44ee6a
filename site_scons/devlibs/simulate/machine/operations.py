"""Steps that compute within each lane, through a loop that LLVM compiles for the host."""

from collections.abc import Sequence

from devlibs.simulate.machine import native
from devlibs.simulate.machine.scope import Operation, Scope
from devlibs.simulate.reading.datatypes import I1, Scalar, Type
from devlibs.simulate.values import Value, joint_taint

NONE_FLUSHED: frozenset[str] = frozenset()


def compiled(
    body: str, operands: Sequence[Type], result: Type, flushed: frozenset[str] = NONE_FLUSHED
) -> Operation:
    """An operation that LLVM computes. Flags such as nsw and nnan are dropped, as GPUs do."""
    loop = native.loop(body, tuple(operands), result, flushed)

    def compute(scope: Scope, *values: Value) -> Sequence[Value]:
        taint = joint_taint(values)
        return [Value(data, taint) for data in loop([value.data for value in values])]

    return compute


def comparison(opcode: str, predicate: str, leaf: Scalar, flushed: frozenset[str]) -> Operation:
    body = f"%result = {opcode} {predicate} {leaf.spelling} %a, %b"
    return compiled(body, (leaf, leaf), I1, flushed if leaf.is_float else NONE_FLUSHED)
