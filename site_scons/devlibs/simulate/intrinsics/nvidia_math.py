"""NVIDIA's arithmetic instructions, as far as libdevice's common functions use them."""

from collections.abc import Sequence

import numpy as np

from devlibs.simulate.intrinsics.approximations import approximate
from devlibs.simulate.intrinsics.inexact import relaxed_quotient
from devlibs.simulate.intrinsics.registry import (
    IntrinsicCall,
    IrTemplate,
    calling,
    intrinsic,
    register,
)
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Array, Value, derived, flush_denormals, joined

_FTZ = r"(?:\.ftz)?"
_FLOAT = rf"{_FTZ}\.[fd]"
_ROUNDINGS = {"rn": "roundeven", "rz": "trunc", "rm": "floor", "rp": "ceil"}


def _by_name(call: IntrinsicCall) -> frozenset[str]:
    return frozenset({"float"} if ".ftz" in call.name else ())


_TEMPLATES = {
    rf"(add|mul|div)\.rn{_FLOAT}": "%result = f{0} {first} %a, %b",
    rf"rcp\.rn{_FLOAT}": "%result = fdiv {first} 1.0, %a",
    rf"(fma|sqrt)\.rn{_FLOAT}": calling("{0}"),
    rf"(sqrt|floor|ceil|trunc){_FLOAT}": calling("{0}"),
    rf"round{_FLOAT}": calling("roundeven"),
    rf"fabs{_FTZ}": calling("fabs"),
    rf"f(min|max){_FLOAT}": calling("{0}imumnum"),
    rf"saturate{_FLOAT}": """%low = call {first} @llvm.maximumnum({first} %a, {first} 0.0)
        %result = call {first} @llvm.minimumnum({first} %low, {first} 1.0)""",
    rf"d2f\.rn{_FTZ}": "%result = fptrunc double %a to float",
    r"(?:i|ll)2[fd]\.rn": "%result = sitofp {first} %a to {result}",
    r"u(?:i|ll)2[fd]\.rn": "%result = uitofp {first} %a to {result}",
}
for _mode, _rounding in _ROUNDINGS.items():
    for _integer, _sign in (("", "s"), ("u", "u")):
        _TEMPLATES[rf"[fd]2{_integer}(?:i|ll)\.{_mode}{_FTZ}"] = (
            f"%whole = call {{first}} @llvm.{_rounding}({{operands}})\n"
            f"%result = call {{result}} @llvm.fpto{_sign}i.sat({{first}} %whole)"
        )
for _integer, _extend in (("", "sext"), ("u", "zext")):
    for _suffix, _bits in (("i", 32), ("ll", 64)):
        _TEMPLATES[rf"mulhi\.{_integer}{_suffix}"] = f"""%left = {_extend} {{first}} %a to i128
            %right = {_extend} {{first}} %b to i128
            %product = mul i128 %left, %right
            %high = lshr i128 %product, {_bits}
            %result = trunc i128 %high to {{result}}"""
for _pattern, _template in _TEMPLATES.items():
    register(rf"nvvm\.{_pattern}", IrTemplate(_template, _by_name))


@intrinsic(r"nvvm\.(rcp|sqrt|rsqrt|ex2|lg2|sin|cos|tanh)\.approx(\.ftz)?(?:\.[fd]|(?=\.f32))")
def _approximation(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    function = {"ex2": "exp2", "lg2": "log2"}.get(call.match[1], call.match[1])
    flush = bool(call.match[2])
    # With .ftz, the f64 forms work on the high word alone.
    unused = 32 if flush and value.data.dtype == np.float64 else 0
    return approximate(scope, function, value, flush=flush, unused_bits=unused)


@intrinsic(r"nvvm\.div\.(approx|full)(\.ftz)?(?:\.f)?")
def _quotient(call: IntrinsicCall, scope: Scope, left: Value, right: Value) -> Sequence[Value]:
    return relaxed_quotient(bool(call.match[2]), call.match[1] == "full")(scope, left, right)


@intrinsic(r"nvvm\.(add|mul|fma)\.(rz|rm|rp)(\.ftz)?\.f")
def _directed(call: IntrinsicCall, scope: Scope, *operands: Value) -> Value:
    operator, mode, flush = call.match.groups()
    a, b, *c = (
        (flush_denormals(data) if flush else data).astype(np.float64) for data, _ in operands
    )
    # A product of floats is exact in a double, so each of the three is one sum to round.
    left, right = (a, b) if operator == "add" else (a * b, c[0] if c else np.copysign(0, a * b))
    result = _rounded_sum(left, right, mode)
    return derived(flush_denormals(result) if flush else result, *operands)


def _rounded_sum(left: Array, right: Array, mode: str) -> Array:
    total = -(-left - right) if mode == "rm" else left + right  # Downwards, x - x is -0.
    part = total - left
    lost = (left - (total - part)) + (right - part)
    nearest = total.astype(np.float32)
    excess = (nearest - total) - lost
    direction = {"rp": 1.0, "rm": -1.0, "rz": -np.sign(total)}[mode]
    stepped = np.nextafter(nearest, np.float32(np.inf * direction))
    return np.where(excess * direction < 0, stepped, nearest)


@intrinsic(r"nvvm\.prmt")
def _permute_bytes(
    call: IntrinsicCall, scope: Scope, low: Value, high: Value, selectors: Value
) -> Value:
    """Three bits of each selector pick a byte, and the fourth asks for its sign instead."""
    pair, result = joined(high, low), np.zeros(scope.batch.size, np.uint64)
    for position in range(4):
        selector = selectors.data >> 4 * position
        byte = pair >> 8 * (selector & 7) & 0xFF
        result |= np.where(selector & 8, (byte >> 7) * 0xFF, byte) << 8 * position
    return call.returns(result, low, high, selectors)


@intrinsic(r"nvvm\.d2i\.(lo|hi)")
def _half_of_double(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    return call.returns(value.data.view(np.uint64) >> (32 if call.match[1] == "hi" else 0), value)


@intrinsic(r"nvvm\.lohi\.i2d")
def _double_of_halves(call: IntrinsicCall, scope: Scope, low: Value, high: Value) -> Value:
    return derived(joined(high, low).view(np.float64), low, high)
