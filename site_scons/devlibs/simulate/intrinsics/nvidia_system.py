"""NVIDIA's special registers, address space queries and block-wide barriers."""

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics.generic import hint
from devlibs.simulate.intrinsics.lanes import lane_bit
from devlibs.simulate.intrinsics.registry import IntrinsicCall, intrinsic
from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.reading import addresses
from devlibs.simulate.reading.datatypes import I32
from devlibs.simulate.values import Value, derived

_REGISTER = r"nvvm\.read\.ptx\.sreg\."

intrinsic(r"nvvm\.(membar\.(cta|gl|sys)|nanosleep)", WholeWaveRole.EFFECT)(hint)


@intrinsic(_REGISTER + r"(n?tid|n?ctaid)\.([xyz])")
def _grid_register(call: IntrinsicCall, scope: Scope) -> Value:
    batch, name, axis = scope.batch, call.match[1], "xyz".index(call.match[2])
    if name == "nctaid":
        return batch.constant(I32, batch.grid.groups[axis])
    read = {"tid": batch.local_id, "ntid": batch.group_size, "ctaid": batch.group_id}[name]
    return call.returns(read(axis))


@intrinsic(_REGISTER + "(warpsize|dynamic_smem_size)")
def _size_register(call: IntrinsicCall, scope: Scope) -> Value:
    batch = scope.batch
    size = batch.wave if call.match[1] == "warpsize" else batch.launch.dynamic_local
    return batch.constant(I32, size)


@intrinsic(_REGISTER + "laneid")
def _lane_register(call: IntrinsicCall, scope: Scope) -> Value:
    return call.returns(scope.batch.lane)


@intrinsic(_REGISTER + r"lanemask\.(eq|lt|le|gt|ge)")
def _lane_mask_register(call: IntrinsicCall, scope: Scope) -> Value:
    own = lane_bit(scope)
    below = own - 1
    masks = {"eq": own, "lt": below, "le": below | own, "ge": ~below, "gt": ~(below | own)}
    return call.returns(masks[call.match[1]])


@intrinsic(r"nvvm\.isspacep\.(shared|local|global)")
def _is_in_space(call: IntrinsicCall, scope: Scope, pointer: Value) -> Value:
    shared, local = addresses.LOCAL.holds(pointer.data), addresses.PRIVATE.holds(pointer.data)
    spaces = {"shared": shared, "local": local, "global": ~(shared | local)}
    return derived(spaces[call.match[1]], pointer)


@intrinsic(r"nvvm\.barrier\.cta\.sync(\.aligned)?\.all", WholeWaveRole.EFFECT, waits=True)
def _barrier(call: IntrinsicCall, scope: Scope, number: Value) -> None:
    if scope.pack(number.data).any():
        raise SimulationError("the simulator models only barrier 0")
    scope.barriers.meet(scope)


@intrinsic(
    r"nvvm\.barrier\.cta\.red\.(popc|and|or)(\.aligned)?\.all", WholeWaveRole.EFFECT, waits=True
)
def _counting_barrier(call: IntrinsicCall, scope: Scope, number: Value, predicate: Value) -> Value:
    batch = scope.batch
    scope.use("votes at a barrier with", predicate)
    votes, present, members = (
        np.bincount(batch.group, lanes)[batch.group]
        for lanes in (predicate.data & scope.active, scope.active, batch.exists)
    )
    scope.forbid(present != members, lambda _: "votes at a barrier without the rest of its block")
    _barrier(call, scope, number)
    return call.returns({"popc": votes, "and": votes == members, "or": votes > 0}[call.match[1]])
