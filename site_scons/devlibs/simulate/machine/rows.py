"""Gather and scatter equally long runs of bytes, at any alignment."""

import numpy as np

from devlibs.simulate.reading.datatypes import item_of
from devlibs.simulate.values import Array


class Rows:
    def __init__(self, starts: Array, size: int) -> None:
        self.starts = starts
        self.size = size
        self._item = item_of(size)
        # NumPy moves aligned items several times faster than overlapping ones.
        aligned = size.bit_count() == 1 and not np.bitwise_or.reduce(starts) % size
        self._stride = size if aligned else 1
        self._positions = starts >> self._stride.bit_length() - 1

    def get(self, buffer: Array) -> Array:
        runs = self._runs(buffer)
        # `take` would first copy the whole of a view whose items overlap.
        found = runs.take(self._positions) if runs.flags.c_contiguous else runs[self._positions]
        rows: Array = found.view(np.uint8).reshape(-1, self.size)
        return rows

    def put(self, buffer: Array, rows: Array) -> None:
        self._runs(buffer)[self._positions] = np.ascontiguousarray(rows).view(self._item).ravel()

    def _runs(self, buffer: Array) -> Array:
        """A view with an element wherever a row may start, so that a row moves as one item."""
        count = (len(buffer) - self.size) // self._stride + 1
        return np.ndarray((count,), self._item, buffer, strides=(self._stride,))
