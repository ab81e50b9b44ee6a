"""A batch of workgroups that run side by side, and the view of it that an instruction gets.

Lanes are numbered through the batch. Each workgroup is padded to whole waves with lanes that do
not exist and so are never active.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from math import prod
from typing import TYPE_CHECKING

import numpy as np

from devlibs.simulate.datatypes import Scalar, align_up
from devlibs.simulate.errors import LaneError
from devlibs.simulate.launch import Grid, Launch
from devlibs.simulate.values import Array, Mask, Value, joint_taint

if TYPE_CHECKING:
    from devlibs.simulate.barriers import Barriers
    from devlibs.simulate.memory import Memory

_MOST_CAUSES = 254


class Batch:
    memory: Memory
    barriers: Barriers

    def __init__(self, launch: Launch, grid: Grid, wave: int, groups: range) -> None:
        self.launch = launch
        self.grid = grid
        self.wave = wave
        self.groups = groups
        self.lanes_per_group = align_up(prod(grid.group_size), wave)
        self.waves_per_group = self.lanes_per_group // wave
        self.size = self.lanes_per_group * len(groups)
        self.index = np.arange(self.size)
        self.lane = self.index & (wave - 1)
        self.first_of_wave = self.index - self.lane
        self.group = np.arange(len(groups)).repeat(self.lanes_per_group)
        self.index_in_group = self.index - self.group * self.lanes_per_group
        self.exists: Mask = self.index_in_group < self._group_sizes.prod(axis=0)[self.group]
        self.ended = np.zeros(self.size, bool)
        self._constants: dict[tuple[str, int], Value] = {}
        self._causes: dict[str, int] = {}

    @cached_property
    def _group_ids(self) -> Array:
        numbers = np.arange(self.groups.start, self.groups.stop)
        return np.array(np.unravel_index(numbers, self.grid.groups, order="F"))

    @cached_property
    def _group_sizes(self) -> Array:
        nominal, total = np.array([self.grid.group_size, self.grid.global_size])[:, :, None]
        sizes: Array = np.minimum(nominal, total - self._group_ids * nominal)
        return sizes

    def group_id(self, axis: int) -> Array:
        return np.repeat(self._group_ids[axis], self.lanes_per_group)

    def group_size(self, axis: int) -> Array:
        return np.repeat(self._group_sizes[axis], self.lanes_per_group)

    def local_id(self, axis: int) -> Array:
        ids: Array = self.index_in_group
        for lower in range(axis):
            ids = ids // self.group_size(lower)
        remainder: Array = ids % self.group_size(axis)
        return remainder

    def describe(self, lane: int) -> str:
        rank = self.grid.dimensions
        item, group = (
            ",".join(str(ids(axis)[lane]) for axis in range(rank))
            for ids in (self.local_id, self.group_id)
        )
        return f"lane {self.lane[lane]} (work-item {item} of workgroup {group})"

    def constant(self, type_: Scalar, bits: int) -> Value:
        key = (type_.spelling, bits)
        if key not in self._constants:
            one = np.frombuffer(bits.to_bytes(type_.size, "little"), type_.dtype)
            self._constants[key] = Value(one.repeat(self.size))
        return self._constants[key]

    def taint_for(self, cause: str) -> np.uint8:
        if len(self._causes) >= _MOST_CAUSES and cause not in self._causes:
            cause = "an undefined value"
        return np.uint8(self._causes.setdefault(cause, len(self._causes) + 1))

    def cause_of(self, taint: int) -> str:
        return list(self._causes)[taint - 1]

    def by_wave(self, data: Array) -> Array:
        return data.reshape(-1, self.wave)

    def spread(self, one_for_each_wave: Array) -> Array:
        return one_for_each_wave.repeat(self.wave)

    def wave_bits(self, mask: Mask) -> Array:
        """The mask as one integer for each wave."""
        return np.packbits(mask, bitorder="little").view(f"<u{self.wave // 8}")

    def whole_waves(self, mask: Mask) -> Mask:
        """Every lane of each wave that has a lane in the mask."""
        return self.spread(self.wave_bits(mask) != 0)


class Scope:
    """The lanes that execute an instruction together."""

    def __init__(self, batch: Batch, active: Mask, recursion: int = 0) -> None:
        self.batch = batch
        self.active = active
        self.everyone = bool(active.all())
        self.recursion = recursion
        self.instruction = ""
        self._outer: Scope | None = None

    @cached_property
    def whole_wave(self) -> Scope:
        """The same waves with every lane enabled."""
        widened = self.over(self.batch.whole_waves(self.active))
        widened._outer = self
        return widened

    @property
    def outer(self) -> Scope:
        """The lanes that are active outside whole-wave mode."""
        return self._outer or self

    @cached_property
    def lanes(self) -> Array:
        return self.batch.index if self.everyone else self.active.nonzero()[0]

    @cached_property
    def first_active(self) -> Array:
        """For each lane, the first active one of its wave."""
        batch = self.batch
        first: Array = batch.first_of_wave + batch.spread(batch.by_wave(self.active).argmax(axis=1))
        return first

    def over(self, active: Mask) -> Scope:
        scope = Scope(self.batch, active, self.recursion)
        scope.instruction = self.instruction
        return scope

    def pack(self, data: Array) -> Array:
        """Only the active lanes' elements."""
        return data if self.everyone else data[self.lanes]

    def unpack(self, packed: Array) -> Array:
        if self.everyone:
            return packed
        data = np.zeros(self.batch.size, packed.dtype)
        data[self.lanes] = packed
        return data

    def taint_for(self, cause: str) -> np.uint8:
        return self.batch.taint_for(f"{cause}\n  from: {self.instruction}")

    def undefine(self, value: Value, lanes: Mask, cause: str) -> Value:
        if not (lanes & self.active).any():
            return value
        sound = np.uint8(0) if value.taint is None else value.taint
        return Value(value.data, np.where(lanes, self.taint_for(cause), sound))

    def use(self, verb: str, *values: Value) -> None:
        """Fails if an active lane depends on an undefined value."""
        taint = joint_taint(values)
        if taint is not None:
            self.forbid(taint != 0, lambda lane: f"{verb} {self.batch.cause_of(taint[lane])}")

    def forbid(self, lanes: Mask, deed: Callable[[int], str]) -> None:
        guilty = lanes & self.active
        if guilty.any():
            lane = int(guilty.argmax())
            raise LaneError(lane, deed(lane))


# An operation takes a scope and its operands' leaves, and gives its result's leaves.
Operation = Callable[..., Sequence[Value]]
