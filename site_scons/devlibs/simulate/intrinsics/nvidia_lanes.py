"""NVIDIA's warp-level instructions. Each names the lanes that take part in a member mask."""

from collections.abc import Callable, Iterator

import numpy as np

from devlibs.simulate.intrinsics import lanes
from devlibs.simulate.intrinsics.registry import IntrinsicCall, intrinsic
from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.values import Array, Value, choose, derived

_FIRST_WITH_REDUX = 800


def _teams(scope: Scope, members: Value) -> Iterator[Scope]:
    """Splits the active lanes by their masks, at most one mask in each warp at a time."""
    scope.use("takes a member mask from", members)
    mask, batch = members.data, scope.batch
    scope.forbid(
        mask & lanes.lane_bit(scope) == 0,
        lambda lane: f"is not in its own member mask {mask[lane]:#010x}",
    )
    expected = mask & lanes.bits_of(scope, batch.running)
    rest = scope
    while rest.active.any():
        team = scope.over(rest.active & (mask == mask[rest.first_active]))
        _require_all(team, mask, expected & ~lanes.bits_of(scope, team.active))
        yield team
        rest = scope.over(rest.active & ~team.active)


def _require_all(team: Scope, mask: Array, absent: Array) -> None:
    team.forbid(
        absent != 0,
        lambda lane: (
            f"is in a deadlock: of its member mask {mask[lane]:#010x}, the lanes "
            f"{absent[lane]:#010x} are not at this instruction with the same mask"
        ),
    )


def _by_team(scope: Scope, members: Value, compute: Callable[[Scope], Value]) -> Value:
    result = None
    for team in _teams(scope, members):
        value = compute(team)
        result = value if result is None else choose(team.active, value, result)
    assert result is not None
    return result


@intrinsic(r"nvvm\.activemask")
def _active_mask(call: IntrinsicCall, scope: Scope) -> Value:
    return call.returns(lanes.bits_of(scope, scope.active))


@intrinsic(r"nvvm\.bar\.warp\.sync", WholeWaveRole.EFFECT)
def _synchronise(call: IntrinsicCall, scope: Scope, members: Value) -> None:
    _by_team(scope, members, lambda _: members)


@intrinsic(r"nvvm\.shfl\.sync\.(up|down|bfly|idx)\.[if]32(p?)")
def _shuffle(
    call: IntrinsicCall, scope: Scope, members: Value, value: Value, operand: Value, bounds: Value
) -> list[Value]:
    lane, amount = scope.batch.lane, operand.data & 31
    segment, clamp = bounds.data >> 8 & 31, bounds.data & 31
    limit = lane & segment | clamp & ~segment
    source = {
        "up": lane - amount,
        "down": lane + amount,
        "bfly": lane ^ amount,
        "idx": lane & segment | amount & ~segment,
    }[call.match[1]]
    in_range = source >= limit if call.match[1] == "up" else source <= limit
    source = np.where(in_range, source, lane)
    found = _by_team(scope, members, lambda team: lanes.read(team, value, source))
    results = [derived(found.data, found, operand, bounds), derived(in_range, operand, bounds)]
    return results if call.match[2] else results[:1]


@intrinsic(r"nvvm\.vote\.(all|any|uni|ballot)\.sync")
def _vote(call: IntrinsicCall, scope: Scope, members: Value, predicate: Value) -> Value:
    def count(team: Scope) -> Value:
        votes = lanes.ballot(team, predicate)
        every, none = votes.data == lanes.bits_of(team, team.active), votes.data == 0
        answers = {"all": every, "any": ~none, "uni": every | none, "ballot": votes.data}
        return call.returns(answers[call.match[1]], votes)

    return _by_team(scope, members, count)


def _peers(team: Scope, value: Value) -> Value:
    rows, active = team.batch.by_wave(value.data), team.batch.by_wave(team.active)
    equal = (rows[:, :, None] == rows[:, None, :]) & active[:, None, :]
    return Value(np.packbits(equal, bitorder="little").view("<u4"), lanes.wave_taint(team, value))


@intrinsic(r"nvvm\.match\.any\.sync")
def _match_any(call: IntrinsicCall, scope: Scope, members: Value, value: Value) -> Value:
    return _by_team(scope, members, lambda team: _peers(team, value))


@intrinsic(r"nvvm\.match\.all\.sync\.i(32|64)p")
def _match_all(call: IntrinsicCall, scope: Scope, members: Value, value: Value) -> list[Value]:
    peers = _match_any(call, scope, members, value)
    same = peers.data == members.data & lanes.bits_of(scope, scope.active)
    return [derived(peers.data * same, peers), derived(same, peers)]


@intrinsic(r"nvvm\.redux\.sync\.(u?)(add|min|max|and|or|xor)")
def _reduce(call: IntrinsicCall, scope: Scope, value: Value, members: Value) -> Value:
    if call.kernel.processor.isa_version < _FIRST_WITH_REDUX:
        raise call.kernel.lacks(call.name)
    unsigned, operator = call.match.groups()
    return _by_team(
        scope, members, lambda team: lanes.reduce(team, value, operator, is_signed=not unsigned)
    )
