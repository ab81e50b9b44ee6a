"""All that a step can reach: the lanes that run it, their memory and their barriers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property

from devlibs.simulate.machine.active import ActiveLanes
from devlibs.simulate.machine.barriers import Barriers
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.machine.memory import Memory
from devlibs.simulate.values import Mask, Value


class Scope(ActiveLanes):
    def __init__(
        self, batch: Batch, active: Mask, memory: Memory, barriers: Barriers, recursion: int
    ) -> None:
        super().__init__(batch, active)
        self.memory = memory
        self.barriers = barriers
        self.recursion = recursion  # How many calls of this function are open around this one.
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

    def over(self, active: Mask) -> Scope:
        scope = Scope(self.batch, active, self.memory, self.barriers, self.recursion)
        scope.instruction = self.instruction
        return scope


# An operation takes a scope and its operands' leaves, and gives its result's leaves.
Operation = Callable[..., Sequence[Value]]
