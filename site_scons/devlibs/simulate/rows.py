"""Gather and scatter equally long runs of bytes, at any alignment."""

from typing import NamedTuple

import numpy as np

from devlibs.simulate.values import Array


class Rows(NamedTuple):
    starts: Array
    size: int

    def get(self, buffer: Array) -> Array:
        runs: Array = self._runs(buffer)[self.starts]
        return runs.view(np.uint8).reshape(-1, self.size)

    def put(self, buffer: Array, rows: Array) -> None:
        runs = self._runs(buffer)
        runs[self.starts] = np.ascontiguousarray(rows).view(runs.dtype).ravel()

    def _runs(self, buffer: Array) -> Array:
        """A view with one element starting at every byte, so that a row moves as one item."""
        dtype = f"u{self.size}" if self.size in (1, 2, 4, 8) else f"V{self.size}"
        return np.ndarray((len(buffer) - self.size + 1,), dtype, buffer, strides=(1,))
