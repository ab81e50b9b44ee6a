"""The lanes that execute an instruction together, and the checks on what they do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from devlibs.simulate.batch import Batch
from devlibs.simulate.errors import LaneError
from devlibs.simulate.values import Array, Mask, Value, all_of, any_of, joint_taint


class Scope:
    def __init__(self, batch: Batch, active: Mask, recursion: int = 0) -> None:
        self.batch = batch
        self.active = active
        self.everyone = all_of(active)
        self.recursion = recursion
        self.instruction = ""
        self._outer: Scope | None = None

    @cached_property
    def whole_wave(self) -> Scope:
        """The same waves with every lane enabled."""
        widened = self.over(self.batch.whole_waves(self.active))
        # A copy, as a cycle would keep every finished batch until the next garbage collection.
        widened._outer = self.over(self.active)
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


# An operation takes a scope and its operands' leaves, and gives its result's leaves.
Operation = Callable[..., Sequence[Value]]
