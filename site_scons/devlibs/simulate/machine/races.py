"""Find missing barriers: two waves that touch a byte of local memory between the same barriers.

Waves mostly advance together here, which would otherwise hide exactly these faults.
"""

import numpy as np

from devlibs.simulate.errors import LaneError
from devlibs.simulate.machine.active import ActiveLanes
from devlibs.simulate.machine.batch import Batch
from devlibs.simulate.machine.rows import Rows
from devlibs.simulate.values import Array, Mask

_NOBODY, _SEVERAL = 0, 255
_MOST_PENDING_READS = 64


class RaceDetector:
    """Remembers which wave read, and which wrote, each byte of one allocation."""

    def __init__(self, batch: Batch, name: str, size: int) -> None:
        self._name = name
        self._wave = (batch.index_in_group // batch.wave + 1).astype(np.uint8)
        self._readers = np.zeros(size, np.uint8)
        self._writers = np.zeros(size, np.uint8)
        self._has_readers = self._has_writers = False
        # Reads matter only to a later write, and a barrier usually comes first.
        self._pending_reads: list[tuple[Array, Rows]] = []

    def forget(self, groups: Mask) -> None:
        if not groups.all():
            self._mark_readers()
            for record in (self._readers, self._writers):
                record.reshape(len(groups), -1)[groups] = _NOBODY
            return
        self._pending_reads.clear()
        if self._has_readers:
            self._readers.fill(_NOBODY)
        if self._has_writers:
            self._writers.fill(_NOBODY)
        self._has_readers = self._has_writers = False

    def note_read(
        self, scope: ActiveLanes, lanes: Array, rows: Rows, taint: Array, *, atomic: bool
    ) -> None:
        """Taints what races, because the optimiser may hoist a load whose result goes unused."""
        if self._has_writers:
            racing = _others(rows.get(self._writers), self._wave_of_each_byte(lanes, rows))
            if racing.any():
                taint[racing] = scope.taint_for(
                    f"a value from a race: another wave wrote it to {self._name} "
                    "with no barrier in between"
                )
        if not atomic:
            self._pending_reads.append((lanes, rows))
            if len(self._pending_reads) == _MOST_PENDING_READS:
                self._mark_readers()

    def write(self, lanes: Array, rows: Rows, memory: Array, data: Array) -> None:
        """Stores the data. Writing what is already there races with nothing."""
        self._mark_readers()
        wave = self._wave_of_each_byte(lanes, rows)
        touched = _others(rows.get(self._readers), wave) | _others(rows.get(self._writers), wave)
        racing = touched & (rows.get(memory) != data)
        rows.put(memory, data)
        rows.put(self._writers, wave)
        self._has_writers = True
        racing |= (rows.get(self._writers) != wave) & (rows.get(memory) != data)
        if racing.any():
            raise LaneError(
                int(lanes[racing.any(axis=1).argmax()]),
                f"is in a race: it writes bytes of {self._name} that another wave reads or writes "
                "with no barrier in between",
            )

    def _mark_readers(self) -> None:
        while self._pending_reads:
            lanes, rows = self._pending_reads.pop()
            readers = self._wave_of_each_byte(lanes, rows)
            readers[_others(rows.get(self._readers), readers)] = _SEVERAL
            rows.put(self._readers, readers)
            # Of the waves that read a byte together, only one has left its mark.
            row, column = divmod(np.flatnonzero(rows.get(self._readers) != readers), rows.size)
            self._readers[rows.starts[row] + column] = _SEVERAL
            self._has_readers = True

    def _wave_of_each_byte(self, lanes: Array, rows: Rows) -> Array:
        """In full, because NumPy is slow to broadcast along so short an axis."""
        return self._wave.take(lanes).repeat(rows.size).reshape(-1, rows.size)


def _others(record: Array, wave: Array) -> Mask:
    others: Mask = (record != _NOBODY) & (record != wave)
    return others
