"""Find missing barriers: two waves that touch a byte of local memory between the same barriers.

Waves mostly advance together here, which would otherwise hide exactly these faults.
"""

import numpy as np

from devlibs.simulate.batch import Batch, Scope
from devlibs.simulate.errors import LaneError
from devlibs.simulate.rows import Rows
from devlibs.simulate.values import Array, Mask

_NOBODY, _SEVERAL = 0, 255


class RaceDetector:
    """Remembers which wave read, and which wrote, each byte of one allocation."""

    def __init__(self, batch: Batch, name: str, size: int) -> None:
        self._name = name
        self._wave = (batch.index_in_group // batch.wave + 1).astype(np.uint8)
        self._readers = np.zeros(size, np.uint8)
        self._writers = np.zeros(size, np.uint8)

    def forget(self, groups: Mask) -> None:
        for record in (self._readers, self._writers):
            record.reshape(len(groups), -1)[groups] = _NOBODY

    def note_read(
        self, scope: Scope, lanes: Array, rows: Rows, taint: Array, *, atomic: bool
    ) -> None:
        """Taints what races, because the optimiser may hoist a load whose result goes unused."""
        wave = self._wave[lanes, None]
        racing = _others(rows.get(self._writers), wave)
        if racing.any():
            taint[racing] = scope.taint_for(
                f"a value from a race: another wave wrote it to {self._name} "
                "with no barrier in between"
            )
        if not atomic:
            readers = np.where(_others(rows.get(self._readers), wave), np.uint8(_SEVERAL), wave)
            rows.put(self._readers, readers)
            # Of the waves that read a byte just now, only one has left its mark.
            row, column = (rows.get(self._readers) != readers).nonzero()
            self._readers[rows.starts[row] + column] = _SEVERAL

    def write(self, lanes: Array, rows: Rows, memory: Array, data: Array) -> None:
        """Stores the data. Writing what is already there races with nothing."""
        wave = self._wave[lanes, None]
        touched = _others(rows.get(self._readers), wave) | _others(rows.get(self._writers), wave)
        racing = touched & (rows.get(memory) != data)
        rows.put(memory, data)
        rows.put(self._writers, np.broadcast_to(wave, data.shape))
        racing |= (rows.get(self._writers) != wave) & (rows.get(memory) != data)
        if racing.any():
            raise LaneError(
                int(lanes[racing.any(axis=1).argmax()]),
                f"is in a race: it writes bytes of {self._name} that another wave reads or writes "
                "with no barrier in between",
            )


def _others(record: Array, wave: Array) -> Mask:
    others: Mask = (record != _NOBODY) & (record != wave)
    return others
