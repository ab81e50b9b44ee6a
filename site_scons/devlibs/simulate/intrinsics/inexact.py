"""LLVM's elementary functions and relaxed division, as the back ends expand them.

`runtime.back_end` has refused what they cannot compile, or would approximate without leave.
"""

from collections.abc import Sequence
from math import e, log, log2, log10, pi

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics.approximations import approximate
from devlibs.simulate.intrinsics.registry import IntrinsicCall, intrinsic
from devlibs.simulate.machine.scope import Operation, Scope
from devlibs.simulate.reading.datatypes import scalar_of
from devlibs.simulate.values import Array, Value, derived, flush_denormals

# With `afn`, a back end scales the argument or the result of the nearest instruction.
_SCALED_ARGUMENT = {
    "sin": ("sin_turns", 1 / (2 * pi)),
    "cos": ("cos_turns", 1 / (2 * pi)),
    "exp": ("exp2", log2(e)),
    "exp10": ("exp2", log2(10)),
}
_SCALED_RESULT = {"log": log(2), "log10": log10(2)}


def _flushes(call: IntrinsicCall) -> bool:
    if (spelling := scalar_of(call.result).spelling) == "bfloat":
        raise SimulationError(f"the simulator does not model the intrinsic {call.name}")
    return spelling in call.flushed


def _times(value: Value, factor: float) -> Value:
    return Value(value.data * value.data.dtype.type(factor), value.taint)


@intrinsic("(exp|exp2|exp10|log|log2|log10|sin|cos|tanh)")
def _elementary(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    name, flush = call.match[1], _flushes(call)
    is_native = name in ("sin", "cos") and not call.kernel.architecture.counts_angles_in_turns
    if call.allows_approximation and not is_native:
        if name in _SCALED_ARGUMENT:
            instruction, factor = _SCALED_ARGUMENT[name]
            return approximate(scope, instruction, _times(value, factor), flush=flush)
        if name in _SCALED_RESULT:
            return _times(approximate(scope, "log2", value, flush=flush), _SCALED_RESULT[name])
    return approximate(scope, name, value, flush=flush)


@intrinsic("pow")
def _power(call: IntrinsicCall, scope: Scope, base: Value, exponent: Value) -> Value:
    """exp2(y * log2(x)) in f32, where zero times anything is zero. A negative x gives NaN."""
    flush = _flushes(call)
    logarithm = approximate(scope, "log2", Value(base.data.astype(np.float32)), flush=flush).data
    is_zero = (logarithm == 0) | (exponent.data == 0)
    product = np.where(is_zero, np.float32(0), logarithm * exponent.data)
    return call.returns(
        approximate(scope, "exp2", Value(product), flush=flush).data, base, exponent
    )


def relaxed_root(flush: bool) -> Operation:
    return lambda scope, value: [approximate(scope, "sqrt", value, flush=flush)]


def relaxed_quotient(flush: bool, keeps_range: bool) -> Operation:
    """The product with an approximate reciprocal, which may overflow unless it keeps the range."""

    def in_mode(data: Array) -> Array:
        return flush_denormals(data) if flush else data

    def divide(scope: Scope, left: Value, right: Value) -> Sequence[Value]:
        dividend, divisor = in_mode(left.data), in_mode(right.data)
        scale: Array | int = 0
        if keeps_range:
            (dividend, above), (divisor, below) = np.frexp(dividend), np.frexp(divisor)
            scale = above - below
        reciprocal = approximate(scope, "rcp", Value(divisor), flush=divisor.itemsize == 4).data
        return [derived(in_mode(np.ldexp(dividend * reciprocal, scale)), left, right)]

    return divide
