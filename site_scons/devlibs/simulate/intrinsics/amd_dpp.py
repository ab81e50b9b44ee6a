"""AMD's fixed lane patterns: DPP and the permlane instructions. A row is 16 lanes, a bank 4."""

from functools import cache

import numpy as np

from devlibs.simulate.intrinsics import lanes
from devlibs.simulate.intrinsics.registry import IntrinsicCall, intrinsic
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Array, Mask, Value, choose, derived

_NO_SOURCE = -1
_UNWRITTEN = f"{lanes.INACTIVE}, or from beyond the row, with no old value to fall back on"


@cache
def _pattern(control: int) -> Array:
    """The lane that each of 64 reads. A control that the processor lacks never gets here."""
    lane = np.arange(64)
    row, column, amount = lane & ~15, lane & 15, control & 15
    if control < 0x100:
        return lanes.quad_permutation(lane, control)
    patterns = {
        0x100: np.where(column + amount < 16, lane + amount, _NO_SOURCE),  # row_shl
        0x110: np.where(column >= amount, lane - amount, _NO_SOURCE),  # row_shr
        0x120: row | (column - amount) & 15,  # row_ror
        0x130: np.where(lane < 63, lane + 1, _NO_SOURCE),  # wave_shl:1
        0x134: (lane + 1) & 63,  # wave_rol:1
        0x138: np.where(lane > 0, lane - 1, _NO_SOURCE),  # wave_shr:1
        0x13C: (lane - 1) & 63,  # wave_ror:1
        0x140: lane ^ 15,  # row_mirror
        0x141: lane ^ 7,  # row_half_mirror
        0x142: np.where(lane >= 16, row - 1, _NO_SOURCE),  # row_bcast:15
        0x143: np.where(lane >= 32, 31, _NO_SOURCE),  # row_bcast:31
        0x150: row | amount,  # row_share, which gfx90a calls row_newbcast
        0x160: lane ^ amount,  # row_xmask
    }
    source: Array = patterns[control if control in patterns else control - amount]
    return source


def _merge(scope: Scope, written: Mask, new: Value, old: Value | None) -> Value:
    if old is None:
        junk = Value(np.roll(new.data, 1))
        return scope.undefine(choose(written, new, junk), ~written, _UNWRITTEN)
    return choose(written, new, old)


def _old(call: IntrinsicCall, old: Value) -> Value | None:
    return None if call.arguments[0].undefined else old


def _dpp(call: IntrinsicCall, scope: Scope, old: Value | None, value: Value) -> Value:
    control, row_mask, bank_mask, zero_fill = (each.number for each in call.arguments[-4:])
    lane = scope.batch.lane
    source = _pattern(control)[lane]
    found, active = lanes.fetch(scope, value, np.maximum(source, 0))
    valid = active & (source != _NO_SOURCE)
    enabled = (row_mask >> (lane >> 4)) & (bank_mask >> (lane >> 2 & 3)) & 1 == 1
    if zero_fill:
        return _merge(scope, enabled, choose(valid, found, value.zeros()), old)
    return _merge(scope, enabled & valid, found, old)


@intrinsic(r"amdgcn\.update\.dpp")
def _update_dpp(
    call: IntrinsicCall, scope: Scope, old: Value, value: Value, *controls: Value
) -> Value:
    return _dpp(call, scope, _old(call, old), value)


@intrinsic(r"amdgcn\.mov\.dpp")
def _move_dpp(call: IntrinsicCall, scope: Scope, value: Value, *controls: Value) -> Value:
    return _dpp(call, scope, None, value)


@intrinsic(r"amdgcn\.mov\.dpp8")
def _move_dpp8(call: IntrinsicCall, scope: Scope, value: Value, _: Value) -> Value:
    lane = scope.batch.lane
    source = lane & ~7 | call.immediate(1) >> 3 * (lane & 7) & 7
    return lanes.read_or(scope, value, source, value.zeros())


@intrinsic(r"amdgcn\.permlane(x?)16(\.var)?")
def _permute_rows(
    call: IntrinsicCall, scope: Scope, old: Value, value: Value, *rest: Value
) -> Value:
    lane = scope.batch.lane
    if call.match[2]:
        selectors = [rest[0]]
        column = rest[0].data & 15
    else:
        selectors = [lanes.uniform(scope, each, "the lane selectors") for each in rest[:2]]
        column = np.where(lane & 8, selectors[1].data, selectors[0].data) >> 4 * (lane & 7) & 15
    source = (lane & ~15 ^ (16 if call.match[1] else 0)) | column
    fetch_inactive, zero_fill = call.immediate(-2), call.immediate(-1)
    if fetch_inactive:
        found = lanes.read(scope, value, source)
    elif zero_fill:
        found = lanes.read_or(scope, value, source, value.zeros())
    else:
        fetched, active = lanes.fetch(scope, value, source)
        found = _merge(scope, active, fetched, _old(call, old))
    return derived(found.data, found, *selectors)


@intrinsic(r"amdgcn\.permlane64")
def _swap_halves(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    return lanes.read(scope, value, scope.batch.lane ^ 32) if scope.batch.wave == 64 else value


@intrinsic(r"amdgcn\.permlane(16|32)\.swap")
def _swap_rows(
    call: IntrinsicCall, scope: Scope, first: Value, second: Value, *_: Value
) -> list[Value]:
    """The odd groups of lanes in the first operand change places with the even in the second."""
    width = int(call.match[1])
    partner, odd = scope.batch.lane ^ width, scope.batch.lane & width != 0

    def from_partner(value: Value) -> Value:
        if call.immediate(3) and not call.immediate(2):
            return lanes.read_or(scope, value, partner, value.zeros())
        return lanes.read(scope, value, partner)

    return [choose(odd, from_partner(second), first), choose(odd, second, from_partner(first))]
