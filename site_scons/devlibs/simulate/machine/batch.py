"""A batch of workgroups that run side by side.

Lanes are numbered through the batch. Each workgroup is padded to whole waves with lanes that do
not exist and so are never active.
"""

from functools import cached_property
from math import prod

import numpy as np

from devlibs.simulate.launch import Grid, Launch
from devlibs.simulate.reading.datatypes import Scalar, align_up
from devlibs.simulate.values import Array, Mask, Value

_MOST_CAUSES = 254


class Batch:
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
        self.running = self.exists.copy()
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
