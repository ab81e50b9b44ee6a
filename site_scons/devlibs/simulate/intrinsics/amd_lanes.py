"""AMD's votes, lane reads, reductions, whole-wave mode, and the permutes that go through LDS."""

import re

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics import lanes
from devlibs.simulate.intrinsics.registry import IntrinsicCall, intrinsic
from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.machine.operations import comparison
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.reading.datatypes import scalar_of
from devlibs.simulate.values import Array, Value, choose, derived

# In the order of LLVM's numbers for them.
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true"
_INTEGER_PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle"
_PREDICATES = {
    "fcmp": dict(enumerate(_FLOAT_PREDICATES.split())),
    "icmp": dict(enumerate(_INTEGER_PREDICATES.split(), start=32)),
}
_BPERMUTE_INACTIVE = f'{lanes.INACTIVE} (hardware gives 0, as does allow=["inactive_bpermute"])'


@intrinsic(r"amdgcn\.ballot")
def _ballot(call: IntrinsicCall, scope: Scope, predicate: Value) -> Value:
    votes = lanes.ballot(scope, predicate)
    return call.returns(votes.data, votes)


@intrinsic(r"amdgcn\.([if]cmp)")
def _compare(call: IntrinsicCall, scope: Scope, left: Value, right: Value, _: Value) -> Value:
    opcode, type_ = call.match[1], scalar_of(call.arguments[0].type)
    predicate = _PREDICATES[opcode].get(call.immediate(2))
    if predicate is None:
        raise SimulationError(f"{call.immediate(2)} is not a predicate of {opcode}")
    (holds,) = comparison(opcode, predicate, type_, call.flushed)(scope, left, right)
    return _ballot(call, scope, holds)


@intrinsic("read_register")
def _read_register(call: IntrinsicCall, scope: Scope) -> Value:
    node = call.kernel.program.module.lines.get(str(call.arguments[0].name), "")
    register = re.search(r'"exec(_lo|_hi)?"', node)
    if register is None:
        raise SimulationError(f"of the registers, the simulator models only exec, not {node}")
    return call.returns(lanes.bits_of(scope, scope.active) >> (32 if register[1] == "_hi" else 0))


@intrinsic(r"amdgcn\.inverse\.ballot")
def _inverse_ballot(call: IntrinsicCall, scope: Scope, mask: Value) -> Value:
    mask = lanes.uniform(scope, mask, "the mask")
    return derived(mask.data & lanes.lane_bit(scope) != 0, mask)


@intrinsic(r"amdgcn\.mbcnt\.(lo|hi)")
def _count_lower_lanes(call: IntrinsicCall, scope: Scope, mask: Value, addend: Value) -> Value:
    lower = (lanes.lane_bit(scope) - 1) >> (32 if call.match[1] == "hi" else 0)
    return call.returns(np.bitwise_count(lower & mask.data) + addend.data, mask, addend)


@intrinsic(r"amdgcn\.readfirstlane")
def _read_first_lane(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    return value.at(scope.first_active)


@intrinsic(r"amdgcn\.readlane")
def _read_lane(call: IntrinsicCall, scope: Scope, value: Value, lane: Value) -> Value:
    return _shuffle(call, scope, value, lanes.uniform(scope, lane, "which lane to read"))


@intrinsic(r"amdgcn\.writelane")
def _write_lane(call: IntrinsicCall, scope: Scope, value: Value, lane: Value, old: Value) -> Value:
    lane = lanes.uniform(scope, lane, "which lane to write")
    value = lanes.uniform(scope, value, "the value to write")
    merged = choose(scope.batch.lane == lane.data % scope.batch.wave, value, old)
    return derived(merged.data, merged, lane)


@intrinsic(r"amdgcn\.wave\.reduce\.([uf]?)(add|sub|min|max|and|or|xor)")
def _reduce(call: IntrinsicCall, scope: Scope, value: Value, strategy: Value) -> Value:
    prefix, operator = call.match.groups()
    total = lanes.reduce(scope, value, operator.replace("sub", "add"), is_signed=prefix != "u")
    return derived(0 - total.data, total) if operator == "sub" else total


@intrinsic(r"amdgcn\.set\.inactive", WholeWaveRole.OPENS)
def _set_inactive(call: IntrinsicCall, scope: Scope, value: Value, inactive: Value) -> Value:
    return choose(scope.outer.active, value, inactive)


@intrinsic(r"amdgcn\.(strict\.)?wwm", WholeWaveRole.CLOSES)
def _leave_whole_wave(call: IntrinsicCall, scope: Scope, value: Value) -> Value:
    return value


@intrinsic(r"amdgcn\.wave\.shuffle")
def _shuffle(call: IntrinsicCall, scope: Scope, value: Value, lane: Value) -> Value:
    found = lanes.read(scope, value, lane.data % scope.batch.wave)
    return derived(found.data, found, lane)


def _addressed_lane(call: IntrinsicCall, scope: Scope, address: Value) -> Array:
    """In wave64, gfx10 and gfx11 permute each half of the wave by itself."""
    reach = 32 if call.kernel.generation in (10, 11) else scope.batch.wave
    lane: Array = (scope.batch.lane & -reach) + (address.data >> 2) % reach
    return lane


@intrinsic(r"amdgcn\.ds\.bpermute(\.fi\.b32)?")
def _backward_permute(call: IntrinsicCall, scope: Scope, address: Value, value: Value) -> Value:
    source = _addressed_lane(call, scope, address)
    if call.match[1]:
        call.kernel.require("gfx12-insts", call.name)
        found = lanes.read(scope, value, source)
    elif "inactive_bpermute" in scope.batch.launch.allow:
        found = lanes.read_or(scope, value, source, value.zeros())
    else:
        found = lanes.read(scope, value, source, _BPERMUTE_INACTIVE)
    return derived(found.data, found, address)


@intrinsic(r"amdgcn\.ds\.permute")
def _forward_permute(call: IntrinsicCall, scope: Scope, address: Value, value: Value) -> Value:
    scope.use("picks a lane to send to by", address)
    destination = scope.batch.first_of_wave + _addressed_lane(call, scope, address)
    sender = np.full(scope.batch.size, -1)
    np.maximum.at(sender, scope.pack(destination), scope.lanes)  # The highest lane wins.
    return choose(sender >= 0, value.at(sender), value.zeros())


@intrinsic(r"amdgcn\.ds\.swizzle")
def _swizzle(call: IntrinsicCall, scope: Scope, value: Value, _: Value) -> Value:
    pattern, lane = call.immediate(1) & 0xFFFF, scope.batch.lane
    low, middle, high = (pattern >> shift & 31 for shift in (0, 5, 10))
    if pattern < 0x8000:
        source = (lane & low | middle) ^ high
    elif pattern < 0xC000 or call.kernel.generation < 9:
        source = lanes.quad_permutation(lane, pattern)
    elif pattern < 0xE000:
        source = lane & low | (lane + (-middle if high & 1 else middle)) & ~low
    else:  # The butterflies of an FFT.
        mirrored = sum((lane >> bit & 1) << 4 - bit for bit in range(5))
        source = mirrored >> low.bit_count() | lane & low
    return lanes.read_or(scope, value, lane & 32 | source & 31, value.zeros())
