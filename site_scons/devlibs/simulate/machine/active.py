"""The lanes that execute an instruction together, and the checks on what they do."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from devlibs.simulate.errors import LaneError
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.values import Array, Mask, Value, all_of, any_of, joint_taint


class ActiveLanes:
    def __init__(self, batch: Batch, active: Mask) -> None:
        self.batch = batch
        self.active = active
        self.everyone = all_of(active)
        self.instruction = ""

    @cached_property
    def lanes(self) -> Array:
        return self.batch.index if self.everyone else self.active.nonzero()[0]

    @cached_property
    def first_active(self) -> Array:
        """For each lane, the first active one of its wave."""
        batch = self.batch
        first: Array = batch.first_of_wave + batch.spread(batch.by_wave(self.active).argmax(axis=1))
        return first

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
        if not any_of(lanes & self.active):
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
        if any_of(guilty):
            lane = int(guilty.argmax())
            raise LaneError(lane, deed(lane))
