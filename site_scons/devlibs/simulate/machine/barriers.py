"""Workgroup barriers. As in hardware, it is waves that arrive and wait, at whichever barrier."""

import numpy as np

from devlibs.simulate.errors import LaneError
from devlibs.simulate.machine.active import ActiveLanes
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.machine.memory import Memory
from devlibs.simulate.values import Array, Mask

_NEVER_AWAITED = 1 << 40
_WAIVER = 'hardware may tolerate this: pass allow=["divergent_barrier"] to do the same'


class Barriers:
    def __init__(self, batch: Batch, memory: Memory) -> None:
        self._batch = batch
        self._memory = memory
        self._lenient = "divergent_barrier" in batch.launch.allow
        self._signals = np.where(self._waves(batch.exists), 0, _NEVER_AWAITED)
        self._waits = np.zeros_like(self._signals)
        self._completed = np.zeros(len(batch.groups), int)
        self.waiting: Mask | None = None

    def meet(self, scope: ActiveLanes) -> None:
        self.signal(scope)
        self.wait(scope)

    def signal(self, scope: ActiveLanes) -> None:
        if not self._lenient and not scope.everyone:
            absent = self._batch.whole_waves(self._batch.exists & ~scope.active)
            deed = f"reaches a barrier without the rest of its wave\n  {_WAIVER}"
            scope.forbid(absent, lambda _: deed)
        self._signals += self._waves(scope.active)
        self._update()

    def wait(self, scope: ActiveLanes) -> None:
        self._waits += self._waves(scope.active)
        self._update()

    def resolve_stall(self) -> None:
        """Every wave that has not ended is waiting. Lets them go on, or fails."""
        assert self.waiting is not None
        unfinished = self._batch.running
        ended = ~self._waves(unfinished)
        hopeless = (self._waits > self._signals) & ~ended
        if hopeless.any():
            lane = int(hopeless.argmax()) * self._batch.wave
            raise LaneError(lane, "is in a deadlock: it waits at a barrier that it never signalled")
        if not self._lenient:
            raise LaneError(
                int((self.waiting & unfinished).argmax()),
                f"is in a deadlock: other waves ended without reaching its barrier\n  {_WAIVER}",
            )
        self._signals[ended] = _NEVER_AWAITED
        self._update()

    def _waves(self, lanes: Mask) -> Array:
        """Which waves have one of the lanes, in a row for each workgroup."""
        batch = self._batch
        return np.reshape(batch.wave_bits(lanes) != 0, (-1, batch.waves_per_group))

    def _update(self) -> None:
        completed = self._signals.min(axis=1)
        self._memory.synchronise(completed > self._completed)
        self._completed = completed
        waiting = self._waits > completed[:, None]
        self.waiting = self._batch.spread(waiting.ravel()) if waiting.any() else None
