"""AMD's arithmetic instructions that have no generic counterpart."""

from functools import cache

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics.approximations import approximate
from devlibs.simulate.intrinsics.registry import (
    IntrinsicCall,
    IrTemplate,
    by_mode,
    intrinsic,
    register,
)
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.reading.datatypes import scalar_of
from devlibs.simulate.values import Array, Value, derived, flush_denormals, joined, signed

_NAMES = {"rsq": "rsqrt", "log": "log2", "sin": "sin_turns", "cos": "cos_turns"}
_UNUSED_IN_F64 = 29  # v_rcp, v_rsq and v_sqrt have the precision of f32.
_TWO_OVER_PI_BITS = 1201
_LAST_TURN_BEFORE_GFX9 = 256

register(
    r"amdgcn\.fmed3",
    IrTemplate(
        """%low = call {result} @llvm.minimumnum({result} %a, {result} %b)
        %high = call {result} @llvm.maximumnum({result} %a, {result} %b)
        %capped = call {result} @llvm.minimumnum({result} %high, {result} %c)
        %median = call {result} @llvm.maximumnum({result} %low, {result} %capped)
        %least = call {result} @llvm.minimumnum({result} %low, {result} %c)
        %nan.ab = fcmp uno {result} %a, %b
        %nan.c = fcmp uno {result} %c, %c
        %nan = or i1 %nan.ab, %nan.c
        %result = select i1 %nan, {result} %least, {result} %median""",
        by_mode,
    ),
)


def _in_mode(call: IntrinsicCall, value: Value) -> Array:
    flushes = scalar_of(call.arguments[0].type).spelling in call.flushed
    return flush_denormals(value.data) if flushes else value.data


@intrinsic(r"amdgcn\.(rcp|rsq|sqrt|exp2|log|sin|cos|tanh)")
def _transcendental(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    name, type_ = call.match[1], scalar_of(call.result).spelling
    if type_ == "bfloat":
        raise SimulationError(f"the simulator does not model the intrinsic {call.name}")
    if name == "tanh":
        call.kernel.require("tanh-insts", call.name)
    # In f32 these five flush whatever the mode, which is why libraries scale around them.
    always = type_ == "float" and name not in ("sin", "cos", "tanh")
    flush, unused = always or type_ in call.flushed, _UNUSED_IN_F64 * (type_ == "double")
    result = approximate(scope, _NAMES.get(name, name), value, flush=flush, unused_bits=unused)
    if name in ("sin", "cos") and call.kernel.generation < 9:
        beyond = np.abs(value.data) > _LAST_TURN_BEFORE_GFX9
        return scope.undefine(result, beyond, f"the {name} of more than 256 turns")
    return result


@intrinsic(r"amdgcn\.fract")
def _fraction(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    data = _in_mode(call, value)
    below_one = np.nextafter(data.dtype.type(1), 0)
    return derived(np.minimum(data - np.floor(data), below_one), value)


@intrinsic(r"amdgcn\.frexp\.(mant|exp)")
def _frexp(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    data = _in_mode(call, value)
    mantissa, exponent = np.frexp(data)
    wanted = mantissa if call.match[1] == "mant" else np.where(np.isfinite(data), exponent, 0)
    return call.returns(wanted, value)


@intrinsic(r"amdgcn\.class")
def _classify(call: IntrinsicCall, scope: Scope, value: Value, classes: Value) -> Value:
    data, facts = value.data, np.finfo(value.data.dtype)
    size = np.abs(data)
    rank = (size > 0).astype(int) + (size >= facts.tiny) + np.isinf(size)
    quiet = signed(data) >> facts.nmant - 1 & 1
    # Signalling NaN, quiet NaN, then from minus infinity to plus infinity.
    bit = np.where(np.isnan(data), quiet, np.where(np.signbit(data), 5 - rank, 6 + rank))
    return derived(classes.data >> bit & 1 == 1, value, classes)


@intrinsic(r"amdgcn\.fmul\.legacy")
def _legacy_product(call: IntrinsicCall, scope: Scope, left: Value, right: Value) -> Value:
    a, b = _in_mode(call, left), _in_mode(call, right)
    product = Value(np.where((a == 0) | (b == 0), 0, a * b))
    return derived(_in_mode(call, product), left, right)


@cache
def _two_over_pi() -> int:
    """The leading bits of 2/pi as an integer, by Machin's formula."""
    one = 1 << _TWO_OVER_PI_BITS + 64

    def arctangent_of_inverse(n: int) -> int:
        odd_numbers = range(1, _TWO_OVER_PI_BITS, 2)
        return sum((-1) ** (k // 2) * (one // (k * n**k)) for k in odd_numbers)

    pi = 16 * arctangent_of_inverse(5) - 4 * arctangent_of_inverse(239)
    return (2 * one << _TWO_OVER_PI_BITS) // pi


@intrinsic(r"amdgcn\.trig\.preop(?=\.f64)")
def _segment_of_two_over_pi(
    call: IntrinsicCall, scope: Scope, value: Value, segment: Value
) -> Value:
    """53 bits of 2/pi, skipping those that only add whole turns to the product with the value."""
    exponent = signed(value.data) >> 52 & 0x7FF
    shift = (segment.data & 31) * 53 + np.maximum(exponent - 1077, 0)
    shifts, which = np.unique(shift, return_inverse=True)
    digits = [(_two_over_pi() << int(n) + 53 >> _TWO_OVER_PI_BITS) % (1 << 53) for n in shifts]
    scale = np.where(exponent >= 1968, 128, 0) - 53 - shift
    return derived(np.ldexp(np.array(digits, np.float64)[which], scale), value, segment)


@intrinsic(r"amdgcn\.([su])bfe(?=\.i32)")
def _bit_field(
    call: IntrinsicCall, scope: Scope, value: Value, offset: Value, width: Value
) -> Value:
    is_signed = call.match[1] == "s"
    source = (signed(value.data) if is_signed else value.data).astype(np.int64)
    span = np.int64(1) << (width.data & 31)
    field = source >> (offset.data & 31) & span - 1
    if is_signed:
        field -= 2 * (field & span >> 1)
    return call.returns(field, value, offset, width)


@intrinsic(r"amdgcn\.alignbyte")
def _align_bytes(call: IntrinsicCall, scope: Scope, high: Value, low: Value, count: Value) -> Value:
    return call.returns(joined(high, low) >> 8 * (count.data & 3), high, low, count)


@intrinsic(r"amdgcn\.perm")
def _permute_bytes(
    call: IntrinsicCall, scope: Scope, high: Value, low: Value, selectors: Value
) -> Value:
    pair, result = joined(high, low), np.zeros(scope.batch.size, np.uint64)
    for shift in range(0, 32, 8):
        selector = selectors.data >> shift & 0xFF
        sign = pair >> 16 * (selector & 3) + 15 & 1
        choices = [pair >> 8 * (selector & 7) & 0xFF, sign * 0xFF, np.zeros_like(pair)]
        result |= np.select([selector < 8, selector < 12, selector == 12], choices, 0xFF) << shift
    return call.returns(result, high, low, selectors)


@intrinsic(r"amdgcn\.mul(hi)?\.([iu])24")
def _multiply_24(call: IntrinsicCall, scope: Scope, left: Value, right: Value) -> Value:
    a, b = (
        (signed(data << 8) if call.match[2] == "i" else data << 8).astype(np.int64) >> 8
        for data in (left.data, right.data)
    )
    return call.returns(a * b >> (32 if call.match[1] else 0), left, right)
