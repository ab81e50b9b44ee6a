"""What an AMD kernel can ask about its place in the grid, and its barriers."""

import numpy as np

from devlibs.simulate.errors import SimulationError
from devlibs.simulate.intrinsics.generic import hint
from devlibs.simulate.intrinsics.registry import IntrinsicCall, intrinsic
from devlibs.simulate.machine.code import WholeWaveRole
from devlibs.simulate.machine.scope import Scope
from devlibs.simulate.reading import addresses
from devlibs.simulate.reading.datatypes import I32, I64
from devlibs.simulate.values import Value, derived

_WORKGROUP_BARRIER = -1
_SEGMENTS = {
    "dispatch": addresses.DISPATCH_PACKET,
    "implicitarg": addresses.IMPLICIT_ARGUMENTS,
    "kernarg.segment": addresses.KERNEL_ARGUMENTS,
}

intrinsic(
    r"amdgcn\.(wave\.barrier|sched\.(group\.)?barrier|iglp\.opt"
    r"|s\.(sleep|nop|setprio|waitcnt|wait\.[a-z]+cnt))",
    WholeWaveRole.EFFECT,
)(hint)


@intrinsic(r"amdgcn\.work(item|group)\.id\.([xyz])")
def _identifier(call: IntrinsicCall, scope: Scope) -> Value:
    ids = scope.batch.local_id if call.match[1] == "item" else scope.batch.group_id
    return call.returns(ids("xyz".index(call.match[2])))


@intrinsic(r"amdgcn\.wave\.id")
def _wave_id(call: IntrinsicCall, scope: Scope) -> Value:
    call.kernel.require("gfx12-insts", call.name)
    return call.returns(scope.batch.index_in_group // scope.batch.wave)


@intrinsic(r"amdgcn\.wavefrontsize")
def _wave_size(call: IntrinsicCall, scope: Scope) -> Value:
    return scope.batch.constant(I32, scope.batch.wave)


@intrinsic(r"amdgcn\.groupstaticsize")
def _static_local_size(call: IntrinsicCall, scope: Scope) -> Value:
    return scope.batch.constant(I32, call.kernel.static_local)


@intrinsic(r"amdgcn\.(dispatch|implicitarg|kernarg\.segment)\.ptr")
def _segment(call: IntrinsicCall, scope: Scope) -> Value:
    return scope.batch.constant(I64, _SEGMENTS[call.match[1]])


@intrinsic(r"amdgcn\.is\.(shared|private)")
def _is_in_space(call: IntrinsicCall, scope: Scope, pointer: Value) -> Value:
    region = addresses.LOCAL if call.match[1] == "shared" else addresses.PRIVATE
    return derived(region.holds(pointer.data), pointer)


@intrinsic(r"amdgcn\.s\.barrier", WholeWaveRole.EFFECT, waits=True)
def _barrier(call: IntrinsicCall, scope: Scope) -> None:
    scope.barriers.meet(scope)


@intrinsic(r"amdgcn\.s\.barrier\.(signal|wait)", WholeWaveRole.EFFECT, waits=True)
def _half_of_barrier(call: IntrinsicCall, scope: Scope, which: Value) -> None:
    if which.data[0] != np.array(_WORKGROUP_BARRIER).astype(which.data.dtype):
        raise SimulationError("the simulator models only the workgroup's barrier, which is -1")
    barriers = scope.barriers
    (barriers.signal if call.match[1] == "signal" else barriers.wait)(scope)
