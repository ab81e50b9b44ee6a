"""LLVM's target-independent intrinsics."""

from collections.abc import Iterator

import numpy as np

from devlibs.simulate.errors import LaneError
from devlibs.simulate.intrinsics.registry import (
    IntrinsicCall,
    IrTemplate,
    by_mode,
    calling,
    intrinsic,
    register,
)
from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.machine.memory import Bytes
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Value, derived

_EXACT = (
    r"bitreverse|bswap|ctpop|fsh[lr]|[su](?:min|max|cmp)|[su](?:add|sub|shl)\.sat|fabs|copysign"
    r"|[su](?:add|sub|mul)\.with\.overflow|fpto[su]i\.sat"
)
_FLOATING = (
    "sqrt|fma|ldexp|frexp|modf|floor|ceil|trunc|rint|nearbyint|round|roundeven|l?lrint|l?lround"
    "|minimum|maximum|minimumnum|maximumnum|canonicalize"
)
register(f"({_EXACT})", IrTemplate(calling("{0}")))
register(f"({_FLOATING})", IrTemplate(calling("{0}"), by_mode))
register("fmuladd", IrTemplate(calling("fma"), by_mode))
# GPUs order -0 before +0, which these leave open.
register("(min|max)num", IrTemplate(calling("{0}imumnum"), by_mode))
register(
    "(abs|ctlz|cttz)", IrTemplate("%result = call {result} @llvm.{0}({operands}, i1 0)", operands=1)
)
register(
    r"is\.fpclass",
    IrTemplate("%result = call i1 @llvm.is.fpclass({operands}, i32 {immediate})", operands=1),
)
register(r"(vector\.reduce\.[a-z]+)", IrTemplate(calling("{0}"), by_mode, elementwise=False))


@intrinsic(
    r"lifetime\.(start|end)|assume|experimental\.noalias\.scope\.decl|sideeffect|donothing"
    r"|invariant\.end|prefetch|fake\.use",
    WholeWaveRole.EFFECT,
)
def hint(call: IntrinsicCall, scope: Scope, *arguments: Value) -> None:
    """These inform the optimiser or the hardware's scheduling, and change no result."""


@intrinsic(r"expect(\.with\.probability)?|(launder|strip)\.invariant\.group|arithmetic\.fence")
def _identity(call: IntrinsicCall, scope: Scope, value: Value, *hints: Value) -> Value:
    return value


@intrinsic(r"is\.constant")
def _is_constant(call: IntrinsicCall, scope: Scope, *leaves: Value) -> Value:
    return Value(np.full(scope.batch.size, call.arguments[0].constant is not None))


@intrinsic("ptrmask")
def _mask_pointer(call: IntrinsicCall, scope: Scope, pointer: Value, mask: Value) -> Value:
    return derived(pointer.data & mask.data, pointer, mask)


@intrinsic("(debug|ubsan)?trap", WholeWaveRole.EFFECT)
def _trap(call: IntrinsicCall, scope: Scope, *kind: Value) -> None:
    raise LaneError(int(scope.lanes[0]), "traps")


def _by_length(scope: Scope, length: Value) -> Iterator[tuple[Scope, int]]:
    scope.use("takes a length from", length)
    for size in np.unique(scope.pack(length.data)):
        if size:
            yield scope.over(scope.active & (length.data == size)), int(size)


@intrinsic(r"mem(cpy|move)(\.inline)?", WholeWaveRole.EFFECT)
def _copy(
    call: IntrinsicCall, scope: Scope, to: Value, source: Value, length: Value, _: Value
) -> None:
    memory = scope.memory
    for lanes, size in _by_length(scope, length):
        memory.write(lanes, to, memory.read(lanes, source, size))


@intrinsic(r"memset(\.inline)?", WholeWaveRole.EFFECT)
def _fill(
    call: IntrinsicCall, scope: Scope, to: Value, byte: Value, length: Value, _: Value
) -> None:
    for lanes, size in _by_length(scope, length):
        scope.memory.check(lanes, to, size, "writes")
        rows = lanes.pack(byte.data)[:, None].repeat(size, axis=1)
        taint = None if byte.taint is None else lanes.pack(byte.taint)[:, None].repeat(size, axis=1)
        scope.memory.write(lanes, to, Bytes(rows, taint))
