"""One scalar in every lane of a batch, with a record of the lanes where it is undefined.

Reading an inactive lane is harmless until the result is used, and real code often selects it away.
So such a value carries a taint: a number that names its cause, zero in the lanes that are sound.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Mask = NDArray[np.bool_]
Taint = NDArray[np.uint8] | None


class Value(NamedTuple):
    """Neither array changes once it is made."""

    data: Array
    taint: Taint = None

    def at(self, lanes: Array) -> "Value":
        """The value in each lane is that of the lane named there."""
        return Value(self.data[lanes], None if self.taint is None else self.taint[lanes])

    def zeros(self) -> "Value":
        return Value(np.zeros_like(self.data))


def any_of(lanes: Mask) -> bool:
    """Several times faster than `lanes.any()` on a wave or two, where the call is all the cost."""
    return bool(np.count_nonzero(lanes))


def all_of(lanes: Mask) -> bool:
    return bool(np.count_nonzero(lanes) == len(lanes))


def joint_taint(values: Iterable[Value]) -> Taint:
    joint = None
    for _, taint in values:
        if taint is not None:
            joint = taint if joint is None else np.maximum(joint, taint)
    return joint


def derived(data: Array, *sources: Value) -> Value:
    """A result that is undefined wherever one of its sources is."""
    return Value(data, joint_taint(sources))


def choose(mask: Mask, chosen: Value, other: Value) -> Value:
    data = np.where(mask, chosen.data, other.data)
    if chosen.taint is None and other.taint is None:
        return Value(data)
    first, second = (np.uint8(0) if t is None else t for t in (chosen.taint, other.taint))
    taint = np.where(mask, first, second)
    return Value(data, taint if taint.any() else None)


def signed(data: Array) -> Array:
    """Registers hold integers as unsigned."""
    return data.view(f"i{data.itemsize}")


def joined(high: Value, low: Value) -> Array:
    pair: Array = high.data.astype(np.uint64) << 32 | low.data
    return pair


def flush_denormals(data: Array) -> Array:
    flushed: Array = np.where(np.abs(data) < np.finfo(data.dtype).tiny, data * 0, data)
    return flushed
